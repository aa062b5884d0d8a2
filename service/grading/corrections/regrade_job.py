"""The job that previews or applies a regrade. Sheets are graded with no lock held, then written in small batches."""

from collections.abc import Mapping, Sequence
from datetime import timedelta

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import selectinload
from sqlalchemy.orm.attributes import set_committed_value

import problems
from service.attempts.grading import with_rulings
from service.attempts.locking import lock_sittings
from service.attempts.models import Sitting, Submission, Variant
from service.attempts.scoring import Change, remark, rescore, set_scores, tallies
from service.grading.corrections.corrector import Corrector
from service.grading.corrections.models import PreviewedScore, Regrade
from service.platform.jobs.models import Job
from service.platform.site import Db
from service.sets.builder.revising import BY_STUDENTS

_BATCH = 40
_BATCHES_IN_A_SLICE = 5

_Scores = Mapping[int, tuple[float, bool]]


def _note_moves(db: Db, regrade: Regrade, members: Mapping[int, int], before: _Scores, after: _Scores) -> None:
    """All three are by sitting."""
    for sitting_id, (score, _provisional) in before.items():
        if score != after[sitting_id][0]:
            move = {"before": score, "after": after[sitting_id][0]}
            db.add(PreviewedScore(regrade_id=regrade.id, member_id=members[sitting_id], **move))


def _never_asked(regrade: Regrade) -> ColumnElement[bool]:
    """Selects the scored sittings that lack the question. Voiding it gives them its points too."""
    asked = select(Variant.id).where(Variant.sitting_id == Sitting.id, Variant.question_id == regrade.question_id)
    return (Sitting.set_id == regrade.question.set_id) & Sitting.score.is_not(None) & ~asked.exists()


def _preview_never_asked(db: Db, regrade: Regrade) -> None:
    question, was_void = regrade.question, regrade.question.void
    if regrade.void == was_void:
        return
    students = select(Sitting.id, Sitting.member_id).where(_never_asked(regrade), BY_STUDENTS)
    members = {row.id: row.member_id for row in db.execute(students)}
    rows = tallies(db, Variant.sitting_id.in_(members))
    before = set_scores(question.problem_set, rows)
    set_committed_value(question, "void", regrade.void)
    after = set_scores(question.problem_set, rows)
    set_committed_value(question, "void", was_void)
    _note_moves(db, regrade, members, before, after)


def _rescore_never_asked(db: Db, regrade: Regrade) -> None:
    if sittings := lock_sittings(db, _never_asked(regrade)):
        rescore(db, regrade.question.problem_set, sittings, Change("regrade", regrade.author, regrade.reason))


class _Batch:
    def __init__(self, db: Db, regrade: Regrade, variants: Sequence[Variant]) -> None:
        self.db, self.regrade, self.variants = db, regrade, variants
        self.problem_set = regrade.question.problem_set
        self.sitting_ids = [variant.sitting_id for variant in variants]
        correct = Corrector(regrade.question, regrade.correction)
        corrected = {each: correct({"kind": each.kind, "given": each.given}) for each in variants}
        self.problems = {variant.id: problem or variant.problem for variant, problem in corrected.items()}
        self.asked_otherwise = sum(problem is None for problem in corrected.values())
        self.graded = {
            submission.id: self.problems[variant.id].grade(submission.answers)
            for variant in variants
            for submission in variant.submissions
        }

    def result(self, submission: Submission) -> problems.Result:
        problem = self.problems[submission.variant_id]
        # One that arrived while the batch was being graded has no result yet.
        graded = self.graded.get(submission.id) or problem.grade(submission.answers)
        return with_rulings(self.db, self.problem_set.course_id, problem, submission.answers, graded)

    def preview(self) -> None:
        scores = {
            each.id: each.after_hints(self.result(each)) for variant in self.variants for each in variant.submissions
        }
        # Asked apart: as a subquery, PostgreSQL may walk the whole class for each batch.
        students = select(Sitting.id).where(Sitting.id.in_(self.sitting_ids), BY_STUDENTS)
        now = tallies(self.db, Variant.sitting_id.in_(self.db.scalars(students).all()))
        then = [
            row._replace(void=self.regrade.void, score=scores.get(row.submission_id or 0, row.score), floor=0)
            if row.question_id == self.regrade.question_id
            else row
            for row in now
        ]
        members = {variant.sitting_id or 0: variant.member_id for variant in self.variants}
        _note_moves(
            self.db, self.regrade, members, set_scores(self.problem_set, now), set_scores(self.problem_set, then)
        )

    def apply(self) -> None:
        db, change = self.db, Change("regrade", self.regrade.author, self.regrade.reason)
        sittings = lock_sittings(db, Sitting.id.in_(self.sitting_ids))
        for variant in self.variants:
            variant.take_problem(self.problems[variant.id])
        fresh = select(Submission).where(Submission.variant_id.in_(self.problems)).order_by(Submission.attempt)
        submissions = db.scalars(fresh.execution_options(populate_existing=True)).all()
        for variant in self.variants:
            set_committed_value(variant, "submissions", [each for each in submissions if each.variant_id == variant.id])
        with db.no_autoflush:
            for submission in submissions:
                remark(db, submission, self.result(submission), change, may_lower=self.regrade.may_lower)
        rescore(db, self.problem_set, sittings, change)


def run_slice(db: Db, job: Job) -> timedelta | None:
    for _batch in range(_BATCHES_IN_A_SLICE):
        regrade = db.get(Regrade, job.arguments["regrade"], populate_existing=True)
        if regrade is None or regrade.stage not in ("previewing", "applying"):
            return None
        stage, position = regrade.stage, regrade.last_variant_id
        ahead = select(Variant).where(Variant.question_id == regrade.question_id, Variant.id > position)
        variants = db.scalars(ahead.order_by(Variant.id).limit(_BATCH).options(selectinload(Variant.submissions))).all()
        batch = _Batch(db, regrade, variants)
        db.refresh(regrade, with_for_update={"key_share": True})
        if (regrade.stage, regrade.last_variant_id) != (stage, position):
            # Outdated meanwhile, or a worker whose lease lapsed is at it too.
            db.rollback()
            continue
        if not variants:
            (_preview_never_asked if stage == "previewing" else _rescore_never_asked)(db, regrade)
            regrade.stage = "previewed" if stage == "previewing" else "applied"
            return None
        (batch.preview if stage == "previewing" else batch.apply)()
        regrade.last_variant_id = variants[-1].id
        regrade.done += len(variants)
        regrade.asked_otherwise += batch.asked_otherwise
        db.commit()
    return timedelta()
