"""The people in a roster file. Needs no database. A row is read, or left out with a note, or refused by its line."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from service.people.accounts.addresses import as_address
from service.people.roster import cells
from service.people.roster.headers import ASSIGNABLE, NAME_COLUMNS, Column, FileRow, Header, assign_columns, find_header
from service.people.roster.remarks import is_remark
from service.people.roster.spreadsheets import read_sheets, refusal
from service.platform.errors import InvalidError
from service.platform.i18n import _
from service.platform.uploads import on_line

MAX_NOTES = 20

_TEST_STUDENT = re.compile(r"test student|测[试验]学生|学生测[试验]", re.IGNORECASE)


class Person(NamedTuple):
    name: str | None
    email: str | None
    student_id: str | None
    section: str | None


class Roster(NamedTuple):
    people: list[Person]
    notes: list[str]


def _cell(row: FileRow, index: int | None) -> str:
    return cells.tidy(row.cells[index]) if index is not None and index < len(row.cells) else ""


def _name(row: FileRow, header: Header) -> str:
    whole, first, last = (_cell(row, header.columns.get(column)) for column in NAME_COLUMNS)
    name = whole if header.canvas_id is None else cells.from_sortable(whole)
    return cells.read_name(name) or cells.join_name(first, last)


def _person(row: FileRow, header: Header) -> Person | None:
    if any(cell.strip() for cell in row.cells[len(header.row.cells) :]):
        raise cells.BadCellError(_("There are more cells than the header has. Put quotes around a name with a comma."))

    def cell(column: Column) -> str:
        return _cell(row, header.columns.get(column))

    name, student_id = _name(row, header) or None, cells.read_student_id(cell("student_id"))
    email = cells.read_email(cell("email")) if "email" in header.columns else as_address(cell("login"))
    return Person(name, email, student_id, cell("section") or None) if name or email or student_id else None


def _is_canvas_own(row: FileRow, header: Header) -> bool:
    """The rows for points and posting policy, and the test student."""
    if header.canvas_id is None or _cell(row, header.columns.get("student_id")):
        return False
    identified = _cell(row, header.canvas_id) or _cell(row, header.columns.get("login"))
    return not identified or bool(_TEST_STUDENT.fullmatch(_name(row, header)))


def _entries(rows: Sequence[FileRow], header: Header) -> Iterator[tuple[FileRow, Person | None]]:
    """Each row under the header with its person, if it holds one."""
    for previous, row in pairwise(rows[rows.index(header.row) :]):
        after_gap = row.line > previous.line + 1 and previous is not header.row
        try:
            if not _is_canvas_own(row, header):
                yield row, None if is_remark(row, header, after_gap) else _person(row, header)
        except cells.BadCellError as error:
            raise refusal(str(error), row.line) from None


def _keys(person: Person) -> list[tuple[str | None, ...]]:
    known = [(name, value) for name in ("student_id", "email") if (value := getattr(person, name))]
    return [*known] or [("name", person.name, person.section)]


def _read_sheet(rows: Sequence[FileRow], header: Header) -> Roster:
    people: dict[int, Person] = {}
    line_of: dict[tuple[str | None, ...], int] = {}
    notes = []
    for row, person in _entries(rows, header):
        if person is None:
            text = " ".join(" ".join(row.cells).split())[:60]
            notes.append(on_line(row.line, _("Left out, as it holds no person: “%(text)s”", text=text)))
        elif key := next((key for key in _keys(person) if key in line_of), None):
            earlier = line_of[key]
            # Two rows with only a name may be namesakes.
            if person[:3] != people[earlier][:3] or key[0] == "name":
                clash = _(
                    "“%(value)s” is also on line %(line)s. Give each person their own student ID and email.",
                    value=key[1],
                    line=earlier,
                )
                raise refusal(clash, row.line)
            notes.append(on_line(row.line, _("Left out, as it is the same person as on line %(line)s.", line=earlier)))
        else:
            people[row.line] = person
            line_of |= dict.fromkeys(_keys(person), row.line)
    if len(notes) > MAX_NOTES:
        notes[MAX_NOTES:] = [_("More lines left out: %(count)s", count=len(notes) - MAX_NOTES)]
    return Roster([*people.values()], notes)


@dataclass
class FileLayout:
    """How a file was read, as far as the reading got."""

    encoding: str | None = None
    delimiter: str | None = None
    sheets: list[str] = field(default_factory=list)
    headings: list[str] = field(default_factory=list)
    columns: dict[Column, str] = field(default_factory=dict)
    unread: list[str] = field(default_factory=list)

    def note_header(self, header: Header) -> None:
        self.headings = [cell.strip()[: cells.MAX_CELL] for cell in header.row.cells]
        self.columns = {column: self.headings[index] for column, index in header.columns.items()}
        self.unread = [
            each for index, each in enumerate(self.headings) if each and index not in header.columns.values()
        ]


class RosterFile:
    """`choices` may name the `sheet`, the `encoding`, the `delimiter`, and a column for each of `ASSIGNABLE`."""

    def __init__(self, data: bytes, choices: Mapping[str, str]) -> None:
        self.data, self.layout = data, FileLayout()
        self._choices = {name: choice for name, choice in choices.items() if choice}

    def _sheets(self) -> dict[str, list[FileRow]]:
        choice = self._choices.get
        sheets, encoding, delimiter = read_sheets(self.data, choice("encoding", ""), choice("delimiter", ""))
        self.layout = FileLayout(encoding, delimiter, [*filter(None, sheets)])
        if (wanted := choice("sheet")) and self.layout.sheets:
            if wanted not in sheets:
                names = ", ".join(sheets)
                raise InvalidError(_("There is no such sheet. The sheets are: %(names)s", names=names), "sheet")
            sheets = {wanted: sheets[wanted]}
        filled = {name: [row for row in rows if "".join(row.cells).strip()] for name, rows in sheets.items()}
        return {name: rows for name, rows in filled.items() if rows}

    def _tables(self) -> dict[str, tuple[list[FileRow], Header]]:
        """The sheets that have a header. One of notes may have a cell that says "Name", so real tables come first."""
        assigned = {column: self._choices[column] for column in ASSIGNABLE if column in self._choices}
        tables: dict[str, tuple[list[FileRow], Header]] = {}
        faults = []
        for name, rows in self._sheets().items():
            header = find_header(rows, assigned)
            if not self.layout.headings:
                self.layout.note_header(header)
            try:
                if (header := assign_columns(header, assigned)).names_people:
                    tables[name] = rows, header
            except InvalidError as fault:
                faults.append(fault)
        if faults and not tables:
            raise faults[0]
        return {name: table for name, table in tables.items() if len(table[1].columns) > 1} or tables

    def read(self) -> Roster:
        if not (tables := self._tables()):
            message = _(
                "No header was found with Name, Email or Student ID (姓名, 邮箱, 学号). "
                "Put one above the people, or choose which columns hold these."
            )
            raise refusal(message)
        rosters: dict[str, Roster] = {}
        for name, (rows, header) in tables.items():
            if not rosters:
                self.layout.note_header(header)
            if (roster := _read_sheet(rows, header)).people:
                rosters[name] = roster
        if not rosters:
            raise refusal(_("There is nobody under the header."))
        first, *others = rosters.values()
        if any(other.people != first.people for other in others):
            names = ", ".join(rosters)
            raise InvalidError(_("Several sheets hold people. Name the one to read: %(names)s", names=names), "sheet")
        return first
