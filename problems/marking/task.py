"""The steps of a worksheet that a student is asked for, and the right and wrong ways to each."""

from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Literal, NamedTuple

from problems.marking.mechanical import Mechanical
from problems.marking.routes import Routes
from problems.marking.variations import Variation, common_variations
from problems.parts import Mistake
from problems.worksheet.arithmetic import FLOATS, Arithmetic, Value
from problems.worksheet.entrywise import is_zero
from problems.worksheet.graph import Step, run
from problems.worksheet.notation import Notation

BY_HAND = 5
"""The most time steps that are searched for what went wrong at one step alone."""
_DETOUR_BUDGET = 4000
"""Operations in all the mechanical wrong routes to one part. Those nearest to it come first."""

Route = tuple[Step, ...]
"""An asked step, after the unasked steps between it and the earlier answers."""


def follow(route: Route, values: Mapping[str, Value], arithmetic: Arithmetic = FLOATS) -> Value:
    return route[-1].evaluate(run(route[:-1], values, arithmetic) if len(route) > 1 else values, arithmetic)


class WrongRoute(NamedTuple):
    """One wrong way to an asked step."""

    variations: list[Variation]
    """The forms of one mistake that take this way."""
    route: Route
    """The steps that the mistake changes, and those after them. Enough where the others are worked out."""
    changed: Route
    time: int
    """Of the first term that it changes."""

    @property
    def mistake(self) -> Mistake:
        return self.variations[0].mistake

    def worded(self, notation: Notation) -> Mistake:
        """The mistake, with this worksheet's names in its feedback."""
        if not (subjects := self.variations[0].subjects):
            return self.mistake
        one, *others = (notation.formula_text(each.at(self.time)) for each in subjects)
        return replace(self.mistake, feedback=self.mistake.feedback.format(one=one, other="".join(others)))


@dataclass(frozen=True, eq=False)
class AskedStep:
    task: "Task"
    step: Step
    route: Route
    sources: tuple[str, ...]
    """The asked steps that the route reads."""
    givens: tuple[str, ...]
    """The printed values that it reads."""

    @cached_property
    def curated(self) -> list[WrongRoute]:
        """Each different way that a mistake written for this worksheet takes."""
        return self._detours(self.task.curated, float("inf"))

    @cached_property
    def mechanical(self) -> list[WrongRoute]:
        task = self.task
        small_number = task.sheet.is_gradient(self.step) and not task.sheet.shape(self.step.id)
        if task.search == "nowhere" or (task.search == "step" and small_number):
            return []
        steps = reversed(self.route) if task.search == "route" else [self.step]
        changes = (each for name in dict.fromkeys(step.quantity for step in steps) for each in task.mechanical.of(name))
        found = self._detours(chain(task.common if task.search == "route" else (), changes), _DETOUR_BUDGET)
        curated = {each.route[0].terms for each in self.curated if len(each.route) == 1}
        return [each for each in found if each.route[1:] or each.route[0].terms not in curated]

    @cached_property
    def curated_routes(self) -> Routes:
        return Routes([each.route for each in self.curated])

    @cached_property
    def mechanical_routes(self) -> Routes:
        return Routes([each.route for each in self.mechanical])

    @cached_property
    def by_variation(self) -> dict[Variation, WrongRoute]:
        return {variation: wrong_route for wrong_route in self.mechanical for variation in wrong_route.variations}

    def _detours(self, variations: Iterable[Variation], budget: float) -> list[WrongRoute]:
        found: dict[Hashable, WrongRoute] = {}
        for variation in variations:
            steps = (step for step in self.route if step.quantity in variation.quantities)
            changes = {step: wrong for step in steps if (wrong := self.task.changed(variation, step))}
            if not changes:
                continue
            likeness = variation.mistake, tuple((step, wrong.terms) for step, wrong in changes.items())
            if likeness not in found:
                found[likeness] = self._detour(changes)
                budget -= sum(step.cost for step in found[likeness].route)
            found[likeness].variations.append(variation)
            if budget < 0:
                break
        return list(found.values())

    def _detour(self, changes: Mapping[Step, Step]) -> WrongRoute:
        route: dict[str, Step] = {}
        for step in self.route:
            if step in changes or step is self.step or not route.keys().isdisjoint(step.inputs):
                route[step.id] = changes.get(step, step)
        step, wrong = next(iter(changes.items()))
        time = next((term.time for term in step.terms if term not in wrong.terms), step.time or 0)
        return WrongRoute([], tuple(route.values()), tuple(changes), time)


class Task:
    """`supplied` steps are printed for the student. `curated` gives the mistakes that outrank mechanical ones.

    `search` says where mechanical mistakes are looked for. Each one tried may fit a slip by chance, so where the
    curated ones cover the unasked steps, an asked `step`'s own equation is enough. Its gradients are
    then left to the curated ones, unless they are vectors: small numbers lie too close together.
    A part in `repeats` does the calculation of the part that it names on other numbers; one mistake in both costs once.
    """

    def __init__(
        self,
        notation: Notation,
        asked: Collection[str],
        supplied: Collection[str] = (),
        curated: Callable[[], Iterable[Variation]] = tuple,
        *,
        search: Literal["route", "step", "nowhere"] = "route",
        repeats: Mapping[str, str] | None = None,
    ) -> None:
        self.notation, self.sheet, self.supplied = notation, notation.sheet, frozenset(supplied)
        self.repeats = repeats or {}
        self.search, self.mechanical = search, Mechanical(self.sheet)
        self._find_curated = curated
        self._order = {name: place for place, name in enumerate(self.sheet.steps)}
        self._changed: dict[tuple[Variation, Step], Step | None] = {}
        self.asked = {name: self._asked(step, asked) for name, step in self.sheet.steps.items() if name in asked}
        needed = {step.id for each in self.asked.values() for step in each.route}
        self.work = [step for step in self.sheet.steps.values() if step.id in needed]
        """What the student does."""

    def _asked(self, step: Step, asked: Collection[str]) -> AskedStep:
        steps, route, read = self.sheet.steps, [step], dict[str, None]()
        for reached in route:
            for name in reached.inputs:
                if name not in read and name in steps and name not in asked and name not in self.supplied:
                    route.append(steps[name])
                read[name] = None
        return AskedStep(
            self,
            step,
            tuple(sorted(route, key=lambda each: self._order[each.id])),
            tuple(name for name in read if name in asked),
            tuple(name for name in read if name in self.sheet.given or name in self.supplied),
        )

    def _in_every_form(self, variations: Iterable[Variation]) -> list[Variation]:
        """Made throughout, and made at one step."""
        forms, length = list(variations), self.sheet.length
        times = range(1, length + 1) if 1 < length <= BY_HAND else ()
        return forms + [replace(form, once=time) for form in forms if form.at_each_step for time in times]

    @cached_property
    def curated(self) -> list[Variation]:
        return self._in_every_form(self._find_curated())

    @cached_property
    def common(self) -> list[Variation]:
        return common_variations(self.sheet) + self.mechanical.everywhere

    def changed(self, variation: Variation, step: Step) -> Step | None:
        """The step as someone who makes this mistake does it, or None where that is no different."""
        if (variation, step) not in self._changed:
            terms = []
            for term in step.terms:
                now = variation.once in (None, term.time if step.time is None else step.time)
                formula = variation.rewrite(step, term) if now else term.formula
                wrong = term if formula == term.formula else self.sheet.term(formula, term.time)
                terms.append(wrong if wrong is term or self._can_read(step, wrong.reads) else term)
            kept = tuple(term for term in terms if not is_zero(term.formula)) or (terms[0],)
            self._changed[variation, step] = None if tuple(terms) == step.terms else replace(step, terms=kept)
        return self._changed[variation, step]

    def _can_read(self, step: Step, names: Iterable[str]) -> bool:
        """Nobody can use a value that is made from the one that they are working out."""
        return all(
            self.sheet.has(name) and not self._made_from.get(name, 0) >> self._order[step.id] & 1 for name in names
        )

    @cached_property
    def _made_from(self) -> dict[str, int]:
        """For each step, a bit for itself and for each step that goes into it."""
        found: dict[str, int] = {}
        for name, step in self.sheet.steps.items():
            found[name] = 1 << self._order[name]
            for source in step.inputs:
                found[name] |= found.get(source, 0)
        return found

    @cached_property
    def starts(self) -> Sequence[str]:
        """The parts that open each time step. From them the rest follows with little look at the problem."""

        def opens(asked: AskedStep) -> bool:
            times = [self.sheet.steps[name].time for name in asked.sources]
            return not times or (asked.step.time is not None and None not in times and asked.step.time not in times)

        found = [name for name, asked in self.asked.items() if opens(asked)]
        return found if found[1:] else list(self.asked)[:2]

    @cached_property
    def readers(self) -> dict[str, list[AskedStep]]:
        """For each printed value and each unasked step, the parts whose routes read it."""
        readers: dict[str, list[AskedStep]] = {}
        for asked in self.asked.values():
            for name in (*asked.givens, *(step.id for step in asked.route[:-1])):
                readers.setdefault(name, []).append(asked)
        return readers
