"""Answers that fit another student's variant rather than their own."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np
from sqlalchemy import select

from problems import AnyProblem
from service.attempts.models import Variant
from service.people.courses.access import in_care_of
from service.people.courses.models import Member
from service.platform.i18n import language
from service.platform.site import Db
from service.reports.insight.digests import part_of
from service.reports.insight.matching import matches
from service.reports.insight.models import Digest
from service.reports.insight.refreshing import catch_up_on_set
from service.reports.insight.report import load_problems
from service.reports.insight.schemas import LookalikeOut, LookalikesOut, MemberName, NumberOut
from service.sets.models import ProblemSet

MOST_SHOWN = 200


class AnsweredVariant(NamedTuple):
    """A variant's key, and the attempts at it that hold unexplained numbers."""

    question: int
    variant: int
    member: int
    key: Mapping[str, float]
    strays: Sequence[tuple[int, Mapping[str, float]]] | None


class Lookalike(NamedTuple):
    sheet: AnsweredVariant
    other: AnsweredVariant
    attempt: int
    typed: Mapping[str, float]
    fitting: list[str]


def findings(sheets: Sequence[AnsweredVariant]) -> Iterator[Lookalike]:
    """At most one for each variant. A question whose options were edited has keys of several shapes."""
    alike = defaultdict(list)
    for sheet in sheets:
        alike[sheet.question, *sheet.key].append(sheet)
    for group in alike.values():
        names = list(group[0].key)
        attempts = [(sheet, number, typed) for sheet in group for number, typed in sheet.strays or ()]
        if not attempts:
            continue
        keys = np.array([list(sheet.key.values()) for sheet in group])
        strays = np.array([list(map(typed.get, names)) for _sheet, _number, typed in attempts], dtype=float)
        found = set()
        for match in matches(keys, strays):
            sheet, number, typed = attempts[match.sheet]
            if sheet.variant not in found and group[match.key] is not sheet:
                found.add(sheet.variant)
                yield Lookalike(sheet, group[match.key], number, typed, list(compress(names, match.fitting)))


def _described(finding: Lookalike, example: AnyProblem, title: str, names: Mapping[int, str]) -> LookalikeOut:
    sheet, other, parts, reader = finding.sheet, finding.other, example.parts, language()
    return LookalikeOut(
        student=MemberName(id=sheet.member, name=names[sheet.member]),
        other=MemberName(id=other.member, name=names[other.member]) if other.member in names else None,
        question=sheet.question,
        title=title,
        attempt=finding.attempt,
        unexplained=len(finding.typed),
        fitting=[
            NumberOut(
                step=parts[part_of(name)].spoken.render(reader),
                typed=finding.typed[name],
                own_key=sheet.key[name],
                other_key=other.key[name],
            )
            for name in finding.fitting
        ],
    )


def lookalikes(db: Db, actor: Member, problem_set: ProblemSet) -> LookalikesOut:
    """The whole course is searched, but an assistant learns no name from outside their sections."""
    in_care = in_care_of(actor)
    catch_up_on_set(db, problem_set)
    connection, titles = db.connection(), {each.id: each.numbered_heading for each in problem_set.questions}
    names = dict(connection.execute(select(Member.id, Member.name).where(in_care)).all())
    students = set(connection.scalars(select(Member.id).filter_by(course_id=actor.course_id, role="student")))
    stored = (
        select(Variant.question_id, Variant.id, Variant.member_id, Digest.key, Digest.strays)
        .join_from(Variant, Digest)
        .where(Variant.question_id.in_(titles), Digest.key.is_not(None))
    )
    sheets = [
        sheet for sheet in map(AnsweredVariant._make, connection.execute(stored).all()) if sheet.member in students
    ]
    found = [each for each in findings(sheets) if each.sheet.member in names]
    found.sort(key=lambda each: (names[each.sheet.member].casefold(), each.sheet.variant))
    shown = found[:MOST_SHOWN]
    # One variant names the steps of all that have its shape.
    shapes = {(each.sheet.question, *each.sheet.key): each.sheet.variant for each in shown}
    examples = load_problems(db, set(shapes.values()))
    return LookalikesOut(
        count=len(found),
        sheets=[
            _described(each, examples[shapes[each.sheet.question, *each.sheet.key]], titles[each.sheet.question], names)
            for each in shown
        ],
    )
