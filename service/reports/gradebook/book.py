"""Students down, scores across: a course by set, or a set by problem."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple
from unicodedata import normalize

from sqlalchemy import select

from service.attempts.models import Sitting
from service.people.courses.access import in_care_of
from service.people.courses.models import Member
from service.platform.errors import InvalidError
from service.platform.i18n import _
from service.platform.site import Db
from service.reports.gradebook.grades import Grades
from service.reports.gradebook.schemas import CategoryIn, StudentFilter
from service.sets.models import ProblemSet
from service.sets.pools import pool_sizes

PAGE_SIZE = 100
_DIGITS = 6
"""Enough for any score, and it keeps 0.7 × 3 from printing as 2.0999999999999996."""


@lru_cache(maxsize=4096, typed=True)
def _tidy(score: float) -> float:
    """A class has thousands of scores, and few that differ."""
    return round(score, _DIGITS)


class StudentRow(NamedTuple):
    id: int
    name: str
    student_id: str | None
    email: str | None
    section: str | None
    scores: list[float | None]
    provisional: list[int]
    total: float
    points: float
    excused: Sequence[int] = ()
    dropped: Sequence[int] = ()
    categories: Sequence[float | None] = ()
    grade: float | None = None

    @property
    def annotated(self) -> set[int]:
        """The columns whose cells hold more than a score."""
        return {*self.provisional, *self.excused, *self.dropped}


class Column(NamedTuple):
    id: int
    title: str
    points: float
    category: str | None = None
    left_out: bool = False
    mean: float | None = None
    scored: int = 0
    provisional: int = 0


@dataclass(frozen=True)
class Gradebook:
    title: str
    columns: list[Column]
    students: list[StudentRow]
    sections: list[str]
    count: int
    points: float
    categories: Sequence[CategoryIn] = ()
    has_grades: bool = False
    """It is a course's, and not a set's."""

    @property
    def pages(self) -> int:
        return max(1, -(-self.count // PAGE_SIZE))

    def cells(self, row: StudentRow) -> Iterable[tuple[int, float | None]]:
        """Each column's id, with the row's points in it."""
        return zip([column.id for column in self.columns], row.scores, strict=True)

    def page(self, number: int | None) -> "Gradebook":
        shown = self.students if number is None else self.students[(number - 1) * PAGE_SIZE : number * PAGE_SIZE]
        return replace(self, students=shown)

    def awaits_review(self, row: StudentRow) -> bool:
        """Whether the row's total and grade may yet change."""
        return bool(row.provisional) and any(each.id in row.provisional for each in self.columns if not each.left_out)


_Person = tuple[int, str, str | None, str | None, str | None]
"""The first fields of a `StudentRow`."""


def course_book(db: Db, actor: Member, selection: StudentFilter, only_set: int | None = None) -> Gradebook:
    grades = Grades(db, actor, in_care_of(actor))
    scheme = grades.scheme
    names = {set_id: category.name for category in scheme.categories for set_id in category.sets}
    columns = [
        Column(each.id, each.title, each.points, names.get(each.id), each.id in scheme.left_out)
        for each in grades.sets
        if only_set in (None, each.id)
    ]
    counted = {each.id: each.points for each in columns if not each.left_out}

    def row_of(person: _Person) -> StudentRow:
        earned, excused, reckoning = grades.earned[person[0]], grades.excuses[person[0]], grades.reckon(person[0])
        scores = {
            each.id: _tidy(earned[each.id].share * each.points)
            for each in columns
            if each.id in earned and each.id not in excused
        }
        return StudentRow(
            *person,
            scores=[scores.get(each.id) for each in columns],
            provisional=[set_id for set_id in scores if earned[set_id].provisional],
            total=_tidy(sum(scores.get(set_id, 0) for set_id in counted)),
            points=_tidy(sum(points for set_id, points in counted.items() if set_id not in excused)),
            excused=[each.id for each in columns if each.id in excused],
            dropped=[set_id for set_id, status in reckoning.statuses.items() if status == "dropped"],
            categories=reckoning.category_percents if scheme.categories else [],
            grade=reckoning.percent,
        )

    book = _book(db, actor, actor.course.title, columns, sum(counted.values()), selection, row_of)
    return replace(book, categories=scheme.categories, has_grades=True)


def set_book(db: Db, actor: Member, problem_set: ProblemSet, selection: StudentFilter) -> Gradebook:
    begun = select(Sitting.member_id, Sitting.score, Sitting.problem_scores).join(Sitting.member)
    begun = begun.where(in_care_of(actor), Sitting.set_id == problem_set.id, Sitting.score.is_not(None))
    columns = [Column(each.id, each.numbered_heading, each.points) for each in problem_set.questions]
    worth, out_of = {str(each.id): each.points for each in columns}, problem_set.points
    # A void problem earns its points even if the student was never given it, unless its pool can draw another.
    sizes = pool_sizes(problem_set.questions)
    optional = {pool for pool, drawn in problem_set.pools.items() if drawn < sizes[pool]}
    void = {str(each.id): (1, False) for each in problem_set.questions if each.void and each.pool not in optional}
    sittings = {member_id: (share, stored | void) for member_id, share, stored in db.connection().execute(begun)}

    def row_of(person: _Person) -> StudentRow:
        share, own = sittings.get(person[0], (0, {}))
        scores = [_tidy(own[key][0] * points) if key in own else None for key, points in worth.items()]
        provisional = [int(key) for key in worth if key in own and own[key][1]]
        return StudentRow(*person, scores, provisional, _tidy((share or 0) * out_of), out_of)

    return _book(db, actor, problem_set.title, columns, out_of, selection, row_of)


def _folded(text: str) -> str:
    return normalize("NFKC", text).casefold()


def _book(
    db: Db,
    actor: Member,
    title: str,
    columns: Sequence[Column],
    points: float,
    selection: StudentFilter,
    row_of: Callable[[_Person], StudentRow],
) -> Gradebook:
    listed = select(Member.id, Member.name, Member.student_id, Member.email, Member.section)
    people = db.connection().execute(listed.where(in_care_of(actor), ~Member.dropped).order_by(Member.id)).all()
    words = _folded(selection.search).split()
    rows = []
    for member_id, name, student_id, email, section in people:
        if selection.section and section != selection.section:
            continue
        if words and not all(map(_folded(f"{name} {student_id or ''} {email or ''}").__contains__, words)):
            continue
        rows.append(row_of((member_id, name, student_id, email, section)))
    rows.sort(key=lambda row: row.name.casefold())
    rows.sort(key=_sort_key(selection.sort.removeprefix("-"), columns), reverse=selection.sort[0] == "-")
    summed = [_summed(column, index, rows) for index, column in enumerate(columns)]
    sections = sorted({person.section for person in people} - {None})
    return Gradebook(title, summed, rows, sections, len(rows), _tidy(points))


def _sort_key(by: str, columns: Sequence[Column]) -> Callable[[StudentRow], str | float]:
    if by == "total":
        return lambda row: row.total
    if by == "grade":
        return lambda row: -1 if row.grade is None else row.grade
    if not by.isdigit():
        return lambda row: (getattr(row, by) or "").casefold()
    for index, column in enumerate(columns):
        if column.id == int(by):
            return lambda row: -1 if (score := row.scores[index]) is None else score
    raise InvalidError(_("There is no such column."), "sort")


def _summed(column: Column, index: int, rows: Sequence[StudentRow]) -> Column:
    scored = [score for row in rows if (score := row.scores[index]) is not None]
    mean = _tidy(sum(scored) / len(scored)) if scored else None
    return column._replace(mean=mean, scored=len(scored), provisional=sum(column.id in row.provisional for row in rows))
