"""Giving a student their sitting of a set, and a variant of each question that they are dealt."""

from collections.abc import Collection
from datetime import datetime
from functools import cache

from sqlalchemy import Executable, bindparam, select

from service.attempts.drawing import draw_variant
from service.attempts.models import Sitting, Variant
from service.attempts.papers import Paper, paper_of, variants_of
from service.people.courses.access import or_not_found
from service.people.courses.models import Member
from service.platform.site import Db, Site
from service.sets.models import ProblemSet, Question

_HOLD_SET = select(ProblemSet.id).where(ProblemSet.id == bindparam("set")).with_for_update(read=True)
_NEW_COLUMNS = ("member_id", "started_at", "deadline")


def _draw(paper: Paper, question: Question) -> Variant:
    return draw_variant(paper.member, question.kind, question.options)


@cache
def _insert_sitting(site: Site) -> Executable:
    """It holds the set, or more time granted or a pool changed at this very moment would miss the new sitting."""
    values = {name: bindparam(f"new_{name}", type_=Sitting.__table__.c[name].type) for name in _NEW_COLUMNS}
    unrevised = _HOLD_SET.where(ProblemSet.revision == bindparam("revision")).add_columns(*values.values())
    insert = site.upsert(Sitting).from_select(["assignment_id", *values], unrevised)
    return select(Sitting).from_statement(insert.on_conflict_do_nothing().returning(Sitting))


def _new_sitting(db: Db, paper: Paper, *, start: bool) -> Sitting | None:
    """None if the set was revised since the paper was read, or if a second tab came first."""
    clock = _clock_from_now(db, paper) if start else {}
    values = {f"new_{name}": clock.get(name) for name in _NEW_COLUMNS} | {"new_member_id": paper.member.id}
    which = {"set": paper.problem_set.id, "revision": paper.problem_set.revision}
    sitting: Sitting | None = db.scalar(_insert_sitting(db.site), values | which)
    return sitting


def _clock_from_now(db: Db, paper: Paper) -> dict[str, datetime | None]:
    # Not `db.now`: time spent waiting for the set is not the student's.
    now = db.site.clock()
    return {"started_at": now, "deadline": paper.terms.deadline(now)} if paper.phase(db.now) == "ready" else {}


def issue(db: Db, paper: Paper, *, start: bool = False, wanted: Collection[int] = ()) -> Sitting:
    """Give the student the variants that they lack. Only with `start` does a clock start.

    A pool that has yet to be drawn from gives the questions with the ids `wanted`, as far as it can.
    """
    paper.variants = variants_of(db, paper.sitting)
    dealt = paper.problem_set.deal({variant.question_id for variant in paper.variants}, wanted)
    if paper.sitting and not (dealt or start):
        return paper.sitting
    # Before any lock is taken, since on SQLite every other writer waits meanwhile.
    drawn = {question.id: _draw(paper, question) for question in dealt}
    # Nobody else sees a new sitting before the commit, so only one that was there already needs the student's lock.
    sitting = None if paper.sitting else _new_sitting(db, paper, start=start)
    held: set[int | None] = set()
    if sitting is None:
        db.connection().execute(_HOLD_SET, {"set": paper.problem_set.id})
        paper.terms = paper_of(db, paper.member, paper.problem_set).terms
        sitting = None if paper.sitting else _new_sitting(db, paper, start=start)
    if sitting is None:
        sitting = or_not_found(paper_of(db, paper.member, paper.problem_set, lock=True).sitting)
        held = {variant.question_id for variant in variants_of(db, sitting)}
        if start and not sitting.started_at and (clock := _clock_from_now(db, paper)):
            sitting.started_at, sitting.deadline = clock["started_at"], clock["deadline"]
    variants = []
    # Dealt again, as a second tab or an edit of the set may have come between.
    for place, question in enumerate(paper.problem_set.deal(held, drawn), 1):
        variant = drawn.get(question.id) or _draw(paper, question)
        variant.assign(sitting, question)
        variant.place = place if paper.problem_set.shuffle and not held else None
        variants.append(variant)
        db.add(variant)
    db.flush()
    paper.sitting, paper.variants = sitting, None if held else variants
    return sitting


def issue_if_readable(db: Db, paper: Paper) -> None:
    """As a student opens a set. A question added too late to answer comes too, since it is in their total."""
    if paper.readable(db.now):
        issue(db, paper)


def open_paper(db: Db, member: Member, problem_set: ProblemSet) -> Paper:
    paper = paper_of(db, member, problem_set)
    issue_if_readable(db, paper)
    return paper
