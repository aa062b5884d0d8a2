"""The steps of a worksheet that a student is asked for, and the right and wrong ways to each."""

from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from problems.engine.arithmetic import Arithmetic, Value
from problems.engine.cells import Cell
from problems.engine.worksheet import Step, Worksheet, run
from problems.marking.variations import Variation
from problems.parts import Mistake

BY_HAND = 5
"""The most time steps that are drawn, and that are searched for what went wrong at one step alone."""

Route = tuple[Step, ...]
"""An asked step, after the unasked steps between it and the earlier answers."""


def follow(route: Route, values: Mapping[str, Value], arithmetic: Arithmetic) -> Value:
    return route[-1].evaluate(run(route[:-1], values, arithmetic) if len(route) > 1 else values, arithmetic)


class Detour(NamedTuple):
    mistake: Mistake
    route: Route
    variations: list[Variation]
    """The forms of the mistake that take this route."""
    departure: Route
    """The steps of the route that the mistake changes, or that read one. Enough where the others are worked out."""


def _departure(route: Route, right: Route) -> Route:
    changed: dict[str, Step] = {}
    for step, usual in zip(route, right, strict=True):
        if step is not usual or step is route[-1] or not step.inputs.isdisjoint(changed):
            changed[step.id] = step
    return tuple(changed.values())


@dataclass(frozen=True, eq=False)
class Question:
    paper: "Paper"
    step: Step
    route: Route
    sources: tuple[str, ...]
    """The asked steps that the route reads."""

    @cached_property
    def detours(self) -> list[Detour]:
        """Each different route that a known mistake takes."""
        sheet = self.paper.sheet
        found: dict[Hashable, Detour] = {}
        for variation in self.paper.variations:
            route = tuple(variation.apply(sheet, step) for step in self.route)
            if route != self.route:
                likeness = variation.mistake, tuple((step.formula, step.times) for step in route)
                if likeness not in found:
                    found[likeness] = Detour(variation.mistake, route, [], _departure(route, self.route))
                found[likeness].variations.append(variation)
        return list(found.values())

    @cached_property
    def lone_detours(self) -> list[Detour]:
        """Without the mistakes at one time in an unasked step. They are many, and would spoil other parts too."""
        return [each for each in self.detours if not each.variations[0].once or each.route[:-1] == self.route[:-1]]


class Paper:
    """`work` is the run of steps that the student does; everything before it is supplied."""

    def __init__(
        self,
        sheet: Worksheet,
        work: Sequence[Step],
        asked: Collection[str],
        variations: Callable[[Cell], Iterable[Variation]],
    ) -> None:
        self.sheet = sheet
        self._forms = variations
        self._order = {step.id: place for place, step in enumerate(work)}
        self.questions = {step.id: self._question(step, asked) for step in work if step.id in asked}
        needed = {step.id for question in self.questions.values() for step in question.route}
        self.work = [step for step in work if step.id in needed]
        self.supplied = sheet.forward if work is sheet.backward else []

    @cached_property
    def variations(self) -> list[Variation]:
        """Each form of each mistake, made throughout and made at one step."""
        forms, length = list(self._forms(self.sheet.cell)), self.sheet.length
        times = range(1, length + 1) if 1 < length <= BY_HAND else ()
        repeated = [form for form in forms if form.when in ("always", "later")]
        return forms + [replace(form, once=time) for form in repeated for time in times]

    @cached_property
    def foundations(self) -> list[list[str]]:
        """Sets of parts from which the rest can be worked out with no look at the problem's own numbers."""
        cell = self.sheet.cell
        sorts = cell.sigmoids, [f"d{state}" for state in cell.states], [f"da_{gate}" for gate in cell.gates]
        found = ([name for name, asked in self.questions.items() if asked.step.quantity in sort] for sort in sorts)
        return [names for names in found if len(names) > 1]

    @cached_property
    def unasked(self) -> dict[Step, list[Question]]:
        """The steps between the asked ones, each with the questions that read it, where those are several."""
        readers: dict[Step, list[Question]] = {}
        for question in self.questions.values():
            for step in question.route[:-1]:
                readers.setdefault(step, []).append(question)
        return {step: questions for step, questions in readers.items() if len(questions) > 1}

    def _question(self, step: Step, asked: Collection[str]) -> Question:
        route, sources = [step], set()
        for reached in route:
            for name in reached.inputs:
                if name in asked:
                    sources.add(name)
                elif name in self._order and self.sheet.steps[name] not in route:
                    route.append(self.sheet.steps[name])
        return Question(self, step, tuple(sorted(route, key=lambda each: self._order[each.id])), tuple(sources))

    def run(self, given: Mapping[str, Value], arithmetic: Arithmetic) -> dict[str, Value]:
        return run((*self.supplied, *self.work), given, arithmetic)
