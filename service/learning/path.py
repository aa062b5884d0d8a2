"""A student's way along the path: what to do next, and starting it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from sqlalchemy import ColumnElement

from service.attempts.models import Variant
from service.attempts.papers import Work, find_work
from service.attempts.release import withheld_in_practice
from service.learning.arranging import find_stop, shown_stops, stops_open_to
from service.learning.curriculum import Stop
from service.learning.mastery import is_mastered, passed_levels
from service.learning.models import Exercise
from service.learning.practice import Recipe, draw, is_held, latest_practice
from service.learning.recipes import recipe_like
from service.learning.revisits import due_mistake, practise_mistake
from service.learning.schemas import NextOut, SizeIn
from service.learning.sizes import is_smaller, resized
from service.learning.worksheets import served_worksheets
from service.people.accounts.models import User
from service.people.courses.access import not_found, or_not_found
from service.people.courses.models import Member
from service.platform.errors import ConflictError
from service.platform.i18n import _, language
from service.platform.site import Db


def level_recipe(stop: Stop, name: str) -> Recipe:
    level = or_not_found(stop.levels.get(name))
    return Recipe(level.kind, level.options, stop=stop.id, level=name)


def _latest(db: Db, member: Member, *which: ColumnElement[bool]) -> Exercise | None:
    return db.scalar(latest_practice(member).join(Exercise).where(*which).with_only_columns(Exercise).limit(1))


def _is_under_way(db: Db, member: Member, exercise: Exercise) -> bool:
    return exercise.variant.sealed and not withheld_in_practice(db, member, exercise.variant.problem)


def _levels_left(stops: Sequence[Stop], passed: Mapping[str, set[str]], at: str | None) -> Iterator[tuple[Stop, str]]:
    """The rest of the stop that the student is at, then the path from its start, and last the further levels."""
    for stop in sorted(stops, key=lambda each: each.id != at):
        if not is_mastered(stop, passed[stop.id]):
            yield from ((stop, name) for name in stop.route if name not in passed[stop.id])
    yield from ((stop, name) for stop in stops for name in stop.levels if name not in passed[stop.id])


def _next_level(db: Db, member: Member, stops: Sequence[Stop]) -> NextOut | None:
    passed, last = passed_levels(db, member), _latest(db, member, Exercise.level.is_not(None))
    at = last.stop if last else None
    for stop, name in _levels_left(stops, passed, at):
        if not is_held(db, member, level_recipe(stop, name)):
            is_new = stop.id != at and not passed[stop.id]
            title = (stop if is_new else stop.levels[name]).title.render(language())
            return NextOut(action="lesson" if is_new else "level", title=title, stop=stop.id, level=name)
    return None


def next_step(db: Db, member: Member) -> NextOut | None:
    """Old mistakes take turns with new work, so that a long list of them does not stop the student."""
    stops, last = shown_stops(db, member.course_id), _latest(db, member)
    if last and _is_under_way(db, member, last) and (last.revisits or last.stop in [stop.id for stop in stops]):
        title = last.variant.problem.heading.render(language())
        return NextOut(action="resume", title=title, stop=last.stop, level=last.level, problem=last.variant_id)
    level = _next_level(db, member, stops)
    if not (level and last and last.revisits) and (habit := due_mistake(db, member)):
        return NextOut(action="revisit", title=habit.mistake.name.render(language()), mistake=habit.mistake.id)
    return level


def _draw_for_level(db: Db, member: Member, recipe: Recipe) -> Work:
    """It is sealed if it could pass a level that is not passed yet."""
    stop = find_stop(db, member, recipe.stop or "")
    usual = level_recipe(stop, recipe.level or "")
    counts = recipe.level not in passed_levels(db, member)[stop.id] and not is_smaller(recipe, usual)
    return draw(db, member, recipe, sealed=counts)


def start_level(db: Db, member: Member, stop: str, level: str, size: SizeIn) -> Work:
    """A problem that is under way there, of the same size, is taken up again."""
    recipe = resized(level_recipe(find_stop(db, member, stop), level), size)
    begun = _latest(db, member, Exercise.stop == stop, Exercise.level == level)
    if begun and begun.options == recipe.options and _is_under_way(db, member, begun):
        return Work(member, begun.variant, None)
    return _draw_for_level(db, member, recipe)


def start_step(db: Db, member: Member, step: NextOut | None) -> Work:
    """After a lesson comes its first problem."""
    if step is None:
        raise ConflictError(_("The path has nothing more for you just now. Choose any stop to practise."))
    if step.problem:
        return Work(member, db.get_one(Variant, step.problem), None)
    if step.mistake:
        return practise_mistake(db, member, step.mistake)
    return start_level(db, member, step.stop or "", step.level or "", SizeIn())


def start_worksheet(db: Db, member: Member, question_id: int) -> Work:
    served = served_worksheets(db, member.course_id).values()
    recipe = or_not_found(next((each for each in served if each.question_id == question_id), None))
    find_stop(db, member, recipe.stop or "")
    return draw(db, member, recipe)


def find_practice(db: Db, user: User, variant_id: int, *, lock: bool = False) -> Work:
    work = find_work(db, user, variant_id, lock=lock)
    if work.paper:
        raise not_found()
    return work


def another_recipe(db: Db, member: Member, variant: Variant) -> Recipe | None:
    """None if what it was drawn from has been hidden or withdrawn."""
    exercise = db.get(Exercise, variant.id)
    served = served_worksheets(db, member.course_id) if exercise and exercise.question_id else {}
    recipe = recipe_like(variant, exercise, served)
    if not (recipe and recipe.stop):
        return recipe
    stop = stops_open_to(db, member).get(recipe.stop)
    return replace(recipe, level=recipe.level if recipe.level in stop.levels else None) if stop else None


def start_another(db: Db, work: Work, size: SizeIn) -> Work:
    recipe = another_recipe(db, work.member, work.variant)
    if recipe is None:
        raise ConflictError(_("Practice no longer offers this problem."))
    return (_draw_for_level if recipe.level else draw)(db, work.member, resized(recipe, size))


def unseal(db: Db, user: User, variant_id: int) -> Work:
    """Show the solution, after which the problem earns nothing."""
    work = find_practice(db, user, variant_id, lock=True)
    work.variant.sealed = False
    return work
