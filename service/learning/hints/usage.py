"""Who took which hints in a set."""

from sqlalchemy import select
from sqlalchemy.orm import contains_eager

from problems import markdown
from service.attempts.hints import cost_of
from service.attempts.models import Variant
from service.learning.hints.schemas import HintedProblem, HintUsed
from service.people.courses.access import in_care_of
from service.people.courses.models import Member
from service.platform.i18n import language
from service.platform.site import Db
from service.sets.models import ProblemSet, Question


def _hints_on(variant: Variant, problem_set: ProblemSet) -> list[HintUsed]:
    taken = variant.hints or {}
    return [
        HintUsed(
            part=name,
            label=markdown(part.label.render(language()), inline=True),
            spoken=part.spoken.render(language()),
            step=taken[name]["step"],
            cost=cost_of(taken[name], problem_set.hint_prices),
        )
        for name, part in variant.problem.parts.items()
        if name in taken
    ]


def hints_taken(db: Db, actor: Member, problem_set: ProblemSet) -> list[HintedProblem]:
    """By the students in the actor's care, by name."""
    variants = db.scalars(
        select(Variant)
        .join(Variant.member)
        .join(Variant.question)
        .where(in_care_of(actor), ~Member.dropped, Variant.hints.is_not(None))
        .where(Question.set_id == problem_set.id, ~Question.removed)
        .order_by(Member.name, Member.id, Question.position)
        .options(contains_eager(Variant.member), contains_eager(Variant.question))
    )
    return [
        HintedProblem(
            member_id=each.member_id,
            name=each.member.name,
            section=each.member.section,
            problem=each.id,
            question=each.question.id,
            title=each.question.numbered_heading,
            hints=_hints_on(each, problem_set),
        )
        for each in variants
        if each.question
    ]
