"""A worksheet's fields as a task, and as the sampler of its variants. Each is made once for each worksheet."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, TypeVar

import numpy as np
from numpy.random import Generator
from pydantic import ValidationError

from problems.answers.equations import left_side
from problems.errors import BadProblemError, UnreadableError, located
from problems.kinds.worksheet.options import MAX_PARTS, WorksheetGiven
from problems.marking.sampling import Sampler
from problems.marking.task import Task
from problems.marking.tolerance import Tolerance, derived_tolerances
from problems.marking.variant_checks import Batch
from problems.marking.variations import with_equations
from problems.parts import Mistake
from problems.text import Text
from problems.worksheet.arithmetic import BATCHES, Arithmetic, Value, plain_shape
from problems.worksheet.building import Builder, Declared, faults_at
from problems.worksheet.expression import COMPARISON, NOW, Apply, Expression, Reference, ShapeError
from problems.worksheet.graph import Step
from problems.worksheet.notation import Notation
from problems.worksheet.values import Source, literals, sources

_STRUCTURE = {"steps", "equations", "ask", "derive", "show", "hide", "where", "mistakes", "names"}
_FORGIVEN = 0.001
_FORGIVEN_SHARE = 0.01
"""A value that is no gradient is allowed the lesser of those two, as in our own forward passes."""

_IS_GIVEN = Text("{name} is given, so there is nothing to work out.", "{name} 是已知量，无需计算。")
_TOO_MANY = Text(f"This asks for more than {MAX_PARTS} values.", f"要求的量超过了 {MAX_PARTS} 个。")
_NOT_A_CONDITION = Text("Write a comparison here, such as L > 0.05.", "这里请写比较式，例如 L > 0.05。")
_UNREADABLE = Text("{name} does not exist at any step where this holds.", "在这个式子成立的时间步上，{name} 并不存在。")
_ONE_NAME = Text("Give one name on each line, or in each entry of a list.", "每行（或列表的每一项）只写一个名称。")
_SAME_EQUATION = Text("This is the right equation.", "这就是正确的方程。")

Read = TypeVar("Read")


@lru_cache(maxsize=1024)
def _is_per_step(key: str) -> bool:
    return left_side(key).index == NOW


def _read_values(fields: WorksheetGiven, read: Callable[[object, int | None], Read]) -> dict[str, Read]:
    found = {}
    for key, written in fields.values.items():
        try:
            found[key] = read(written, fields.steps if _is_per_step(key) else None)
        except (BadProblemError, UnreadableError, ValidationError):
            with faults_at(f"values.{key}"), located(f"values.{key}"):
                raise
    return found


@dataclass(frozen=True, eq=False)
class Compiled:
    builder: Builder
    task: Task
    conditions: Sequence[Step]
    derived: Mapping[str, str]
    """Each gradient that is asked as a formula, with the field that asks for it."""
    hidden: Collection[str]
    """Quantities whose value or equation is not printed."""

    def forgiven(self, name: str, size: Value) -> Value:
        """The least tolerance of a part of this size."""
        sheet = self.task.sheet
        return 0 if sheet.is_gradient(sheet.steps[name]) else np.minimum(_FORGIVEN, _FORGIVEN_SHARE * size)

    def tolerances(self, values: Mapping[str, Value], arithmetic: Arithmetic) -> dict[str, Tolerance]:
        """A whole number gets no share of its size, since it may be a count. One made of whole numbers is exact."""
        sizes = {name: arithmetic.largest(values[name]) for name in self.task.asked}
        whole = [name for name, size in sizes.items() if np.all(size % 1 == 0)]
        found = derived_tolerances(self.task, values, arithmetic, mostly_exact=whole)
        for name in whole:
            asked = self.task.asked[name]
            if not any(np.any(values[each] % 1) for each in (name, *asked.sources, *asked.givens)):
                found[name] = found[name].of_a_count()
        return {name: each.at_least(self.forgiven(name, sizes[name])) for name, each in found.items()}


def _references(builder: Builder, field: str, texts: Sequence[str]) -> dict[str, Reference]:
    found = {}
    for place, text in enumerate(texts):
        with faults_at(f"{field}.{place}"):
            try:
                found[f"{field}.{place}"] = builder.reference(text)
            except UnreadableError:
                if set(text).isdisjoint(",，、"):
                    raise
                raise ShapeError(_ONE_NAME) from None
    return found


def _steps(builder: Builder, references: Mapping[str, Reference]) -> set[str]:
    found: set[str] = set()
    for field, reference in references.items():
        with faults_at(field):
            if not (steps := [name for name in builder.ids(reference) if name in builder.sheet.steps]):
                raise ShapeError(_IS_GIVEN.format(name=reference.name))
        found.update(steps)
    return found


def _conditions(builder: Builder, field: str, formula: Expression) -> list[Step]:
    """One in t holds at every step that has what it reads."""
    sheet = builder.sheet
    if not (isinstance(formula, Apply) and formula.operator.binding == COMPARISON):
        raise BadProblemError(field, _NOT_A_CONDITION)
    terms = {term.reads: term for time in range(1, max(sheet.length, 1) + 1) if (term := sheet.term(formula, time))}
    if not (usable := [term for reads, term in terms.items() if all(map(sheet.has, reads))]):
        raise BadProblemError(field, _UNREADABLE.format(name=next(n for r in terms for n in r if not sheet.has(n))))
    return [Step(field, "", None, (term,)) for term in usable]


@lru_cache(maxsize=128)
def _compiled(structure: str, sizes: tuple[tuple[str, tuple[int, ...]], ...]) -> Compiled:
    declared = [Declared(key, plain_shape(*each), as_array=bool(each)) for key, each in sizes]
    fields = WorksheetGiven.model_validate_json(structure)
    builder = Builder(fields.steps or 0, declared, fields.equations)
    asked, shown = _references(builder, "ask", fields.ask), _references(builder, "show", fields.show)
    derived, hidden = _references(builder, "derive", fields.derive), _references(builder, "hide", fields.hide)
    conditions, variations = {}, {}
    for place, text in enumerate(fields.where):
        with faults_at(f"where.{place}"):
            conditions[f"where.{place}"] = builder.formula(text)
    for place, written in enumerate(fields.mistakes):
        with faults_at(field := f"mistakes.{place}.equation"):
            equations = [builder.equation(text) for text in written.equation]
        mistake = Mistake(written.id, Text.of(written.name or written.id), Text.of(written.feedback))
        variations[field] = with_equations(mistake, equations, fields.steps or 0)
    sheet = builder.finish()
    parts = _steps(builder, asked)
    if len(parts) > MAX_PARTS:
        raise BadProblemError("ask", _TOO_MANY)
    words = {name: Text.of(wording) for name, wording in fields.names.items()}
    task = Task(Notation(sheet, builder.labels, words), parts, _steps(builder, shown) - parts, variations.values)
    for field, variation in variations.items():
        steps = (step for step in sheet.steps.values() if step.quantity in variation.quantities)
        if not any(task.changed(variation, step) for step in steps):
            raise BadProblemError(field, _SAME_EQUATION)
    return Compiled(
        builder,
        task,
        [step for each in conditions.items() for step in _conditions(builder, *each)],
        {name: field for field, each in derived.items() for name in sorted(_steps(builder, {field: each}))},
        {each.name for each in hidden.values()},
    )


def _of_sizes(fields: WorksheetGiven, sizes: Mapping[str, tuple[int, ...]]) -> Compiled:
    return _compiled(fields.model_dump_json(include=_STRUCTURE), tuple(sizes.items()))


def fixed(fields: WorksheetGiven) -> tuple[Compiled, dict[str, Value]]:
    """A `given`, with its values by id."""
    arrays = _read_values(fields, literals)
    made = _of_sizes(fields, {key: array.shape[1:] for key, array in arrays.items()})
    values: dict[str, Value] = {}
    for key, ids in made.builder.given_ids.items():
        values.update(zip(ids, arrays[key].reshape(-1, *made.task.sheet.shape(ids[0])), strict=True))
    return made, values


@dataclass(frozen=True, eq=False)
class Drawing:
    compiled: Compiled
    values: Mapping[str, Sequence[Source]]

    @cached_property
    def _sources(self) -> dict[str, Source]:
        ids = self.compiled.builder.given_ids
        return {name: each for key, found in self.values.items() for name, each in zip(ids[key], found, strict=True)}

    def _draw(self, rng: Generator, count: int) -> Batch:
        return {name: source.draw(rng, count) for name, source in self._sources.items()}

    @cached_property
    def sampler(self) -> Sampler:
        made = self.compiled
        return Sampler(made.task, self._draw, lambda values: made.tolerances(values, BATCHES), made.conditions)

    def literals(self, variant: Mapping[str, Value]) -> dict[str, Any]:
        """The `values` of a `given`."""
        ids = self.compiled.builder.given_ids
        found = {key: [self._sources[name].literal(variant[name]) for name in ids[key]] for key in self.values}
        return {key: entries if _is_per_step(key) else entries[0] for key, entries in found.items()}


@lru_cache(maxsize=128)
def _drawing(written: str) -> Drawing:
    fields = WorksheetGiven.model_validate_json(written)
    values = _read_values(fields, sources)
    return Drawing(_of_sizes(fields, {key: found[0].sizes for key, found in values.items()}), values)


def drawing(fields: WorksheetGiven) -> Drawing:
    """The wording and the marking play no part, so a mended typo changes nobody's numbers."""
    return _drawing(fields.model_dump_json(include=_STRUCTURE | {"values"}))
