"""Turns stored work into what a reader is shown, leaving out all that the release rules withhold."""

from collections.abc import Mapping
from datetime import datetime, timedelta
from functools import lru_cache
from math import isclose

from problems import (
    AnyProblem,
    Language,
    Mark,
    Part,
    ProgramProblem,
    RubricPoint,
    Text,
    UnreadableError,
    Verdict,
    markdown,
)
from service.attempts import hints, release
from service.attempts.actions import attempts_left, choices_are_final_in, settled
from service.attempts.models import Submission, Variant
from service.attempts.papers import Paper, Work, variants_of
from service.attempts.release import EVERYTHING, Shown, Visibility
from service.attempts.room import notices_on
from service.attempts.schemas import (
    ChoiceOut,
    MarkOut,
    PaperOut,
    PaperSummary,
    PartMark,
    PartOut,
    PointOut,
    ProblemMarks,
    ProblemOut,
    QuestionView,
    ReadingOut,
    ReceiptOut,
    SubmissionOut,
)
from service.attempts.scoring import Standing, standings, tallies_of
from service.platform.i18n import language
from service.platform.site import Db, Site
from service.sets.schemas import SetSummary


@lru_cache(maxsize=2048)
def _part_view(part: Part, reader: Language) -> PartOut:
    def html(text: Text) -> str:
        return markdown(text.render(reader), inline=True)

    return PartOut(
        id=part.id,
        entry=part.entry,
        label=html(part.label),
        spoken=part.spoken.render(reader),
        group=part.group and html(part.group),
        help=part.help and html(part.help),
        choices=[ChoiceOut(id=choice.id, label=html(choice.label)) for choice in part.choices],
        shape=part.shape,
        colour=part.colour,
    )


def question_view(
    problem: AnyProblem, reader: Language, *, parts_only: bool = False, with_data: bool = True
) -> QuestionView:
    return QuestionView(
        kind=problem.kind,
        title=problem.heading.render(reader),
        statement="" if parts_only else problem.statement(reader),
        data=problem.public_data() if with_data and not parts_only else None,
        parts=[_part_view(part, reader) for part in problem.parts.values()],
    )


def reading(problem: AnyProblem, part_id: str, typed: str) -> ReadingOut:
    """How typed text is understood. It says nothing of whether it is right."""
    problem.check_parts({part_id: typed})
    part = problem.parts[part_id]
    try:
        return ReadingOut(html=problem.echo(part, problem.read(part, typed)) if typed.strip() else None)
    except UnreadableError as error:
        return ReadingOut(cause=error.cause.render(language()), place=error.place)


def _point_view(point: RubricPoint, verdict: Verdict, shown: Shown, reader: Language) -> PointOut:
    earned = verdict.earned if verdict.sure else None
    return PointOut(
        earned=earned,
        label=point.label.render(reader) if earned or shown.solution else None,
        hint=point.hint.render(reader) if earned is False and shown.feedback else None,
        spans=list(verdict.spans) if earned else [],
    )


def mark_view(part: Part, mark: Mark, shown: Shown, reader: Language) -> MarkOut:
    view = MarkOut(status=mark.status, credit=mark.credit, ruled_by=mark.ruled_by)
    is_told = shown.telling if mark.telling else (shown.feedback or mark.status == "invalid")
    if is_told and (mark.mistake or mark.feedback):
        view.mistake, view.feedback = mark.mistake, mark.feedback and mark.feedback.render(reader)
    if shown.solution and mark.reveal:
        view.reveal = mark.reveal.render(reader)
    if verdicts := mark.points:
        view.points = [
            _point_view(each, verdicts[each.id], shown, reader) for each in part.rubric if each.id in verdicts
        ]
    return view


def _displayed(problem: AnyProblem, answers: Mapping[str, str]) -> dict[str, str]:
    return {part: problem.displayed(typed) for part, typed in answers.items()}


def submission_view(
    submission: Submission, shown: Shown, reader: Language, paper: Paper | None = None, counted: int | None = None
) -> SubmissionOut:
    parts = submission.variant.problem.parts
    marks = submission.result.parts if shown.marks else None
    return SubmissionOut(
        id=submission.id,
        attempt=submission.attempt,
        submitted_at=submission.submitted_at,
        source=submission.source,
        answers=_displayed(submission.variant.problem, submission.answers),
        score=submission.worth if marks else None,
        hint_cost=submission.hint_cost if marks else None,
        late_factor=paper.late_factor(submission) if paper else 1,
        counts=bool(marks) and submission.id == counted,
        score_kept=bool(marks) and submission.floor > submission.earned,
        provisional=submission.provisional if marks else None,
        parts={name: mark_view(parts[name], mark, shown, reader) for name, mark in marks.items()} if marks else None,
    )


def takes_answers(db: Db, work: Work) -> bool:
    if not work.paper:
        return not work.member.course.locked
    return work.paper.phase(db.now) == "open" and (work.paper.problem_set.is_exam or attempts_left(work) != 0)


def _problem_view(db: Db, work: Work, shown: Shown, *, marks_only: bool = False) -> ProblemOut:
    variant, standing = work.variant, _standings(db, work.paper).get(work.variant.id)
    counts = standing if shown.marks else None
    draft = variant.submissions[-1].answers if variant.submissions and not variant.draft_version else variant.draft
    counted, history = counts.submission_id if counts else None, list(variant.submissions)
    if marks_only:
        history = history[-1:]
    if counted and all(each.id != counted for each in history):
        history.insert(0, db.get_one(Submission, counted))
    # A program's inputs are large, and change with each attempt, so it fetches its own.
    with_data = not isinstance(variant.problem, ProgramProblem)
    editable = takes_answers(db, work)
    return ProblemOut(
        **dict(question_view(variant.problem, language(), parts_only=marks_only, with_data=with_data)),
        id=variant.id,
        points=variant.question.points if variant.question else None,
        score=counts.score if counts else None,
        provisional=counts.provisional if counts else False,
        set_by=counts.set_by if counts else None,
        figure=None if marks_only else variant.problem.figure(language(), draft),
        draft=_displayed(variant.problem, draft),
        draft_version=variant.draft_version,
        takes_answers=editable,
        attempts_used=variant.attempts_used,
        attempts_left=attempts_left(work),
        choices_are_final=choices_are_final_in(work),
        settled=settled(db, work),
        marks_withheld=not shown.marks,
        hints=hints.hints_view(db, work, shown, takes_answers=editable),
        checks_steps=editable and hints.checks_steps(db, work, shown),
        submissions=[submission_view(each, shown, language(), work.paper, counted) for each in history],
        solution=variant.problem.solution(language()) if shown.solution else None,
        key=_displayed(variant.problem, variant.problem.key()) if shown.solution else None,
    )


def _standings(db: Db, paper: Paper | None) -> Mapping[int, Standing]:
    if not (paper and paper.sitting):
        return {}
    if paper.standings is None:
        # With no score nothing has been submitted or overridden, and only a void problem stands anywhere.
        begun = paper.sitting.score is not None or any(question.void for question in paper.problem_set.questions)
        rows = tallies_of(db, [paper.sitting]) if begun else []
        paper.standings = standings(paper.problem_set, rows)[paper.sitting.id]
    return paper.standings


def _works(db: Db, paper: Paper) -> list[Work]:
    variants = variants_of(db, paper.sitting) if paper.variants is None else paper.variants
    return [Work(paper.member, variant, paper) for variant in variants]


def problem_view(db: Db, work: Work, *, marks_only: bool = False) -> ProblemOut:
    """`marks_only` is for a page that has the problem. It leaves out the statement, the figure and older attempts."""
    return _problem_view(db, work, release.shown(db, work), marks_only=marks_only)


def latest_submission_view(db: Db, work: Work) -> SubmissionOut:
    standing = _standings(db, work.paper).get(work.variant.id)
    counted = standing.submission_id if standing else None
    return submission_view(work.variant.submissions[-1], release.shown(db, work), language(), work.paper, counted)


def seconds_until(site: Site, deadline: datetime | None) -> float | None:
    """As the reply leaves, and not as the request came."""
    return max(0, (deadline - site.clock()).total_seconds()) if deadline else None


def seconds_left(db: Db, paper: Paper) -> float | None:
    """On an exam's clock, once it has been started."""
    if not paper.sitting:
        return None
    return 0 if paper.sitting.finished_at else seconds_until(db.site, paper.sitting.deadline)


def summary_view(db: Db, paper: Paper, *, for_staff: bool = False) -> PaperSummary:
    terms, sitting = paper.terms, paper.sitting
    scored = sitting if sitting and sitting.score is not None and (for_staff or Visibility(db, paper).total) else None
    deadline = terms.deadline(db.now) if paper.phase(db.now) == "ready" else None
    grace = paper.grace_left(db.now) if paper.problem_set.show_marks in ("at-once", "finished") else None
    return PaperSummary(
        set=SetSummary.model_validate(paper.problem_set),
        phase=paper.phase(db.now),
        opens_at=terms.opens_at,
        due_at=terms.due_at,
        closes_at=terms.closes_at,
        minutes=terms.time_limit / timedelta(minutes=1) if terms.time_limit else None,
        minutes_if_started=(deadline - db.now) / timedelta(minutes=1) if deadline else None,
        attempts=terms.attempts,
        seconds_left=seconds_left(db, paper),
        finished_at=sitting.finished_at if sitting else None,
        timed_out=bool(sitting and sitting.timed_out),
        on_paper=bool(sitting and sitting.on_paper),
        marks_in_seconds=None if grace is None else grace.total_seconds(),
        begun=bool(sitting and sitting.score is not None),
        score=scored.score if scored else None,
        provisional=scored.provisional if scored else False,
    )


def _marks_view(variant: Variant, standing: Standing) -> ProblemMarks:
    last = variant.submissions[-1] if variant.submissions else None
    marks = last.marks if last else {}
    parts = (_part_view(variant.problem.parts[name], language()) for name in marks)
    return ProblemMarks(
        title=variant.problem.heading.render(language()),
        points=standing.points,
        score=standing.score,
        hint_cost=last.hint_cost if last and isclose(standing.score or 0, last.earned, abs_tol=1e-6) else 0,
        provisional=standing.provisional,
        parts=[
            PartMark(label=part.label, spoken=part.spoken, status=mark["status"], credit=mark["credit"])
            for part, mark in zip(parts, marks.values(), strict=True)
        ],
    )


def receipt_view(db: Db, paper: Paper) -> ReceiptOut:
    summary = summary_view(db, paper)
    works = _works(db, paper) if summary.score is not None and paper.readable(db.now) else ()
    marks = [_marks_view(work.variant, _standings(db, paper)[work.variant.id]) for work in works]
    return ReceiptOut(**dict(summary), marks=marks)


def paper_view(db: Db, paper: Paper, *, for_staff: bool = False) -> PaperOut:
    """`for_staff` shows a student's paper with nothing withheld."""
    visibility = Visibility(db, paper)
    works = _works(db, paper) if for_staff or paper.readable(db.now) else ()
    instructions = paper.problem_set.instructions if paper.phase(db.now) != "waiting" else None
    return PaperOut(
        **dict(summary_view(db, paper, for_staff=for_staff)),
        instructions=instructions and markdown(instructions),
        notices=notices_on(paper),
        problems=[_problem_view(db, work, EVERYTHING if for_staff else visibility.shown(work)) for work in works],
    )
