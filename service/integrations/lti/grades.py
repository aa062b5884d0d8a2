"""Noting which grades the LMS is owed. This runs inside every submission, and never calls out."""

from collections.abc import Sequence

from sqlalchemy import ColumnElement, bindparam, literal, select, update

from service.attempts.models import Sitting
from service.attempts.release import sittings_with_total_shown
from service.integrations.lti.models import Grade, LineItem
from service.people.courses.models import Member
from service.platform.db import UtcDateTime
from service.platform.site import Db
from service.sets.models import ProblemSet

_ANY_COLUMN = select(LineItem.id).where(LineItem.set_id == bindparam("set")).limit(1)


def owe(db: Db, which: ColumnElement[bool]) -> None:
    """Have the newest score sent for each student's sitting, to each column of its set, that `which` selects."""
    db.flush()
    pairs = (
        select(LineItem.id, Sitting.id, literal("waiting"), literal(db.now, UtcDateTime))
        .join_from(LineItem, Sitting, Sitting.set_id == LineItem.set_id)
        .join(Sitting.member)
        .where(which, Sitting.score_version > 0, Member.role == "student")
        .order_by(LineItem.id, Sitting.id)
    )
    key = [Grade.line_item_id, Grade.sitting_id]
    insert = db.upsert(Grade).from_select([*key, Grade.state, Grade.due_at], pairs)
    again = {"state": "waiting", "due_at": db.now, "tries": 0, "revision": Grade.revision + 1}
    db.execute(insert.on_conflict_do_update(index_elements=key, set_=again))


def note_scores(db: Db, problem_set: ProblemSet, sittings: Sequence[Sitting], **_others: object) -> None:
    if db.connection().scalar(_ANY_COLUMN, {"set": problem_set.id}):
        owe(db, Sitting.id.in_([sitting.id for sitting in sittings]))


def wake_withheld(db: Db) -> None:
    """Marks are released by the clock, a last attempt, a new rule or a student's return. None changes a score."""
    withheld = Grade.state == "withheld"
    holding = select(LineItem.set_id).join(Grade).where(withheld)
    waiting = Sitting.id.in_(select(Grade.sitting_id).where(withheld)) & ~Member.dropped
    for problem_set in db.scalars(select(ProblemSet).where(ProblemSet.id.in_(holding))).all():
        if shown := sittings_with_total_shown(db, problem_set, waiting):
            db.execute(
                update(Grade).where(withheld, Grade.sitting_id.in_(shown)).values(state="waiting", due_at=db.now)
            )
            db.commit()
