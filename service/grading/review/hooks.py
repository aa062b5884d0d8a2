from sqlalchemy import bindparam, delete, exists, select, update

from service.attempts import signals
from service.attempts.grading import fingerprint, question_identity
from service.attempts.models import Submission
from service.attempts.ruling_models import ReviewSettings, Ruling
from service.attempts.scoring import Change
from service.grading.review.adviser import advise
from service.grading.review.jobs import ADVISE, SETTLE, schedule
from service.grading.review.models import WrittenAnswer
from service.grading.review.rewording import follow_rewording
from service.grading.review.settling import settle
from service.grading.uploads.actions import check_pages
from service.grading.uploads.answers import holds_no_words
from service.platform.jobs.queue import task
from service.platform.site import Db
from service.sets.signals import reworded

task(SETTLE)(settle)
task(ADVISE)(advise)
reworded.connect(follow_rewording)

_WANTED = select(
    exists().where(Ruling.course_id == bindparam("course")),
    exists().where(ReviewSettings.course_id == bindparam("course"), ReviewSettings.adviser),
)


@signals.submitted.connect
@signals.remarked.connect
def index_answers(db: Db, submission: Submission, change: Change | None = None, **_: object) -> None:
    """A regrade is heard too: it can add a rubric point, and a grader can fail then for the first time."""
    variant = submission.variant
    if change is None:
        check_pages(db, submission)
    elif change.cause == "paper":
        # A mended entry has other answers.
        db.execute(delete(WrittenAnswer).filter_by(submission_id=submission.id))
    parts = [part for part, mark in submission.marks.items() if "points" in mark or mark["status"] == "review"]
    awaiting = [part for part in parts if submission.marks[part]["status"] == "review"]
    if change and parts:
        indexed = update(WrittenAnswer).filter_by(submission_id=submission.id)
        db.execute(indexed.values(awaits=WrittenAnswer.part.in_(awaiting)))
    if not parts or (change and change.cause == "review") or not (variant.sitting_id and variant.member.is_student):
        return
    course_id = variant.member.course_id
    can_learn, is_advised = db.execute(_WANTED, {"course": course_id}).one()
    for part in parts:
        question = question_identity(variant.problem, part)
        answer = {"question": question, "fingerprint": fingerprint(variant.problem, part, submission.answers[part])}
        row = {"submission_id": submission.id, "part": part, "course_id": course_id, "awaits": part in awaiting}
        db.connection().execute(db.upsert(WrittenAnswer).on_conflict_do_nothing(), row | answer)
        if holds_no_words(submission.answers[part]):
            continue
        if can_learn and part in awaiting:
            schedule(db, SETTLE, course_id, question, unless_waiting=True)
        if is_advised:
            schedule(db, ADVISE, course_id, question, unless_waiting=True)
