"""Totals, signatures and sub-headings, which stand in the same columns as people.

A row is judged by what its cells hold. Its first word is not enough: Sum, Count and Page are names too.
"""

import re

from service.people.accounts.addresses import as_address
from service.people.roster.headers import NAME_COLUMNS, FileRow, Header

_LABEL = re.compile(
    r"(grand |sub)?totals?\b.*|(average|generated|exported|printed|number of)\b.*|.*\b(students|totals?)"
    r"|((head|student) ?count|sum|count|mean|notes?|(fe)?males?|(wo)?men)( of\b.*)?"
    r"|([合总總共小]\s*[计計]|平均|备注|備註|说明|制表|打印|导出|任课).*|.*([人总總][数數]|[合总總][计計])|[男女]生?",
    re.IGNORECASE,
)
_STATEMENT = re.compile(
    r"[:：=]|\d\s*[人名位]|共\s*\d|第\s*\d+\s*[页頁]|\d (students|rows|records)\b|\bpage \d", re.IGNORECASE
)
_SUBHEADING = re.compile(r".*[班组]$|(end|section|group|class)\b|以下空白", re.IGNORECASE)
_NAME = re.compile(r"(?=\w)[^\d\s]{1,20}(\s+[^\d\s]{1,20}){0,4}")
_ID = re.compile(r"[A-Za-z_-]*\d[\w-]*", re.ASCII)
_NO_COUNT = re.compile(r"""[='"`]*([A-Za-z]*\d{5,}\w*|0\d+|[A-Za-z]+\d+)"?""")
_NUMBER = re.compile(r"[\d.,%]+")


def is_remark(row: FileRow, header: Header, after_gap: bool) -> bool:
    columns = header.columns
    filled = {index: text for index, cell in enumerate(row.cells) if (text := cell.strip())}
    if all(filled.get(index) == header.row.cells[index].strip() for index in columns.values()):
        return True
    if as_address(filled.get(columns.get("email", -1), "")):
        return False
    index, lead = next(iter(filled.items()))
    student_id = filled.get(columns.get("student_id", -1), "")
    names = [filled[at] for part in NAME_COLUMNS if (at := columns.get(part, -1)) in filled]
    if len(filled) == 1:
        expected = _ID if index == columns.get("student_id") else _NAME
        if (after_gap and len(columns) > 1) or _SUBHEADING.match(lead) or not expected.fullmatch(lead):
            return True
    elif _NO_COUNT.fullmatch(student_id):
        return False
    # A first column that is not read, such as a row number, may hold the label of a total.
    unread = [] if index in columns.values() else [lead]
    return (
        any(map(_STATEMENT.search, [*names, student_id]))
        or any(map(_LABEL.fullmatch, [" ".join(names), student_id, *unread]))
        or bool(names and all(map(_NUMBER.fullmatch, names)) and not student_id.isdigit())
        or bool(not names and _STATEMENT.search(lead))
    )
