"""The path and its stops, as one student is shown them."""

from typing import Literal, NamedTuple

from problems import Mistake
from service.attempts.models import Variant
from service.attempts.release import sits_exam
from service.learning.arranging import shown_stops
from service.learning.curriculum import Stop, all_stops, lesson_html
from service.learning.mastery import is_mastered, passed_levels
from service.learning.mistakes import find_mistake
from service.learning.models import Exercise
from service.learning.path import another_recipe, level_recipe, next_step
from service.learning.practice import is_held
from service.learning.schemas import OpenLevelOut, PathOut, SizeOut, StopOut, StopSummary, WorksheetOut
from service.learning.sizes import sizes_of
from service.learning.worksheets import served_worksheets
from service.people.courses.models import Member
from service.platform.i18n import language
from service.platform.site import Db


def _summary(stop: Stop, passed: set[str]) -> StopSummary:
    return StopSummary(
        id=stop.id,
        title=stop.title.render(language()),
        summary=stop.summary.render(language()),
        passed=len(passed.intersection(stop.required)),
        required=len(stop.required),
        mastered=is_mastered(stop, passed),
    )


def path_view(db: Db, member: Member) -> PathOut:
    passed = passed_levels(db, member)
    stops = [_summary(stop, passed[stop.id]) for stop in shown_stops(db, member.course_id)]
    return PathOut(stops=stops, next=None if member.course.locked else next_step(db, member))


def stop_view(db: Db, member: Member, stop: Stop) -> StopOut:
    """A lesson answers the review questions, and prints equations that an exam may ask for."""
    passed = passed_levels(db, member)[stop.id]
    return StopOut(
        **dict(_summary(stop, passed)),
        lesson=None if sits_exam(db, member) else lesson_html(stop.id, member.course.notation, language()),
        lab=stop.lab,
        levels=[
            OpenLevelOut(
                id=name,
                title=level.title.render(language()),
                optional=level.optional,
                passed=name in passed,
                held=is_held(db, member, level_recipe(stop, name)),
                sizes=sizes_of(level_recipe(stop, name)),
            )
            for name, level in stop.levels.items()
        ],
        worksheets=[
            WorksheetOut(question=question.id, title=question.heading)
            for question, recipe in served_worksheets(db, member.course_id).items()
            if recipe.stop == stop.id
        ],
    )


class PracticeOrigin(NamedTuple):
    """Where a practice problem stands on the path, and what can be drawn in its place."""

    stop: Stop | None
    level: str | None
    revisits: Mistake | None
    can_repeat: bool
    sizes: list[SizeOut]


def origin_of(db: Db, member: Member, variant_id: int) -> PracticeOrigin:
    variant, exercise = db.get_one(Variant, variant_id), db.get(Exercise, variant_id)
    recipe = another_recipe(db, member, variant)
    revisits = find_mistake(exercise.revisits, [variant.problem]) if exercise and exercise.revisits else None
    stop = all_stops().get(recipe.stop or "") if recipe else None
    level = stop.levels[recipe.level].title.render(language()) if stop and recipe and recipe.level else None
    return PracticeOrigin(stop, level, revisits, bool(recipe), sizes_of(recipe) if recipe else [])


Outcome = Literal["sealed", "slipped", "passed", "mastered", "avoided", "spent", "free"]


def outcome_of(db: Db, member: Member, variant_id: int) -> Outcome:
    """`spent` was drawn for a level that is still to pass, and can no longer pass it. `free` has nothing at stake."""
    exercise = db.get(Exercise, variant_id)
    if exercise is None:
        return "free"
    if exercise.variant.sealed:
        return "slipped" if exercise.slips else "sealed"
    if not (exercise.level and (stop := all_stops().get(exercise.stop or ""))):
        return "avoided" if exercise.solved_unaided and exercise.revisits not in exercise.mistakes else "free"
    passed = passed_levels(db, member)[stop.id]
    if exercise.solved_unaided:
        return "mastered" if exercise.level in stop.required and is_mastered(stop, passed) else "passed"
    return "free" if exercise.level in passed else "spent"
