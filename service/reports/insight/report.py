"""How a class did on one set. Apart from the distribution of scores, it goes by first answers."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from markupsafe import Markup, escape
from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import joinedload

import problems
from problems import AnyProblem, Part
from service.attempts.models import Sitting, Submission, Variant
from service.learning.mistakes import find_mistake
from service.people.courses.access import in_care_of
from service.people.courses.models import Member
from service.platform.i18n import language
from service.platform.site import Db
from service.reports.insight.agreement import SharedAnswer, agreements, remarkable
from service.reports.insight.digests import FIRST_ATTEMPTS, Attempt, first_answers, records
from service.reports.insight.models import Digest
from service.reports.insight.refreshing import catch_up_on_set
from service.reports.insight.schemas import FlagOut, InsightOut, MistakeOut, ProblemInsight, StepOut
from service.reports.insight.statistics import discrimination, distribution
from service.reports.insight.steps import steps_of, typeset
from service.sets.models import ProblemSet, Question


@dataclass
class _Work:
    """A class's work on one question: its digests by column, with an entry for each student who answered."""

    question: Question
    variants: Sequence[int] = ()
    members: Sequence[int] = ()
    scores: Sequence[float] = ()
    steps: Sequence[str] = ()
    gists: Sequence[str] = ()
    first_mistakes: Sequence[str] = ()
    mistakes: Sequence[str] = ()
    examples: Sequence[AnyProblem] = ()
    """The problems of `example_ids`."""

    @cached_property
    def statuses(self) -> dict[str, Counter[str]]:
        """By step, how many students got each status."""
        found: dict[str, Counter[str]] = defaultdict(Counter)
        for (step, status), count in records(self.steps):
            found[step][status] = count
        return found

    @cached_property
    def example_ids(self) -> list[int]:
        """Variants that between them ask every step. Students may have been asked different ones."""
        found: dict[str, int] = {}
        for variant_id, steps in zip(self.variants, self.steps, strict=True):
            if len(found) == len(self.statuses):
                break
            for (step, _status), _count in records([steps]):
                found.setdefault(step, variant_id)
        return list(dict.fromkeys(found.values()))

    def holder(self, record: str) -> int:
        """A variant whose gists have this record."""
        return next(id_ for id_, gists in zip(self.variants, self.gists, strict=True) if record in gists.split("\n"))

    def mistake_name(self, mistake: str) -> str:
        known = find_mistake(mistake, self.examples)
        return known.name.render(language()) if known else mistake


def load_problems(db: Db, variant_ids: Collection[int]) -> dict[int, AnyProblem]:
    stored = db.connection().execute(select(Variant.id, Variant.kind, Variant.given).where(Variant.id.in_(variant_ids)))
    return {variant_id: problems.load({"kind": kind, "given": given}) for variant_id, kind, given in stored}


def _with_submissions(db: Db, ids: Collection[int]) -> dict[int, Variant]:
    read = joinedload(Variant.submissions.and_(Submission.attempt <= FIRST_ATTEMPTS))
    found = db.scalars(select(Variant).where(Variant.id.in_(ids)).options(read))
    return {variant.id: variant for variant in found.unique()}


def _class_work(db: Db, problem_set: ProblemSet, students: ColumnElement[bool]) -> list[_Work]:
    digests = (
        select(Variant.question_id, Variant.id, Variant.member_id, Digest.score, Digest.steps, Digest.gists)
        .add_columns(Digest.first_mistakes, Digest.mistakes)
        .join_from(Variant, Digest)
        .where(Variant.question_id.in_([question.id for question in problem_set.questions]), Digest.version > 0)
    )
    # Filtered here, as SQLite would otherwise walk every variant of every student in the course.
    chosen = set(db.connection().scalars(select(Member.id).where(students)))
    rows = defaultdict(list)
    for row in db.connection().execute(digests).all():
        if row[2] in chosen:
            rows[row[0]].append(row)
    works = [_Work(each, *[*zip(*rows[each.id], strict=True)][1:]) for each in problem_set.questions]
    loaded = load_problems(db, {variant for work in works for variant in work.example_ids})
    for work in works:
        work.examples = [loaded[variant] for variant in work.example_ids]
    return works


def _steps(work: _Work) -> list[StepOut]:
    steps = {id_: step for problem in work.examples for id_, step in steps_of(problem).items() if id_ in work.statuses}
    groups = list(dict.fromkeys(step.part.group for step in steps.values()))
    in_groups = sorted(steps, key=lambda id_: groups.index(steps[id_].part.group))
    return [steps[id_].view(work.statuses[id_], language()) for id_ in in_groups]


def _shown_answer(problem: AnyProblem, part: Part, typed: str) -> Markup:
    """Options by their words, since their letters differ from student to student."""
    value = problem.read(part, typed)
    if part.choices:
        return Markup("; ").join(typeset(part.choices[index].label, language()) for index in sorted(value))
    return problem.echo(part, value) or escape(typed)


def _answer_flag(agreement: SharedAnswer, example: Variant) -> FlagOut:
    problem, name = example.problem, agreement.part
    attempts = [Attempt(each.answers, each.marks) for each in example.submissions]
    part, typed = problem.parts[name], first_answers(attempts)[name].answers[name]
    return FlagOut(
        cause="answer",
        step=typeset(part.label, language()) if len(problem.parts) > 1 else None,
        shared=_shown_answer(problem, part, typed),
        key=_shown_answer(problem, part, problem.key()[name]),
        students=agreement.students,
        with_key=agreement.with_key,
        answered=agreement.answered,
    )


def _mistake_flags(work: _Work) -> Iterator[FlagOut]:
    answered = len(work.members)
    for (mistake,), students in records(work.first_mistakes):
        if remarkable(students, answered):
            name = escape(work.mistake_name(mistake))
            yield FlagOut(
                cause="mistake", step=None, shared=name, key=None, students=students, with_key=None, answered=answered
            )


def _discriminations(works: Sequence[_Work]) -> list[float | None]:
    students = np.unique([member for work in works for member in work.members])
    scores = np.full((len(students), len(works)), np.nan)
    for index, work in enumerate(works):
        scores[students.searchsorted(work.members), index] = work.scores
    return discrimination(scores, np.array([0 if work.question.void else work.question.points for work in works]))


def _problems(db: Db, works: Sequence[_Work]) -> Iterator[ProblemInsight]:
    agreed = [{each: work.holder(each.record) for each in agreements(work.gists, work.examples)} for work in works]
    holders = _with_submissions(db, {variant for each in agreed for variant in each.values()})
    for work, held, correlation in zip(works, agreed, _discriminations(works), strict=True):
        question, flags = work.question, [_answer_flag(each, holders[variant]) for each, variant in held.items()]
        yield ProblemInsight(
            question=question.id,
            title=question.numbered_heading,
            prompt=next((each.statement(language()) for each in work.examples if each.topic == "own"), None),
            void=question.void,
            answered=len(work.members),
            difficulty=statistics.fmean(work.scores) if work.scores else None,
            discrimination=correlation,
            steps=_steps(work),
            flags=[] if question.void else flags or list(_mistake_flags(work)),
        )


def _commonest_mistakes(works: Sequence[_Work]) -> list[MistakeOut]:
    makers: dict[str, set[int]] = defaultdict(set)
    made_in: dict[str, dict[int, _Work]] = defaultdict(dict)
    for work in works:
        question_id = work.question.id
        for member, mistakes in zip(work.members, work.mistakes, strict=True):
            for mistake in mistakes.splitlines():
                makers[mistake].add(member)
                made_in[mistake][question_id] = work
    return [
        MistakeOut(
            id=each,
            name=next(iter(made_in[each].values())).mistake_name(each),
            students=len(makers[each]),
            questions=list(made_in[each]),
        )
        for each in sorted(makers, key=lambda each: (-len(makers[each]), each))
    ]


def set_insight(db: Db, actor: Member, problem_set: ProblemSet, section: str = "") -> InsightOut:
    everyone = in_care_of(actor) & ~Member.dropped
    students = everyone & (Member.section == section) if section else everyone
    catch_up_on_set(db, problem_set)
    sizes = Counter(db.connection().scalars(select(Member.section).where(everyone)))
    begun = select(Sitting.score, Sitting.provisional).join(Sitting.member)
    sittings = db.connection().execute(begun.where(students, Sitting.set_id == problem_set.id)).all()
    scores = [score for score, _provisional in sittings if score is not None]
    works = _class_work(db, problem_set, students)
    return InsightOut(
        sections=sorted(filter(None, sizes)),
        students=sizes[section] if section else sizes.total(),
        scored=len(scores),
        provisional=sum(provisional for _score, provisional in sittings),
        mean=statistics.fmean(scores) if scores else None,
        median=statistics.median(scores) if scores else None,
        distribution=distribution(scores),
        mistakes=_commonest_mistakes(works),
        problems=list(_problems(db, works)),
    )
