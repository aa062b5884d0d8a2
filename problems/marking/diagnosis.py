"""Naming the mistake behind a wrong part, or saying nothing."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from problems.marking.mechanical_words import EXCHANGED, OTHER_FACTOR, OTHER_FUNCTION, OTHER_QUANTITY, WRONG_ORDER
from problems.marking.mistakes import TOO_FEW_DECIMALS
from problems.marking.routes import Routes
from problems.marking.student_work import WITNESSES, StudentWork, largest
from problems.marking.task import AskedStep, WrongRoute, follow
from problems.marking.tolerance import within
from problems.marking.variations import Variation
from problems.marks import WRONG, Mark
from problems.worksheet.arithmetic import Value

_MOST_RIVALS = 8
_OF_MANY_FORMS = {each.id for each in (OTHER_QUANTITY, OTHER_FACTOR, OTHER_FUNCTION, EXCHANGED, WRONG_ORDER)}


class Diagnosis:
    """`nearby` gives a run on slightly other numbers, in which two mistakes agree only if they are one function."""

    def __init__(self, student_work: StudentWork, nearby: Callable[[], Mapping[str, Value]]) -> None:
        self._student_work, self._nearby = student_work, nearby
        self._habits: list[Variation] = []
        """The mechanical mistakes named so far. Students repeat them, so they are tried first."""

    def of(self, name: str) -> Mark:
        """Curated mistakes outrank mechanical ones."""
        student_work = self._student_work
        asked = student_work.task.asked[name]
        if student_work.budget < 0:
            return WRONG
        if matches := self._fitting(asked, asked.curated, asked.curated_routes, curated=True):
            chosen = matches[0] if len({each.mistake for each in matches}) == 1 else self._one_function(matches)
        else:
            habits = [asked.by_variation[each] for each in self._habits if each in asked.by_variation]
            matches = self._fitting(asked, habits) or self._fitting(asked, asked.mechanical, asked.mechanical_routes)
            if chosen := self._best_supported(asked, matches):
                self._habits.append(chosen.variations[0])
        if chosen:
            return Mark.mistaken(chosen.worded(student_work.task.notation))
        return Mark.mistaken(TOO_FEW_DECIMALS) if not matches and self._is_rounded_coarsely(asked) else WRONG

    def _fitting(
        self,
        asked: AskedStep,
        wrong_routes: Sequence[WrongRoute],
        routes: Routes | None = None,
        *,
        curated: bool = False,
    ) -> list[WrongRoute]:
        student_work, name = self._student_work, asked.step.id
        if not wrong_routes:
            return []
        student_work.budget -= routes.steps if routes else sum(len(each.route) for each in wrong_routes)
        mistaken = np.array(
            routes.follow(student_work.own)
            if routes
            else [follow(each.route, student_work.own) for each in wrong_routes]
        )
        gaps = abs(mistaken - student_work.answers[name]).reshape(len(wrong_routes), -1).max(axis=1)
        expected = student_work.expected[name]
        return [
            wrong_routes[place]
            for place in np.flatnonzero(within(gaps, student_work.window(name))).tolist()
            if largest(mistaken[place] - expected) > student_work.width(name, expected)
            and (
                (curated and not wrong_routes[place].variations[0].once)
                or not self._is_alone(asked, wrong_routes[place])
            )
        ]

    def _is_alone(self, asked: AskedStep, wrong_route: WrongRoute) -> bool:
        """A mistake in an unasked step should spoil the other parts that read it, or show at another time step.

        A vector does not fit by chance, and needs neither.
        """
        student_work = self._student_work
        shared = (each for step in wrong_route.changed for each in student_work.task.readers.get(step.id, ()))
        others = {each.step.id for each in shared if each is not asked} & student_work.answers.keys()
        if not others or not others.isdisjoint(student_work.spoiled):
            return False
        off = (
            abs(student_work.answers[asked.step.id] - student_work.expected[asked.step.id])
            > student_work.tolerances[asked.step.id].width
        )
        return bool(np.sum(off) < WITNESSES and not self._evidence(wrong_route.variations[0], asked)[1])

    def _one_function(self, matches: Sequence[WrongRoute]) -> WrongRoute | None:
        """The first, if they are all one mistake under several descriptions."""
        first, *others = (follow(each.route, self._nearby()) for each in matches) if matches[1:] else (0,)
        return matches[0] if all(largest(each - first) <= 1e-9 * (1 + largest(first)) for each in others) else None

    def _best_supported(self, asked: AskedStep, matches: Sequence[WrongRoute]) -> WrongRoute | None:
        """Where several fit, the rest of the sheet decides. Whole numbers fit by chance, so there it must agree."""
        whole = not np.any(self._student_work.answers[asked.step.id] % 1)
        matches = [each for each in matches if not self._is_chance(asked, each)]
        if not matches or (not whole and not matches[1:]):
            return matches[0] if matches else None
        matches = self._closest(asked, matches)
        evidence = [self._evidence(wrong_route.variations[0], asked) for wrong_route in matches[:_MOST_RIVALS]]
        best = max(evidence)
        leading = [wrong_route for wrong_route, found in zip(matches, evidence, strict=False) if found == best]
        plain = [wrong_route for wrong_route in leading if wrong_route.mistake.id not in _OF_MANY_FORMS]
        return None if whole and best < (0, 0) else self._one_function(plain or leading)

    def _is_chance(self, asked: AskedStep, wrong_route: WrongRoute) -> bool:
        """Some mistakes have so many forms that one often fits a single number, so a second answer must show it.

        That is waived where no other step could, unless the curated mistakes already cover the likely ones.
        """
        if wrong_route.mistake.id not in _OF_MANY_FORMS or self._student_work.answers[asked.step.id].size > 1:
            return False
        student_work = self._student_work
        right = student_work.answers.keys() - {*student_work.spoiled}
        denied = any(student_work.task.asked[name].step.quantity == asked.step.quantity for name in right)
        return (denied or student_work.task.search == "step") and not self._evidence(wrong_route.variations[0], asked)[
            1
        ]

    def _closest(self, asked: AskedStep, matches: Sequence[WrongRoute]) -> Sequence[WrongRoute]:
        """The window widens far from the key, for those who keep few digits. What fits without that fits better."""
        student_work, name = self._student_work, asked.step.id
        gaps = [largest(follow(each.route, student_work.own) - student_work.answers[name]) for each in matches]
        # A value that was only copied down fits exactly.
        limit = student_work.tolerances[name].window if min(gaps) else 0
        return [each for each, gap in zip(matches, gaps, strict=True) if gap <= limit] or matches

    def _evidence(self, variation: Variation, apart_from: AskedStep) -> tuple[int, int]:
        """Of the other answers to the same quantity: less those that go against it, and those that show it."""
        student_work, against, showing = self._student_work, 0, 0
        for name, asked in student_work.task.asked.items():
            other = asked is not apart_from and asked.step.quantity == apart_from.step.quantity
            if other and name in student_work.answers and (wrong_route := asked.by_variation.get(variation)):
                student_work.budget -= len(wrong_route.route)
                fits = student_work.is_near(name, follow(wrong_route.route, student_work.own))
                against, showing = against + (not fits), showing + (fits and name in student_work.spoiled)
        return -against, showing

    def _is_rounded_coarsely(self, asked: AskedStep) -> bool:
        """A value that was only copied down, such as a weight that was never updated, was not rounded at all."""
        student_work, name = self._student_work, asked.step.id
        answer = student_work.answers[name]
        if not (student_work.tolerances[name].in_decimals and largest(answer)):
            return False
        coarse = within(largest(answer - student_work.expected[name].round(2)), 0)
        return coarse and not any(np.array_equal(answer, student_work.own[each]) for each in asked.step.inputs)
