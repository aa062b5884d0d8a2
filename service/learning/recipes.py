"""How to draw another problem like one that a student has met."""

from collections.abc import Mapping
from dataclasses import replace

import problems
from service.attempts.models import Variant
from service.learning.models import Exercise
from service.learning.practice import Recipe, practice_kinds
from service.sets.models import Question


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
