"""Writing a sheet so that it is pleasant to correct."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from openpyxl import Workbook
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation

from harkje.files import atomic
from harkje.scoring.ner.sheets import CHOICES, COLUMNS

_WIDTHS = {"number": 10, "time": 9, "before": 36, "said": 20, "shown": 20, "after": 36}
_BOLD = Font(bold=True)
_STYLES = {
    "before": ("alignment", Alignment(horizontal="right")),
    "said": ("font", _BOLD),
    "shown": ("font", _BOLD),
    **dict.fromkeys(("class", "severity", "checked"), ("fill", PatternFill("solid", fgColor="FFF8DC"))),
}


def write_workbook(path: Path, rows: Sequence[Mapping[str, str]]) -> None:
    book = Workbook()
    sheet = book.worksheets[0]
    sheet.title, sheet.freeze_panes = "Errors", "A2"
    for column, name in enumerate(COLUMNS, 1):
        letter = get_column_letter(column)
        sheet.column_dimensions[letter].width = _WIDTHS.get(name, 14)
        sheet.cell(1, column, name).font = _BOLD
        for line, row in enumerate(rows, 2):
            cell = sheet.cell(line, column, ILLEGAL_CHARACTERS_RE.sub(" ", row[name]) or None)
            if name == "number" and row[name]:
                cell.value = int(row[name])  # so that it sorts
            elif row[name]:
                cell.data_type = "s"  # never a formula
            if name in _STYLES:
                setattr(cell, *_STYLES[name])
        if name in CHOICES:
            menu = DataValidation(type="list", formula1=f'"{",".join(CHOICES[name])}"', showErrorMessage=True)
            menu.add(f"{letter}2:{letter}{len(rows) + 1}")
            sheet.add_data_validation(menu)
    sheet.auto_filter.ref = sheet.dimensions
    with atomic(path) as draft:
        book.save(draft)
