"""The gradebook as a spreadsheet, and in the forms that Canvas and Moodle import."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from flask import Response
from sqlalchemy import select

from service.people.courses.models import Member
from service.platform.db import Json
from service.platform.errors import ConflictError
from service.platform.i18n import _
from service.platform.rounding import round_half_up
from service.platform.site import Db
from service.platform.tables import Cell, TableFormat, download_table
from service.reports.gradebook.book import Column, Gradebook, StudentRow, course_book
from service.reports.gradebook.schemas import LmsCheck, LmsChoices, LmsFormat, StudentOut

_EXCUSED = "EX"
"""As Canvas writes and reads it."""
_CANVAS_IDENTITY = ("Student", "ID", "SIS User ID", "SIS Login ID", "Section")
_CANVAS_PHRASES = re.compile(r"(Current|Final|Override) (Score|Points|Grade)|Points Possible")
"""Canvas skips a column, and takes a student's row for the maximum points, on finding these in this letter case."""
_CANVAS_ASSIGNMENT_ID = re.compile(r"\((\d+)\)$")


class ChoiceNeededError(ConflictError):
    """The file would pass provisional scores off as final, or leave students out, unless the caller says so."""

    def __init__(self, message: str, field: str, check: LmsCheck) -> None:
        super().__init__(message, field)
        self.check = check

    def details(self) -> Json:
        return self.check.model_dump()


def _rounded(points: float | None) -> float | None:
    """As Canvas keeps them, and as the pages show them."""
    if points is None:
        return None
    points = round_half_up(points)
    return int(points) if points == int(points) else points


def _scores(book: Gradebook, row: StudentRow) -> list[Cell]:
    return [_EXCUSED if column_id in row.excused else _rounded(score) for column_id, score in book.cells(row)]


def _titles(book: Gradebook, column_ids: Sequence[int]) -> str | None:
    return "; ".join(column.title for column in book.columns if column.id in column_ids) if column_ids else None


def _spreadsheet_rows(book: Gradebook) -> Iterator[Sequence[Cell]]:
    def out_of(title: str, points: float) -> str:
        return _("%(title)s (out of %(points)s)", title=title, points=_rounded(points))

    headings = [_("Name"), _("Student ID"), _("Email"), _("Section")]
    for column in book.columns:
        heading = out_of(column.title, column.points)
        headings.append(_("%(title)s, not counted", title=heading) if column.left_out else heading)
    headings += [out_of(_("Total"), book.points), _("Percent"), _("Provisional")]
    if book.categories:
        headings += [
            _("%(name)s (%%, weight %(weight)s)", name=each.name, weight=_rounded(each.weight))
            for each in book.categories
        ]
        headings.append(_("Dropped sets"))
    if book.has_grades:
        headings.append(f"{_('Course grade')} (%)")
    yield headings
    for row in book.students:
        percent = 100 * row.total / row.points if row.points else None
        cells = [*_scores(book, row), _rounded(row.total), _rounded(percent), _titles(book, row.provisional)]
        if book.categories:
            cells += [*map(_rounded, row.categories), _titles(book, row.dropped)]
        if book.has_grades:
            cells.append(_rounded(row.grade))
        yield [row.name, row.student_id, row.email, row.section, *cells]


def spreadsheet(book: Gradebook, table_format: TableFormat) -> Response:
    return download_table(_spreadsheet_rows(book), book.title, table_format)


def _identifier(everyone: Iterable[str | None]) -> Callable[[str | None], str | None]:
    """Passes only what names one student, and what formula-proofing would leave as it is."""
    holders = Counter(name.casefold() for name in everyone if name)
    return lambda name: name if name and name[0].isalnum() and holders[name.casefold()] == 1 else None


def _lms_book(db: Db, actor: Member, choices: LmsChoices) -> Gradebook:
    """A set that is left out of the grade goes to an LMS only when it is asked for, since it would count there."""
    book = course_book(db, actor, choices, None if choices.course_grade else choices.set_id)
    if choices.course_grade:
        rows = [
            row._replace(scores=[row.grade], provisional=[0] if book.awaits_review(row) else [])
            for row in book.students
        ]
        return replace(book, columns=[Column(0, _("Course grade"), 100)], students=rows)
    kept = {column.id: column for column in book.columns if choices.set_id or not column.left_out}
    rows = [
        row._replace(
            scores=[score for column_id, score in book.cells(row) if column_id in kept],
            provisional=[column_id for column_id in row.provisional if column_id in kept],
        )
        for row in book.students
    ]
    return replace(book, columns=list(kept.values()), students=rows)


class LmsFile:
    def __init__(self, db: Db, actor: Member, lms: LmsFormat, choices: LmsChoices) -> None:
        self._book = book = _lms_book(db, actor, choices)
        self._lms, self._choices = lms, choices
        # Those of the whole course, since a student who joins by link can type another's.
        emails = db.scalars(select(Member.email).filter_by(course_id=actor.course_id, role="student", dropped=False))
        usable_id, usable_email = _identifier(row.student_id for row in book.students), _identifier(emails)
        self._rows: list[StudentRow] = []
        unidentified = []
        for row in book.students:
            known = row._replace(student_id=usable_id(row.student_id), email=usable_email(row.email))
            if {"canvas": known.student_id or known.email, "moodle": known.email, "moodle-id": known.student_id}[lms]:
                self._rows.append(known)
            else:
                unidentified.append(StudentOut.model_validate(row))
        provisional = sum(len(row.provisional) for row in self._rows)
        self.check = LmsCheck(
            sets=len(book.columns), identified=len(self._rows), unidentified=unidentified, provisional=provisional
        )

    def download(self) -> Response:
        check, choices = self.check, self._choices
        if not (check.sets and check.identified):
            raise ChoiceNeededError(_("This file would hold no scores."), "format", check)
        if check.unidentified and not choices.unidentified:
            message = _("This format cannot identify some students. Confirm that they are to be left out.")
            raise ChoiceNeededError(message, "unidentified", check)
        if check.provisional and not choices.provisional:
            message = _("Some scores await review. Choose whether to omit or include them.")
            raise ChoiceNeededError(message, "provisional", check)
        rows = self._rows if choices.provisional == "include" else map(self._without_provisional, self._rows)
        table = self._canvas(rows) if self._lms == "canvas" else self._moodle(rows)
        return download_table(table, f"{self._book.title} {self._lms}", "csv")

    def _without_provisional(self, row: StudentRow) -> StudentRow:
        cells = self._book.cells(row)
        return row._replace(scores=[None if column_id in row.provisional else score for column_id, score in cells])

    def _canvas(self, rows: Iterable[StudentRow]) -> Iterator[list[Cell]]:
        columns = self._book.columns
        titles = (_CANVAS_ASSIGNMENT_ID.sub(r"[\1]", _plain_to_canvas(column.title)) for column in columns)
        yield _distinct([*_CANVAS_IDENTITY, *titles])
        yield ["Points Possible", None, None, None, None, *(_rounded(column.points) for column in columns)]
        for row in rows:
            yield [_plain_to_canvas(row.name), None, row.student_id, row.email, row.section, *_scores(self._book, row)]

    def _moodle(self, rows: Iterable[StudentRow]) -> Iterator[list[Cell]]:
        """In per cent, since a Moodle grade item is out of 100 unless it is changed."""
        columns, by_email = self._book.columns, self._lms == "moodle"
        yield _distinct(["Email address" if by_email else "ID number", "Full name", *(each.title for each in columns)])
        for row in rows:
            percents = (
                None if score is None else _rounded(100 * score / column.points)
                for column, score in zip(columns, row.scores, strict=True)
            )
            yield [row.email if by_email else row.student_id, row.name, *percents]


def _plain_to_canvas(text: str) -> str:
    return _CANVAS_PHRASES.sub(lambda phrase: phrase[0].capitalize(), text)


def _distinct(headings: Iterable[str]) -> list[Cell]:
    """Canvas reads every column of one name from the first of them."""
    found: list[Cell] = []
    for heading in headings:
        name, copies = heading, 1
        while name in found:
            copies += 1
            name = f"{heading} [{copies}]"
        found.append(name)
    return found
