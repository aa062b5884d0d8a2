"""Naming the mistake behind a wrong part, or saying nothing."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from problems.marking.mechanical_words import EXCHANGED, OTHER_FACTOR, OTHER_FUNCTION, OTHER_QUANTITY, WRONG_ORDER
from problems.marking.mistakes import TOO_FEW_DECIMALS
from problems.marking.routes import Routes
from problems.marking.script import WITNESSES, Script, largest
from problems.marking.task import AskedStep, Detour, follow
from problems.marking.tolerance import within
from problems.marking.variations import Variation
from problems.marks import WRONG, Mark
from problems.worksheet.arithmetic import Value

_MOST_RIVALS = 8
_OF_MANY_FORMS = {each.id for each in (OTHER_QUANTITY, OTHER_FACTOR, OTHER_FUNCTION, EXCHANGED, WRONG_ORDER)}


class Diagnosis:
    """`nearby` gives a run on slightly other numbers, in which two mistakes agree only if they are one function."""

    def __init__(self, script: Script, nearby: Callable[[], Mapping[str, Value]]) -> None:
        self._script, self._nearby = script, nearby
        self._habits: list[Variation] = []
        """The mechanical mistakes named so far. Students repeat them, so they are tried first."""

    def of(self, name: str) -> Mark:
        """Curated mistakes outrank mechanical ones."""
        script = self._script
        asked = script.task.asked[name]
        if script.budget < 0:
            return WRONG
        if matches := self._fitting(asked, asked.curated, asked.curated_routes, curated=True):
            chosen = matches[0] if len({each.mistake for each in matches}) == 1 else self._one_function(matches)
        else:
            habits = [asked.by_variation[each] for each in self._habits if each in asked.by_variation]
            matches = self._fitting(asked, habits) or self._fitting(asked, asked.mechanical, asked.mechanical_routes)
            if chosen := self._best_supported(asked, matches):
                self._habits.append(chosen.variations[0])
        if chosen:
            return Mark.mistaken(chosen.worded(script.task.notation))
        return Mark.mistaken(TOO_FEW_DECIMALS) if not matches and self._is_rounded_coarsely(asked) else WRONG

    def _fitting(
        self, asked: AskedStep, detours: Sequence[Detour], routes: Routes | None = None, *, curated: bool = False
    ) -> list[Detour]:
        script, name = self._script, asked.step.id
        if not detours:
            return []
        script.budget -= routes.steps if routes else sum(len(each.route) for each in detours)
        mistaken = np.array(
            routes.follow(script.own) if routes else [follow(each.route, script.own) for each in detours]
        )
        gaps = abs(mistaken - script.answers[name]).reshape(len(detours), -1).max(axis=1)
        expected = script.expected[name]
        return [
            detours[place]
            for place in np.flatnonzero(within(gaps, script.window(name))).tolist()
            if largest(mistaken[place] - expected) > script.width(name, expected)
            and ((curated and not detours[place].variations[0].once) or not self._is_alone(asked, detours[place]))
        ]

    def _is_alone(self, asked: AskedStep, detour: Detour) -> bool:
        """A mistake in an unasked step should spoil the other parts that read it, or show at another time step.

        A vector does not fit by chance, and needs neither.
        """
        script = self._script
        shared = (each for step in detour.changed for each in script.task.readers.get(step.id, ()))
        others = {each.step.id for each in shared if each is not asked} & script.answers.keys()
        if not others or not others.isdisjoint(script.spoiled):
            return False
        off = (
            abs(script.answers[asked.step.id] - script.expected[asked.step.id]) > script.tolerances[asked.step.id].width
        )
        return bool(np.sum(off) < WITNESSES and not self._evidence(detour.variations[0], asked)[1])

    def _one_function(self, matches: Sequence[Detour]) -> Detour | None:
        """The first, if they are all one mistake under several descriptions."""
        first, *others = (follow(each.route, self._nearby()) for each in matches) if matches[1:] else (0,)
        return matches[0] if all(largest(each - first) <= 1e-9 * (1 + largest(first)) for each in others) else None

    def _best_supported(self, asked: AskedStep, matches: Sequence[Detour]) -> Detour | None:
        """Where several fit, the rest of the sheet decides. Whole numbers fit by chance, so there it must agree."""
        whole = not np.any(self._script.answers[asked.step.id] % 1)
        matches = [each for each in matches if not self._is_chance(asked, each)]
        if not matches or (not whole and not matches[1:]):
            return matches[0] if matches else None
        matches = self._closest(asked, matches)
        evidence = [self._evidence(detour.variations[0], asked) for detour in matches[:_MOST_RIVALS]]
        best = max(evidence)
        leading = [detour for detour, found in zip(matches, evidence, strict=False) if found == best]
        plain = [detour for detour in leading if detour.mistake.id not in _OF_MANY_FORMS]
        return None if whole and best < (0, 0) else self._one_function(plain or leading)

    def _is_chance(self, asked: AskedStep, detour: Detour) -> bool:
        """Some mistakes have so many forms that one often fits a single number, so a second answer must show it.

        That is waived where no other step could, unless the curated mistakes already cover the likely ones.
        """
        if detour.mistake.id not in _OF_MANY_FORMS or self._script.answers[asked.step.id].size > 1:
            return False
        script = self._script
        right = script.answers.keys() - {*script.spoiled}
        denied = any(script.task.asked[name].step.quantity == asked.step.quantity for name in right)
        return (denied or script.task.search == "step") and not self._evidence(detour.variations[0], asked)[1]

    def _closest(self, asked: AskedStep, matches: Sequence[Detour]) -> Sequence[Detour]:
        """The window widens far from the key, for those who keep few digits. What fits without that fits better."""
        script, name = self._script, asked.step.id
        gaps = [largest(follow(each.route, script.own) - script.answers[name]) for each in matches]
        # A value that was only copied down fits exactly.
        limit = script.tolerances[name].window if min(gaps) else 0
        return [each for each, gap in zip(matches, gaps, strict=True) if gap <= limit] or matches

    def _evidence(self, variation: Variation, apart_from: AskedStep) -> tuple[int, int]:
        """Of the other answers to the same quantity: less those that go against it, and those that show it."""
        script, against, showing = self._script, 0, 0
        for name, asked in script.task.asked.items():
            other = asked is not apart_from and asked.step.quantity == apart_from.step.quantity
            if other and name in script.answers and (detour := asked.by_variation.get(variation)):
                script.budget -= len(detour.route)
                fits = script.is_near(name, follow(detour.route, script.own))
                against, showing = against + (not fits), showing + (fits and name in script.spoiled)
        return -against, showing

    def _is_rounded_coarsely(self, asked: AskedStep) -> bool:
        """A value that was only copied down, such as a weight that was never updated, was not rounded at all."""
        script, name = self._script, asked.step.id
        answer = script.answers[name]
        if not (script.tolerances[name].in_decimals and largest(answer)):
            return False
        coarse = within(largest(answer - script.expected[name].round(2)), 0)
        return coarse and not any(np.array_equal(answer, script.own[each]) for each in asked.step.inputs)
