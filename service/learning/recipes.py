"""How to draw another problem like one that a student has met, and to make it larger or smaller."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache

import problems
from service.attempts.models import Variant
from service.learning.models import Exercise
from service.learning.practice import Recipe, practice_kinds
from service.learning.schemas import SizeIn, SizeOut
from service.platform.errors import InvalidError
from service.platform.i18n import _, language
from service.sets.models import Question

_MOST_BY_HAND = 8


def recipe_like(variant: Variant, exercise: Exercise | None, served: Mapping[Question, Recipe]) -> Recipe | None:
    """None for an instructor's question, unless it is among the worksheets that are `served`."""
    question_id = exercise.question_id if exercise else variant.question_id
    if exercise and not question_id:
        return Recipe(variant.kind, exercise.options, stop=exercise.stop, level=exercise.level)
    if problems.kind(variant.kind) not in practice_kinds():
        return next((recipe for recipe in served.values() if recipe.question_id == question_id), None)
    usual = Recipe(variant.kind)
    if not variant.question or variant.problem.common_questions():
        return usual
    # Some mistakes need a set's options, such as two hidden units. Its fixed numbers would give its solution away.
    return replace(usual, options={name: each for name, each in variant.question.options.items() if name != "given"})


@cache
def _fields(kind: str) -> dict[str, tuple[problems.Text, int, int, int]]:
    """The options that a student may set, with label, range and default. A worksheet's size is its author's."""
    chosen = problems.kind(kind)
    schemas = {} if chosen.topic == "own" else chosen.options_model.model_json_schema()["properties"]
    return {
        name: (setting.label, schema["minimum"], schema["maximum"], schema["default"])
        for name, schema in schemas.items()
        if name in SizeIn.model_fields and schema["maximum"] <= _MOST_BY_HAND
        for setting in chosen.options_model.model_fields[name].metadata
        if isinstance(setting, problems.Setting)
    }


def sizes_of(recipe: Recipe) -> list[SizeOut]:
    return [
        SizeOut(
            name=name, label=label.render(language()), least=least, most=most, usual=recipe.options.get(name, usual)
        )
        for name, (label, least, most, usual) in _fields(recipe.kind).items()
    ]


def resized(recipe: Recipe, size: SizeIn) -> Recipe:
    chosen, fields = size.model_dump(exclude_none=True), _fields(recipe.kind)
    for name, value in chosen.items():
        if name not in fields:
            raise InvalidError(_("This problem has no such size."), name)
        _label, least, most, _usual = fields[name]
        if not least <= value <= most:
            raise InvalidError(_("Choose a size from %(least)s to %(most)s.", least=least, most=most), name)
    return replace(recipe, options=recipe.options | chosen)


def is_smaller(recipe: Recipe, than: Recipe) -> bool:
    return any(own.usual < other.usual for own, other in zip(sizes_of(recipe), sizes_of(than), strict=True))
