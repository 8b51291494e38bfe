"""Prints each cell that depends on Inputs!A1 in the given workbook, with formualizer."""

import sys

from formualizer import Workbook, WorkbookMode

NO_LIMIT = 2**31

if __name__ == "__main__":
    # The default mode builds no graph, and its own `trace` takes 30 times as long as this.
    book = Workbook.from_path(sys.argv[1], mode=WorkbookMode.Ephemeral)
    seen = set[str]()
    waiting = ["Inputs!A1"]
    while waiting:
        found = book.dependents(waiting.pop(), max_results=NO_LIMIT, max_work=NO_LIMIT)
        new = {reader.cell for reader in found.dependents} - seen
        seen |= new
        waiting += new
    sys.stdout.writelines(f"{cell}\n" for cell in seen)
