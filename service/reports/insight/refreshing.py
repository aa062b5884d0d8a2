"""Keeping digests up to date, at no cost to the student who submits.

The worker follows the latest work between rushes. A page makes whatever is still missing, so it is never behind.
"""

from itertools import groupby
from weakref import WeakKeyDictionary

from sqlalchemy import ColumnElement, CompoundSelect, Select, func, select, union
from sqlalchemy.orm import InstrumentedAttribute

import problems
from service.attempts.models import AuditEntry, Submission, Variant
from service.platform.site import Db, Site
from service.reports.insight.digests import FIRST_ATTEMPTS, Attempt, digest
from service.reports.insight.models import Digest
from service.sets.models import ProblemSet

_LATEST_ROWS = 10_000
_MOST_IN_ONE_ROUND = 2000
_RUSH = 100
"""New variants and submissions in one round. Their digests would take a fifth of the CPU that the class is using."""
_WORK_SO_FAR = select(*(select(func.max(each.id)).scalar_subquery() for each in (Variant, Submission)))
_work_at_last_round: WeakKeyDictionary[Site, int] = WeakKeyDictionary()
_FIRST_SUBMISSIONS = (Submission.variant_id == Variant.id) & (Submission.attempt <= FIRST_ATTEMPTS)


def _outdated(which: ColumnElement[bool]) -> Select[int]:
    # Grouped, so that the database picks the variants out before it looks at any versions.
    versions = (
        select(Variant.id, func.coalesce(func.sum(Submission.marks_version), 0).label("version"))
        .outerjoin(Submission, _FIRST_SUBMISSIONS)
        .where(which)
        .group_by(Variant.id)
        .subquery()
    )
    made = select(Digest.version).filter_by(variant_id=versions.c.id).scalar_subquery()
    return select(versions.c.id).where(func.coalesce(made, -1) < versions.c.version)


def _catch_up(db: Db, outdated: Select[int]) -> None:
    """It takes no student's lock: a digest never replaces one of a later version."""
    work = (
        select(Variant.id, Variant.kind, Variant.given, Submission.marks_version, Submission.answers, Submission.marks)
        .outerjoin(Submission, _FIRST_SUBMISSIONS)
        .where(Variant.id.in_(outdated))
        .order_by(Variant.id, Submission.attempt)
        .execution_options(yield_per=100)
    )
    digests = []
    for variant_id, group in groupby(db.connection().execute(work), lambda row: row.id):
        rows = list(group)
        problem = problems.load({"kind": rows[0].kind, "given": rows[0].given})
        attempts = [Attempt(row.answers, row.marks) for row in rows if row.marks_version]
        reached = sum(row.marks_version or 0 for row in rows)
        digests.append({"variant_id": variant_id, "version": reached, **digest(problem, attempts)})
    if digests:
        new = db.upsert(Digest)
        later = Digest.version < new.excluded.version
        replace = new.on_conflict_do_update(index_elements=[Digest.variant_id], set_=dict(new.excluded), where=later)
        db.connection().execute(replace, digests)
        db.commit()


def catch_up_on_set(db: Db, problem_set: ProblemSet) -> None:
    _catch_up(db, _outdated(Variant.question_id.in_([question.id for question in problem_set.questions])))


def _latest(column: InstrumentedAttribute[int]) -> ColumnElement[bool]:
    return column > select(func.max(column) - _LATEST_ROWS).correlate(None).scalar_subquery()


def _is_rush(db: Db) -> bool:
    so_far = sum(filter(None, db.execute(_WORK_SO_FAR).one()))
    new, _work_at_last_round[db.site] = so_far - _work_at_last_round.get(db.site, so_far), so_far
    return bool(new > _RUSH)


def catch_up_on_latest(db: Db) -> None:
    if _is_rush(db):
        return
    touched: CompoundSelect[int | None] = union(
        select(Variant.id).where(_latest(Variant.id)).correlate(None),
        select(Submission.variant_id).where(_latest(Submission.id)).correlate(None),
        select(AuditEntry.variant_id).where(_latest(AuditEntry.id)),
    )
    _catch_up(db, _outdated(Variant.id.in_(touched) & Variant.sitting_id.is_not(None)).limit(_MOST_IN_ONE_ROUND))
