"""Submitting answers to one problem. But for `submit_own`, the work must be locked."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sqlalchemy import delete, select

from problems import Mark, ProgramProblem, Result
from service.attempts import signals
from service.attempts.drafts import filled, keep_draft, require_current, require_taken
from service.attempts.grading import Graded, grade_ahead, mark_sheet
from service.attempts.models import Source, Submission, Variant
from service.attempts.papers import Paper, Work, find_work, own_variant
from service.attempts.schemas import SheetIn
from service.attempts.scoring import rescore
from service.people.accounts.models import User
from service.platform.db import Json
from service.platform.errors import ConflictError, InvalidError
from service.platform.i18n import _, language
from service.platform.site import Db
from service.sets.terms import choices_are_final, require_same_choices, settled_choices

MOST_ATTEMPTS = 200
"""On one variant, where the rules set no limit."""

PRACTICE_ATTEMPTS_KEPT = 5


class UnreadableAnswersError(InvalidError):
    """Nothing was marked and no attempt was used."""

    def __init__(self, invalid: Mapping[int, Mapping[str, Mark]]) -> None:
        super().__init__(_("Some answers could not be read. Nothing was submitted, and no attempt was used."))
        self.invalid = invalid

    def details(self) -> Json:
        return {
            "invalid": [
                {"problem": variant_id, "part": part, **mark.to_json(language())}
                for variant_id, marks in self.invalid.items()
                for part, mark in marks.items()
            ]
        }


class Marked(NamedTuple):
    variant: Variant
    answers: Mapping[str, str]
    result: Result


def _next_attempt(db: Db, paper: Paper | None, sheet: Marked, source: Source) -> Submission:
    at = paper.time_of_work(db.now) if paper else db.now
    submission = Submission.next_on(sheet.variant, filled(sheet.answers), sheet.result, source, at)
    # A reopened exam is handed in whole, with the answers for which a regrade had left its student the old score.
    if (history := sheet.variant.submissions) and history[-1].floor and history[-1].answers == submission.answers:
        submission.floor = history[-1].floor
    return submission


def store(db: Db, paper: Paper | None, sheets: Sequence[Marked], source: Source) -> None:
    """Store one attempt at each, and update the set's score. The caller has checked the rules."""
    submissions = [_next_attempt(db, paper, sheet, source) for sheet in sheets]
    db.add_all(submissions)
    db.flush()
    for sheet, submission in zip(sheets, submissions, strict=True):
        sheet.variant.submissions.append(submission)
    if paper and paper.sitting:
        for submission in submissions:
            signals.submitted.send(db, submission=submission, paper=paper)
        paper.standings = rescore(db, paper.problem_set, [paper.sitting], None)[paper.sitting.id]


def choices_are_final_in(work: Work) -> bool:
    parts = work.variant.problem.parts.values()
    return bool(work.paper and choices_are_final(work.paper.problem_set) and any(part.choices for part in parts))


def settled(db: Db, work: Work, *coming: Mapping[str, str]) -> dict[str, str]:
    """The choices that can no longer be changed. It reads every attempt, not only those that a page loads."""
    if not (work.paper and choices_are_final_in(work)):
        return {}
    variant = work.variant
    sheets: Sequence[Mapping[str, str]] = [each.answers for each in variant.submissions]
    if len(sheets) < variant.attempts_used:
        sheets = db.scalars(select(Submission.answers).filter_by(variant_id=variant.id).order_by(Submission.id)).all()
    return settled_choices(work.paper.problem_set, variant.problem, [*sheets, *coming])


def attempts_left(work: Work) -> int | None:
    variant = work.variant
    if not work.paper:
        return None
    if (
        choices_are_final_in(work)
        and not variant.attempts_used
        and all(part.choices for part in variant.problem.parts.values())
    ):
        return 1
    return work.paper.attempts_left(variant.attempts_used, variant.choices_made)


def require_attempt_left(work: Work) -> None:
    if work.paper and (attempts_left(work) == 0 or work.variant.attempts_used >= MOST_ATTEMPTS):
        raise ConflictError(_("You have no attempts left on this problem."))


def next_inputs(variant: Variant) -> str:
    """The label of the inputs that a program's next attempt must be run on, so that each is marked once."""
    return str(variant.attempts_used or "")


def require_unused_inputs(variant: Variant, answers: Mapping[str, str]) -> None:
    """The answers must be readable."""
    problem = variant.problem
    if isinstance(problem, ProgramProblem) and {*map(problem.label_of, answers.values())} - {next_inputs(variant)}:
        raise ConflictError(_("These outputs are not from this attempt's inputs. Run your code on new inputs."))


def submit(
    db: Db,
    work: Work,
    answers: Mapping[str, str],
    source: Source = "student",
    version: int | None = None,
    graded: Graded | None = None,
) -> Submission:
    """Mark and store one attempt. The same answers twice running, as from a double click, are one attempt.

    Answers with no `version` did not come from the draft, so they leave what was typed there alone.
    """
    history = work.variant.submissions
    if work.paper and work.paper.problem_set.is_exam:
        raise ConflictError(_("An exam is handed in as a whole."))
    if history and history[-1].answers == filled(answers):
        return history[-1]
    require_taken(db, work, answers)
    require_attempt_left(work)
    require_current(work.variant, answers, version)
    require_same_choices(work.variant.problem, settled(db, work), filled(answers))
    result = mark_sheet(db, work.member.course_id, work.variant.problem, answers, graded)
    if source == "student":
        if result.invalid:
            raise UnreadableAnswersError({work.variant.id: result.invalid})
        if not filled(answers):
            raise InvalidError(_("Answer at least one part first."), "answers")
        require_unused_inputs(work.variant, filled(answers))
    if version is not None:
        keep_draft(work.variant, answers)
    if settled(db, work, filled(answers)).keys() == work.variant.problem.parts.keys():
        work.variant.choices_made = True
    store(db, work.paper, [Marked(work.variant, answers, result)], source)
    if not work.paper:
        signals.practised.send(db, work=work, answers=answers, marks=result.parts, score=result.score)
    if not work.paper and (forgotten := work.variant.attempts_used - PRACTICE_ATTEMPTS_KEPT) > 0:
        db.execute(delete(Submission).filter_by(variant_id=work.variant.id).where(Submission.attempt <= forgotten))
        del history[:-PRACTICE_ATTEMPTS_KEPT]
    return history[-1]


def submit_own(db: Db, user: User, variant_id: int, sheet: SheetIn) -> Work:
    """A student's own submission, committed. It is the work's latest."""
    graded = grade_ahead(own_variant(db, user, variant_id).problem, sheet.answers) if db.site.has_one_lock else None
    work = find_work(db, user, variant_id, lock=True)
    submit(db, work, sheet.answers, version=sheet.version, graded=graded)
    db.commit()
    return work
