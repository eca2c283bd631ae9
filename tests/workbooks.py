"""Builds Excel workbooks for tests."""

import io

import openpyxl


def workbook(sheets, hidden=(), merged=()):
    """`sheets` has rows by title. The `merged` ranges are on the first sheet."""
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title in hidden else "visible"
        for row in rows:
            sheet.append(row)
    for cells in merged:
        book.worksheets[0].merge_cells(cells)
    book.save(file)
    return file.getvalue()
