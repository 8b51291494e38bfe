"""Lists a workbook's formulas with openpyxl, in its streaming mode."""

import sys

import openpyxl

if __name__ == "__main__":
    for sheet in openpyxl.load_workbook(sys.stdin.buffer, read_only=True):
        sys.stdout.writelines(
            f"{sheet.title}\t{cell.coordinate}\t{cell.value}\n"
            for row in sheet.iter_rows()
            for cell in row
            if cell.data_type == "f"
        )
