"""Events, written in the transaction that causes them."""

import secrets
from collections.abc import Iterable, Sequence

from sqlalchemy import bindparam, insert, select

from service.attempts.models import Sitting, Submission
from service.attempts.scoring import Change
from service.integrations.webhooks.models import Delivery, Receiver, lane_of
from service.platform.db import Json
from service.platform.jobs.queue import enqueue_all
from service.platform.rounding import round_half_up
from service.platform.site import Db, once_per_session
from service.sets.models import ProblemSet

_DELIVER = insert(Delivery)
_RECEIVERS = select(Receiver.id).where(Receiver.course_id == bindparam("course"))


@once_per_session
def _receivers_of(db: Db, course_id: int) -> Sequence[int]:
    return db.connection().scalars(_RECEIVERS, {"course": course_id}).all()


def queue(db: Db, receiver_id: int, webhook_ids: Iterable[str]) -> None:
    enqueue_all(db, "webhooks.deliver", [{"webhook_id": each} for each in webhook_ids], lane=lane_of(receiver_id))


def announce(db: Db, receiver_ids: Sequence[int], event_type: str, about: Sequence[Json]) -> None:
    """An event for each of `about`, to each receiver."""
    envelope = {"type": event_type, "timestamp": db.now.isoformat()}
    for receiver_id in receiver_ids if about else ():
        by_id = {f"msg_{secrets.token_hex(16)}": data for data in about}
        common = {"receiver_id": receiver_id, "created_at": db.now}
        rows = [
            {**common, "webhook_id": webhook_id, "member_id": data.get("member"), "event": {**envelope, "data": data}}
            for webhook_id, data in by_id.items()
        ]
        db.connection().execute(_DELIVER, rows)
        queue(db, receiver_id, by_id)


def _about(sitting: Sitting, change: Change | None) -> Json:
    return {
        "course": sitting.member.course_id,
        "set": sitting.set_id,
        "member": sitting.member_id,
        "student": sitting.member.student_id,
        "cause": change.cause if change else "submission",
        "show_marks": sitting.problem_set.show_marks,
    }


def announce_submission(db: Db, submission: Submission, change: Change | None = None, **_others: object) -> None:
    sitting = submission.variant.sitting
    if not sitting or not sitting.member.is_student or not sitting.member.course.has_integrations:
        return
    if receivers := _receivers_of(db, sitting.member.course_id):
        data = _about(sitting, change) | {
            "submission": submission.id,
            "version": submission.marks_version,
            "question": submission.variant.question_id,
            "attempt": submission.attempt,
            "score": submission.worth,
            "provisional": submission.provisional,
            "parts": {
                part: {"status": mark["status"], "credit": mark["credit"]} for part, mark in submission.marks.items()
            },
        }
        announce(db, receivers, "submission.graded", [data])


def announce_scores(db: Db, problem_set: ProblemSet, sittings: Sequence[Sitting], change: Change | None) -> None:
    if receivers := _receivers_of(db, problem_set.course_id):
        out_of = problem_set.points
        about = [
            _about(each, change)
            | {"version": each.score_version, "score": each.score, "provisional": each.provisional, "out_of": out_of}
            | {"points": None if each.score is None else round_half_up(each.score * out_of)}
            for each in sittings
            if each.member.is_student
        ]
        announce(db, receivers, "score.changed", about)
