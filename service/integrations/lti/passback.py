"""Sending scores, one at a time for each platform.

A try reads the newest score and takes a later timestamp than any before it, under the grade's lock, and commits
before it calls. So a message that is delayed, repeated or sent by a worker that lost its lease is the older one to
the platform, which refuses it. A try counts only if nothing changed while it was under way.
"""

import time
from datetime import datetime, timedelta

from sqlalchemy import bindparam, select, update

from service.attempts.models import Sitting
from service.attempts.papers import Paper, paper_of
from service.attempts.release import Visibility
from service.attempts.scoring import standings, tallies_of
from service.integrations.lti import calls
from service.integrations.lti.calls import PlatformError
from service.integrations.lti.messages import SCORE_SCOPE
from service.integrations.lti.models import Context, Grade, Identity, LineItem, Platform
from service.platform.db import Json
from service.platform.jobs.models import Job
from service.platform.jobs.queue import enqueue, hold_lane
from service.platform.site import Db
from service.reports.gradebook.excuses import is_excused

TASK = "lti.scores"
_SLICE_SECONDS = 15
_CANVAS_SUBMISSION = "https://canvas.instructure.com/lti/submission"

_IS_DUE = (Grade.state == "waiting", Grade.due_at <= bindparam("now"))
_OWED = select(Platform).where(
    Platform.enabled,
    Platform.id.in_(select(Context.platform_id).join_from(Grade, LineItem).join(Context).where(*_IS_DUE)),
)
_NEXT = (
    select(Grade, LineItem.url)
    .join(LineItem)
    .join(Context)
    .where(*_IS_DUE, Context.platform_id == bindparam("platform"))
    .order_by(Grade.due_at)
    .limit(1)
    .with_for_update(of=Grade)
)
_SUBJECT = select(Identity.subject).filter_by(user_id=bindparam("user"), platform_id=bindparam("platform"))


def start_senders(db: Db) -> None:
    for platform in db.scalars(_OWED, {"now": db.now}).all():
        if not db.scalar(select(Job.id).filter_by(lane=platform.lane, task=TASK).limit(1)):
            enqueue(db, TASK, {"platform": platform.id}, lane=platform.lane)


def _iso(moment: datetime) -> str:
    return moment.isoformat(timespec="milliseconds")


def _score_fields(db: Db, paper: Paper, sitting: Sitting, score: float | None) -> Json:
    if score is None:
        return {"activityProgress": "Initialized", "gradingProgress": "NotReady"}
    maximum = paper.problem_set.points or 1
    fields: Json = {
        "scoreGiven": round(score * maximum, 6),
        "scoreMaximum": maximum,
        "activityProgress": "Completed" if paper.phase(db.now) == "over" else "Submitted",
        # Even while a review is open: Moodle erases the grade on any other value.
        "gradingProgress": "FullyGraded",
    }
    rows = tallies_of(db, [sitting])
    counted = {each.submission_id for each in standings(paper.problem_set, rows)[sitting.id].values()} - {None}
    if times := [row.submitted_at for row in rows if row.submission_id in counted]:
        fields["submission"] = {"submittedAt": _iso(max(times))}
    return fields


def _prepare(db: Db, platform: Platform, grade: Grade) -> Json | None:
    """The message for a locked grade, if one is to be sent."""
    sitting = db.get_one(Sitting, grade.sitting_id)
    member = sitting.member
    subject = db.scalar(_SUBJECT, {"user": member.user_id, "platform": platform.id})
    # LTI has no word for excused, so the grade is cleared.
    score = None if is_excused(db, member.id, sitting.set_id) else sitting.score
    if subject is None or not member.is_student or (score is None and grade.stamped_at is None):
        db.delete(grade)
        return None
    paper = paper_of(db, member, sitting.problem_set)
    if member.dropped or (score is not None and not Visibility(db, paper).total):
        grade.state, grade.error = "withheld", None
        return None
    # Moodle compares whole seconds.
    grade.stamped_at = max(db.now, grade.stamped_at + timedelta(seconds=1)) if grade.stamped_at else db.now
    grade.revision += 1
    grade.tries += 1
    return {"userId": subject, "timestamp": _iso(grade.stamped_at), **_score_fields(db, paper, sitting, score)}


def _scores_url(column_url: str) -> str:
    path, mark, query = column_url.partition("?")
    return f"{path.rstrip('/')}/scores{mark}{query}"


def _post(db: Db, platform: Platform, url: str, message: Json, *, new_submission: bool) -> None:
    """Canvas notes the time, and so applies its late policy, only for a new submission, which uses up an attempt."""
    flagged = message | {_CANVAS_SUBMISSION: {"new_submission": new_submission}}
    try:
        calls.ask(db, platform, SCORE_SCOPE, "POST", url, calls.SCORE, flagged)
    except PlatformError as error:
        if not (new_submission and error.status == 422 and "allowed attempts" in str(error)):
            raise
        _post(db, platform, url, message, new_submission=False)


def _send(db: Db, platform: Platform, grade: Grade, column_url: str, message: Json) -> timedelta | None:
    """Returns how long the platform wants to be left alone, if it does."""
    row = update(Grade).filter_by(line_item_id=grade.line_item_id, sitting_id=grade.sitting_id)
    unchanged = row.filter_by(revision=grade.revision)
    submitted_at = datetime.fromisoformat(message["submission"]["submittedAt"]) if "submission" in message else None
    is_new = submitted_at not in (None, grade.submitted_at)
    try:
        _post(db, platform, _scores_url(column_url), message, new_submission=is_new)
    except PlatformError as error:
        due_at = db.site.clock() + error.wait_after(grade.tries)
        db.execute(unchanged.values(state="refused" if error.is_final else "waiting", due_at=due_at, error=str(error)))
        return error.pause
    if is_new:
        db.execute(row.values(submitted_at=submitted_at))
    db.execute(unchanged.values(state="sent", error=None))
    return None


def send_scores(db: Db, job: Job) -> timedelta | None:
    end = time.monotonic() + _SLICE_SECONDS
    while time.monotonic() < end:
        # A session for each grade, so that none is judged by rules or a time that were read for an earlier one.
        with db.site.transaction() as each:
            platform = each.get(Platform, job.arguments["platform"])
            if platform is None or not platform.enabled:
                return None
            found = each.execute(_NEXT, {"now": each.now, "platform": platform.id}).first()
            if found is None:
                return None
            grade, url = found
            message = _prepare(each, platform, grade)
            if message and (pause := _send(each, platform, grade, url, message)):
                hold_lane(each, job.lane, pause)
                return pause
    return timedelta()
