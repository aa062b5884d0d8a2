"""Typing in a printed sheet, which is then marked as if its student had submitted it.

The submission is a copy of what is on the paper, so a slip in copying is mended in place and the audit log keeps it.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

from sqlalchemy import select

from problems import AnyProblem, Result
from service.attempts import signals
from service.attempts.changes import changing_terms
from service.attempts.drafts import filled
from service.attempts.exams import hand_in
from service.attempts.grading import mark_sheet
from service.attempts.models import Override, Sitting, Submission, Variant
from service.attempts.papers import Paper, paper_of, variants_of
from service.attempts.scoring import Change, remark, rescore, standings, tallies_of
from service.attempts.views import question_view
from service.grading.corrections.overrides import ByHand, overrides_in, share_of, write_overrides
from service.grading.entry.rubrics import as_answer, as_typed
from service.grading.entry.schemas import TakeBackIn, TypedPart, TypedProblem, TypedProblemIn, TypedSheet, TypedSheetIn
from service.grading.entry.scores import look_alike
from service.grading.entry.spare_sheets import give_spare, replace_variants, stored_variants, writer_named
from service.grading.uploads.answers import is_on_paper, on_paper
from service.people.courses.access import in_care_of, or_not_found, require, require_unlocked
from service.people.courses.models import Member
from service.platform.db import Json
from service.platform.errors import ConflictError, InvalidError, NotFoundError
from service.platform.i18n import _, language
from service.platform.rounding import round_half_up
from service.platform.site import Db
from service.reports.printing.models import SpareSheet
from service.reports.printing.sheets import code_of, number_of
from service.reports.printing.spare_sheets import problems_on, spare_code, spare_given_to
from service.sets.models import ProblemSet, Question

_LONGEST_REASON = 2000


class UnreadableEntryError(InvalidError):
    """With every box at fault, each named `problems.QUESTION.answers.PART`."""

    def __init__(self, faults: Mapping[str, str]) -> None:
        field = next(iter(faults))
        super().__init__(faults[field], field)
        self.faults = faults

    def details(self) -> Json:
        return {"faults": [{"field": field, "error": cause} for field, cause in self.faults.items()]}


@dataclass
class FoundSheet:
    """What a code stands for: a student's own sheet, a spare one that is nobody's yet, or one that is theirs."""

    code: str
    problem_set: ProblemSet
    student: Member | None
    spare: SpareSheet | None


def find_sheet(db: Db, actor: Member, problem_set: ProblemSet, typed_code: str) -> FoundSheet:
    require(actor, "assistant")
    unknown = NotFoundError(_("None of your sheets for this set has this code."), "code")
    if not (number := number_of(typed_code)):
        raise unknown
    row_id, is_spare = divmod(number, 2)
    spare = db.get(SpareSheet, row_id) if is_spare else None
    if is_spare and not (spare and spare.set_id == problem_set.id):
        raise unknown
    if spare and not spare.sitting_id:
        return FoundSheet(code_of(number), problem_set, None, spare)
    issued = select(Sitting).filter_by(id=spare.sitting_id if spare else row_id, set_id=problem_set.id)
    if not (sitting := db.scalar(issued.join(Sitting.member).where(in_care_of(actor)))):
        raise unknown
    if sitting.member.dropped and sitting.score is None:
        # Of a student who was in the course twice, a merge keeps one sheet. Marks on the other would reach nobody.
        message = _(
            "This sheet is that of %(name)s, who is dropped. Restore them to enter it. "
            "If a merge dropped them, then match the two again.",
            name=sitting.member.name,
        )
        raise ConflictError(message, "code")
    if not spare and (other := spare_given_to(db, sitting)):
        message = _(
            "%(name)s was entered on the spare sheet %(code)s. To enter this one, take that entry back.",
            name=sitting.member.name,
            code=spare_code(other),
        )
        raise ConflictError(message, "code")
    return FoundSheet(code_of(number), problem_set, sitting.member, spare)


def _entry_on(variant: Variant) -> Submission | None:
    return next((each for each in reversed(variant.submissions) if each.source == "paper"), None)


def _starting_point(variant: Variant) -> Submission | None:
    """An exam that was begun online may have been finished on paper."""
    online = variant.submissions[-1:] if or_not_found(variant.sitting).problem_set.is_exam else []
    return _entry_on(variant) or next(iter(online), None)


def _typed(submission: Submission | None) -> dict[str, str]:
    if submission is None:
        return {}
    marks, parts = submission.result.parts, submission.variant.problem.parts
    typable = ((part, answer) for part, answer in submission.answers.items() if parts[part].entry != "program")
    return {part: as_typed(answer, marks[part]) for part, answer in typable}


def _blank(question: Question, problem: AnyProblem) -> TypedProblem:
    asked = question_view(problem, language(), parts_only=True)
    parts = [
        TypedPart(**dict(part), rubric=[point.label.render(language()) for point in problem.parts[part.id].rubric])
        for part in asked.parts
        if part.entry != "program"
    ]
    unmarked = dict.fromkeys(("points", "note", "score"))
    return TypedProblem(
        question_id=question.id, title=asked.title, out_of=question.points, parts=parts, answers={}, **unmarked
    )


def sheet_view(db: Db, found: FoundSheet) -> TypedSheet:
    student, problems, sources = found.student, [], set()
    if student is None:
        problems = [_blank(*each) for each in problems_on(found.problem_set, or_not_found(found.spare))]
    elif sitting := paper_of(db, student, found.problem_set).sitting:
        variants = variants_of(db, sitting)
        overrides, counted = overrides_in(db, [sitting.id]), standings(found.problem_set, tallies_of(db, [sitting]))
        for variant in variants:
            view, share = _blank(or_not_found(variant.question), variant.problem), counted[sitting.id][variant.id].score
            view.answers = _typed(_starting_point(variant))
            view.score = None if share is None else round(share * view.out_of, 6)
            if override := overrides.get(variant.id):
                view.points, view.note = round_half_up(override.score * view.out_of), override.reason or None
            problems.append(view)
            sources |= {each.source for each in variant.submissions}
    return TypedSheet(
        code=found.code,
        member_id=student.id if student else None,
        name=student.name if student else None,
        student_id=student.student_id if student else None,
        entered="paper" in sources,
        online=bool(sources - {"paper"}),
        problems=problems,
    )


class _Entry:
    """One sheet's answers and scores, on their way into a locked paper."""

    def __init__(self, db: Db, actor: Member, paper: Paper, code: str, typed: Mapping[int, TypedProblemIn]) -> None:
        self._db, self._actor, self._paper, self._code = db, actor, paper, code
        self._sitting = or_not_found(paper.sitting)
        variants = variants_of(db, self._sitting)
        if unknown := typed.keys() - {variant.question_id for variant in variants}:
            raise InvalidError(_("This sheet has no such problem."), f"problems.{min(unknown)}")
        self._faults: dict[str, str] = {}
        self._marked: dict[Variant, tuple[dict[str, str], Result]] = {}
        self._by_hand: dict[int, ByHand | None] = {}
        self._mends: list[str] = []
        overrides = overrides_in(db, [self._sitting.id])
        has_answers = any(filled(each.answers) for each in typed.values())
        only_scores = not has_answers and any(each.points is not None for each in typed.values())
        for number, variant in enumerate(variants, 1):
            own = typed.get(variant.question_id or 0, TypedProblemIn(points=None, note=None))
            # Empty boxes are blank answers, unless a score or the student's work online stands for them.
            is_blank = not (only_scores or variant.submissions) and own.points is None
            if filled(own.answers) or _entry_on(variant) or is_blank:
                self._mark(number, variant, filled(own.answers))
            with self._noting_faults(variant, "points"):
                self._score(variant, own, overrides.get(variant.id))
        if self._faults:
            raise UnreadableEntryError(self._faults)

    @contextmanager
    def _noting_faults(self, variant: Variant, box: str) -> Iterator[None]:
        try:
            yield
        except InvalidError as error:
            self._faults[f"problems.{variant.question_id}.{box}"] = error.message

    def _mark(self, number: int, variant: Variant, typed: dict[str, str]) -> None:
        problem, start = variant.problem, _starting_point(variant)
        problem.check_parts(typed)
        shown, earlier = _typed(start), start.answers if start else {}
        if start and typed == shown:
            return
        answers = {}
        for name, text in typed.items():
            with self._noting_faults(variant, f"answers.{name}"):
                part, kept = problem.parts[name], earlier.get(name, "")
                pointer = kept if is_on_paper(kept) else on_paper(self._code)
                answers[name] = (
                    kept if text == shown.get(name) else as_answer(self._db, self._actor, problem, part, text, pointer)
                )
        self._db.flush()
        result = mark_sheet(self._db, self._actor.course_id, problem, answers)
        for name, mark in result.invalid.items():
            cause = or_not_found(mark.feedback).render(language())
            message = _("%(cause)s If the sheet says just this, leave the box empty.", cause=cause)
            self._faults[f"problems.{variant.question_id}.answers.{name}"] = message
        self._marked[variant] = answers, result
        if _entry_on(variant):
            changed = (name for name in problem.parts if shown.get(name) != typed.get(name))
            self._mends += (f"{number}. {name}: {shown.get(name, '–')} → {typed.get(name, '–')}" for name in changed)

    def _score(self, variant: Variant, typed: TypedProblemIn, override: Override | None) -> None:
        out_of = or_not_found(variant.question).points
        if typed.points is None:
            if typed.note and not override:
                raise InvalidError(_("A note goes only with a score that is set by hand."))
            if override:
                self._by_hand[variant.id] = None
        elif not override or not look_alike(override.score * out_of, typed.points):
            self._by_hand[variant.id] = ByHand(share_of(typed.points, out_of), typed.note or "")
        elif override.reason != (typed.note or ""):
            self._by_hand[variant.id] = ByHand(override.score, typed.note or "", at_least=None)

    def _submit(self, variant: Variant, answers: dict[str, str], result: Result) -> None:
        db, paper = self._db, self._paper
        # It is not late for having been typed in late.
        on_time = min(filter(None, (paper.time_of_work(db.now), paper.terms.due_at)))
        submission = Submission.next_on(variant, answers, result, "paper", on_time)
        db.add(submission)
        db.flush()
        variant.submissions.append(submission)
        signals.submitted.send(db, submission=submission, paper=paper)

    def store(self) -> None:
        db, paper, sitting = self._db, self._paper, self._sitting
        if self._marked:
            change = Change("paper", self._actor, "\n".join([self._code, *self._mends])[:_LONGEST_REASON])
            # Homework that its student can open online stays open. Anything else was handed in as a whole.
            if paper.problem_set.is_exam or not paper.on_show(db.now):
                sitting.finished_at = sitting.finished_at or db.now
            for variant, (answers, result) in self._marked.items():
                if submission := _entry_on(variant):
                    # With its marks gone, it counts as remarked even if the new ones are the same.
                    submission.answers, submission.marks = answers, {}
                    remark(db, submission, result, change, may_lower=True)
                else:
                    self._submit(variant, answers, result)
            rescore(db, paper.problem_set, [sitting], change)
        if self._by_hand:
            write_overrides(db, self._actor, [sitting], self._by_hand)


def _locked_paper(db: Db, actor: Member, found: FoundSheet) -> Paper:
    """Its code is looked up again, since the sheet may have been withdrawn or replaced during the wait."""
    paper = paper_of(db, or_not_found(found.student), found.problem_set, lock=True)
    if found.spare:
        db.refresh(found.spare)
    if find_sheet(db, actor, found.problem_set, found.code).student is not paper.member:
        raise ConflictError(_("Someone has just entered this sheet. Open its code again."))
    return paper


def enter_sheet(db: Db, actor: Member, found: FoundSheet, typed: TypedSheetIn) -> None:
    """Entered again, it mends the first entry."""
    require_unlocked(actor.course)
    if found.student is None:
        paper = give_spare(db, actor, found.problem_set, or_not_found(found.spare), typed.student)
        found.student = paper.member
    else:
        paper = _locked_paper(db, actor, found)
        if found.spare and typed.student and writer_named(db, actor, typed.student) is not paper.member:
            raise ConflictError(_("This sheet has been entered for %(name)s.", name=paper.member.name), "student")
    if paper.sitting and paper.sitting.started_at and not paper.is_final(db.now):
        raise ConflictError(_("%(name)s is sitting an exam. Wait until it ends.", name=paper.member.name))
    if paper.sitting and paper.sitting.started_at and not paper.sitting.finished_at:
        # The worker has yet to collect it, and would pass over an exam that this entry finishes.
        hand_in(db, paper.member, found.problem_set, "deadline")
        paper = paper_of(db, paper.member, found.problem_set)
    _Entry(db, actor, paper, found.code, typed.problems).store()


def take_back(db: Db, actor: Member, found: FoundSheet, wish: TakeBackIn) -> None:
    """For an entry made under the wrong code or name. The student has their own sheet again, with nothing on it."""
    require_unlocked(actor.course)
    if wish.despite_solutions:
        require(actor, "instructor")
    if found.student is None:
        return
    sitting = or_not_found(_locked_paper(db, actor, found).sitting)
    online = Variant.submissions.any(Submission.source != "paper") | (Variant.draft_version > 0)
    if sitting.started_at or db.scalar(select(Variant.id).where(Variant.sitting_id == sitting.id, online).limit(1)):
        raise ConflictError(_("This student has also worked online, so the entry can only be mended."))
    lost = (
        f"{number}. {', '.join(f'{part}: {text}' for part, text in typed.items())}"
        for number, variant in enumerate(variants_of(db, sitting), 1)
        if (typed := _typed(_entry_on(variant)))
    )
    reason = "\n".join([_("%(code)s was taken back.", code=found.code), *lost])
    change = Change("paper", actor, reason[:_LONGEST_REASON])
    with changing_terms(db, [found.problem_set], change, [found.student], despite_solutions=wish.despite_solutions):
        own = stored_variants(db, sitting)
        if spare := found.spare:
            own, spare.set_aside, spare.sitting_id = spare.set_aside or {}, None, None
        replace_variants(db, sitting, own)
        sitting.finished_at = None
