"""A contest entry in Python."""

import re
import sys

CELL = re.compile(r"R(\d+)C(\d+)|([A-Z]+)(\d+)")


def flip(cell: str) -> str:
    match = CELL.match(cell)
    if match is None:
        raise ValueError(cell)
    row, digits, letters, a1_row = match.groups()
    if letters:
        column = 0
        for letter in letters:
            column = column * 26 + ord(letter) - 64
        return f"R{a1_row}C{column}\n"
    name, column = "", int(digits)
    while column:
        column, place = divmod(column - 1, 26)
        name = chr(65 + place) + name
    return f"{name}{row}\n"


if __name__ == "__main__":
    sys.stdin.readline()  # the count
    sys.stdout.writelines(map(flip, sys.stdin))
