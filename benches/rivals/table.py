"""Converts the third field of a CSV file with a header, whose fields may span lines."""

import csv
import sys

from cell import flip

if __name__ == "__main__":
    rows, out = csv.reader(sys.stdin), csv.writer(sys.stdout, lineterminator="\n")
    out.writerow(next(rows))
    for row in rows:
        row[2] = flip(row[2]).rstrip()
        out.writerow(row)
