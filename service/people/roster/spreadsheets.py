"""A CSV, TSV or xlsx file as rows of text."""

import csv
import re
import warnings
from collections.abc import Iterator
from datetime import date
from io import BytesIO, StringIO
from typing import NamedTuple
from zipfile import ZipFile

from service.people.roster.headers import FileRow
from service.platform.errors import InvalidError, RefusalError
from service.platform.i18n import _
from service.platform.uploads import decode, on_line, require_size

MAX_FILE_BYTES = 10 * 1024**2
MAX_UNPACKED_BYTES = 32 * 1024**2
MAX_ELEMENTS = 1_500_000
"""Of XML in a workbook, two to four for a filled cell. The time to read it follows this count."""
MAX_ROWS = 60_000
MAX_COLUMNS = 100
"""Later columns are not read: in a gradebook they hold marks."""

DELIMITERS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|"}
_SAMPLE_LENGTH = 4000
_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_EXACT_BELOW = 10**15


def refusal(message: str, line: int | None = None) -> InvalidError:
    return InvalidError(on_line(line, message) if line else message, "file")


def _too_many_rows() -> InvalidError:
    return refusal(
        _("This file has more than %(most)s rows. Split it, or delete empty rows at its end.", most=MAX_ROWS)
    )


def _likeliest_delimiter(text: str) -> str:
    from clevercsv import Detector

    dialect = Detector().detect(text[:_SAMPLE_LENGTH], delimiters=[*DELIMITERS.values()])
    return next((name for name, mark in DELIMITERS.items() if dialect and mark == dialect.delimiter), "comma")


def _text_rows(text: str, delimiter: str) -> Iterator[FileRow]:
    # Strict, since a quote left open would swallow the people after it.
    reader = csv.reader(StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            if line > MAX_ROWS:
                raise _too_many_rows()
            yield FileRow(line, cells[:MAX_COLUMNS])
            line = reader.line_num + 1
    except csv.Error:
        raise refusal(_("A quotation mark is out of place, or a cell is far too long."), line) from None


def _as_shown(value: object, number_format: str | None) -> str:
    if isinstance(value, int | float) and abs(value) >= _EXACT_BELOW:
        # A spreadsheet keeps fifteen digits. In this form the cell is refused as a student ID.
        return f"{value:E}"
    if isinstance(value, int | float) and "%" in (number_format or ""):
        # Or a score of 80% would be read as 0.8 points.
        return f"{value * 100:.12g}%"
    if isinstance(value, int | float) and value == int(value):
        zeros = re.match(r"0+(?=$|[_;])", number_format or "")
        return str(int(value)).zfill(len(zeros[0]) if zeros else 0)
    return f"{value:%Y-%m-%d}" if isinstance(value, date) else str(value)


def _require_modest(workbook: ZipFile) -> None:
    # zipfile reads no further than the sizes that it is told.
    if sum(part.file_size for part in workbook.infolist()) > MAX_UNPACKED_BYTES:
        raise refusal(
            _("This workbook unpacks to more than %(most)s MB. Save this sheet alone.", most=MAX_UNPACKED_BYTES >> 20)
        )
    parts = (workbook.read(part) for part in workbook.infolist())
    if sum(xml.count(b"<") - xml.count(b"</") for xml in parts) > MAX_ELEMENTS:
        raise refusal(_("This workbook holds too many cells. Save this sheet alone, or as CSV."))


def _workbook(data: bytes) -> dict[str, list[FileRow]]:
    from openpyxl import load_workbook

    _require_modest(ZipFile(BytesIO(data)))
    sheets: dict[str, list[FileRow]] = {}
    rows_left = MAX_ROWS
    for sheet in load_workbook(BytesIO(data), read_only=True, data_only=True, keep_links=False).worksheets:
        if sheet.sheet_state != "visible":
            continue
        # Some programs declare a sheet smaller than it is.
        sheet.reset_dimensions()
        rows = sheets[sheet.title] = []
        for line, cells in enumerate(sheet.iter_rows(max_col=MAX_COLUMNS), 1):
            if (rows_left := rows_left - 1) < 0:
                raise _too_many_rows()
            rows.append(FileRow(line, ["" if c.value is None else _as_shown(c.value, c.number_format) for c in cells]))
    return sheets


class Sheets(NamedTuple):
    rows: dict[str, list[FileRow]]
    """Of the visible sheets, by name. A text file has one, with no name."""
    encoding: str | None = None
    delimiter: str | None = None


def read_sheets(data: bytes, encoding: str, delimiter: str) -> Sheets:
    """An empty `encoding` or `delimiter` is worked out from the file."""
    require_size(data, MAX_FILE_BYTES)
    if not data.startswith((_ZIP, _OLD_OFFICE)):
        text, encoding = decode(data, encoding)
        delimiter = delimiter or _likeliest_delimiter(text)
        return Sheets({"": list(_text_rows(text, DELIMITERS[delimiter]))}, encoding, delimiter)
    try:
        # openpyxl warns of styles and extensions that it would lose on saving.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            return Sheets(_workbook(data))
    except RefusalError:
        raise
    except Exception as error:
        # A damaged workbook fails in zipfile, zlib, the XML parser or anywhere in openpyxl.
        raise refusal(_("This is not a readable xlsx or CSV file. Save it as one, without a password.")) from error
