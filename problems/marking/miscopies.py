"""The ways in which a printed number is miscopied: its sign, two digits exchanged, its point, a neighbour's value."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from problems.marking.mechanical_words import MISCOPIED, MISCOPIED_ONE_OF
from problems.marking.student_work import WITNESSES, StudentWork
from problems.marking.task import AskedStep, Task, follow
from problems.marks import Mark
from problems.text import with_minus
from problems.worksheet.arithmetic import BATCHES, Value
from problems.worksheet.rounding import DECIMALS

_LARGEST = 36
"""Entries of a value that is searched. Nobody copies a larger one by hand."""
_MOST_STRANGERS = 40
_MOST_FITTING = 8
_BUDGET = 4_000_000
"""Numbers made in the search for one part."""


class Miscopy(NamedTuple):
    name: str
    entry: int
    right: float
    wrong: float

    def applied(self, value: Value) -> Value:
        wrong = np.array(value)
        wrong.flat[self.entry] = self.wrong
        return wrong[()]


class FoundMiscopy(NamedTuple):
    values: Mapping[str, Value]
    """The number as the student had it."""
    parts: Sequence[str]
    """Those that it spoils."""
    mark: Mark


@lru_cache(maxsize=4096)
def _slips_of_the_pen(number: float) -> tuple[float, ...]:
    whole, _, fraction = f"{abs(number):.10f}".rstrip("0").partition(".")
    digits, point = whole + fraction, len(whole)
    exchanged = (digits[:at] + digits[at + 1] + digits[at] + digits[at + 2 :] for at in range(len(digits) - 1))
    sizes = *(float(f"{each[:point]}.{each[point:]}") for each in exchanged), abs(number) / 10, abs(number) * 10
    return -number, *(math.copysign(round(size, 11), number) for size in sizes)


class Miscopies:
    def __init__(self, task: Task, key: Mapping[str, Value]) -> None:
        self._task, self._key = task, key
        self._found: dict[str, list[tuple[int, float]]] = {}

    @cached_property
    def _printed(self) -> dict[str, list[float]]:
        """The entries of each value, in the order of the statement."""
        task, key = self._task, self._key
        printed = {name: key[name].ravel().tolist() for name in task.sheet.given if key[name].size <= _LARGEST}
        for name in task.sheet.steps:
            if name in task.supplied and key[name].size <= _LARGEST:
                printed[name] = [round(entry, DECIMALS) for entry in key[name].ravel().tolist()]
        return printed

    def _strangers(self, name: str) -> list[float]:
        """The other printed numbers. Where they are many, those nearest on the page and the same quantity's."""
        sheet, order = self._task.sheet, list(self._printed)
        if sum(map(len, self._printed.values())) > _MOST_STRANGERS:
            place, quantity = order.index(name), sheet.place(name).quantity
            near = order[max(place - 1, 0) : place + 2]
            order = [*near, *(each for each in order if sheet.place(each).quantity == quantity), *order]
        return list(dict.fromkeys(entry for each in order for entry in self._printed[each]))[:_MOST_STRANGERS]

    def _beside(self, name: str) -> Iterator[list[float]]:
        """For each entry, the numbers that are printed beside, above and below it, and its own at the next steps."""
        sheet, printed = self._task.sheet, self._printed
        order, entries = list(printed), printed[name]
        place, (quantity, time) = order.index(name), sheet.place(name)
        before, after = printed[order[place - 1]][-1], printed[order[(place + 1) % len(order)]][0]
        line = [before, *entries, after]
        steps = [] if time is None else [sheet.naming.step(quantity, time + shift) for shift in (-1, 1)]
        width = sheet.shape(name)[-1] if len(sheet.shape(name)) == 2 else len(entries)
        for at in range(len(entries)):
            column = [entries[other] for other in (at - width, at + width) if 0 <= other < len(entries)]
            yield [line[at], line[at + 2], *column, *(printed[each][at] for each in steps if each in printed)]

    def _wrong_numbers(self, name: str) -> list[tuple[int, float]]:
        """Each entry, with each number that it could be taken for."""
        if name not in self._found and name in self._printed:
            strangers = self._strangers(name)
            self._found[name] = [
                (entry, wrong)
                for entry, right in enumerate(self._printed[name])
                for wrong in (*_slips_of_the_pen(right), *strangers)
            ]
        return self._found.get(name, [])

    def find(self, student_work: StudentWork, part: str, fewest: int) -> FoundMiscopy | None:
        """The miscopy that explains this part and the most others, if they are at least `fewest` in all."""
        asked = self._task.asked[part]
        spoiled = {*student_work.spoiled}
        names = [n for n in asked.givens if sum(each.step.id in spoiled for each in self._task.readers[n]) >= fewest]
        shown = {
            each: self._shown_by(student_work, each)
            for each in self._fitting(student_work, asked, names)[:_MOST_FITTING]
        }
        if (most := max(map(len, shown.values()), default=0)) < fewest:
            return None
        best, *rivals = [miscopy for miscopy, parts in shown.items() if len(parts) == most]
        return FoundMiscopy({best.name: best.applied(self._key[best.name])}, shown[best], self._mark(best, rivals))

    def _fitting(self, student_work: StudentWork, asked: AskedStep, names: list[str]) -> list[Miscopy]:
        """Those that lead to this answer. All are tried in one batch."""
        size = sum(term.formula.entries for step in asked.route for term in step.terms)
        tried = {name: found for name in names if (found := self._wrong_numbers(name))}
        while size * (count := sum(map(len, tried.values()))) > _BUDGET:
            del tried[max(tried, key=lambda name: len(tried[name]))]
        if not count:
            return []
        student_work.budget -= 4 * len(asked.route)
        batch = {name: student_work.own[name][..., None] for step in asked.route for name in step.inputs}
        start, owners = 0, []
        for name, found in tried.items():
            entries, wrong = zip(*found, strict=True)
            batch[name] = batch[name].repeat(count, axis=-1)
            batch[name].reshape(-1, count)[entries, np.arange(start, start + len(found))] = wrong
            owners += [(name, start)] * len(found)
            start += len(found)
        gaps = BATCHES.largest(follow(asked.route, batch, BATCHES) - student_work.answers[asked.step.id][..., None])
        fitting = (
            (*owners[place], place) for place in np.flatnonzero(gaps <= student_work.window(asked.step.id)).tolist()
        )
        found_ones = ((name, *tried[name][place - first]) for name, first, place in fitting)
        return list({Miscopy(name, entry, self._printed[name][entry], wrong): 0 for name, entry, wrong in found_ones})

    def _is_near(self, miscopy: Miscopy) -> bool:
        """A slip of the pen, or of the eye to the next number. Any other needs two answers that show it.

        So does any in a table of results, whose long numbers have too many near misses.
        """
        if miscopy.name in self._task.supplied:
            return miscopy.wrong == -miscopy.right
        beside = list(self._beside(miscopy.name))[miscopy.entry]
        return miscopy.wrong in (*_slips_of_the_pen(miscopy.right), *beside)

    def _shown_by(self, student_work: StudentWork, miscopy: Miscopy) -> list[str]:
        """The wrong parts that it explains; none if the answers that read the number go against it."""
        values = student_work.own | {miscopy.name: miscopy.applied(self._key[miscopy.name])}
        shown, entries, unexplained = [], 0, 0
        for asked in self._task.readers[miscopy.name]:
            if (name := asked.step.id) in student_work.answers:
                expected = follow(asked.route, values)
                if name not in student_work.spoiled:
                    if not student_work.is_near(name, expected):
                        return []
                elif student_work.follows(name, expected):
                    shown.append(name)
                    off = (
                        abs(student_work.answers[name] - student_work.expected[name])
                        > student_work.tolerances[name].width
                    )
                    entries += int(np.sum(off))
                else:
                    unexplained += 1
        witnessed = entries >= WITNESSES * max(1, unexplained)
        return shown if witnessed or (not unexplained and self._is_near(miscopy)) else []

    def _mark(self, miscopy: Miscopy, rivals: Sequence[Miscopy]) -> Mark:
        def plain(name: str) -> str:
            quantity, time = self._task.sheet.place(name)
            return self._task.notation.plain(quantity, "" if time is None else str(time))

        right, wrong = (with_minus(f"{number:g}") for number in (miscopy.right, miscopy.wrong))
        feedback = MISCOPIED.feedback.format(one=f"{right} ({plain(miscopy.name)})", other=wrong)
        if rivals:
            feedback = MISCOPIED_ONE_OF.format(names=", ".join({plain(each.name): 0 for each in (miscopy, *rivals)}))
        return Mark.mistaken(replace(MISCOPIED, feedback=feedback))
