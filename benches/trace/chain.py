"""Writes a workbook of FORMULAS formulas that all depend on Inputs!A1.

Usage: chain.py FORMULAS PATH [distinct]

One chain runs through column C of every sheet, and ends in Inputs!A2. With `distinct`,
no two formulas of column B are alike.
"""

import sys

from openpyxl import Workbook

FORMULAS_IN_ROW = 4
SHEET_ROWS = 250_000

if __name__ == "__main__":
    book = Workbook(write_only=True)
    inputs = book.create_sheet("Inputs")
    last = "0"
    for index in range(int(sys.argv[1]) // FORMULAS_IN_ROW):
        row = index % SHEET_ROWS + 1
        if row == 1:
            sheet = book.create_sheet(f"Part_{index // SHEET_ROWS + 1}")
        amount = f"$A${row}" if "distinct" in sys.argv[3:] else f"A{row}"
        balance = last if row == 1 else f"C{row - 1}"
        sheet.append(
            [
                index % 97,
                f"={amount}*Inputs!$A$1",
                f"={balance}+B{row}",
                f"=IF(C{row}>0,SUM(A{row}:B{row}),0)",
                f"=ROUND(D{row}/2,2)",
            ]
        )
        last = f"{sheet.title}!C{row}"
    inputs.append([0.2])
    inputs.append([f"={last}"])
    book.save(sys.argv[2])
