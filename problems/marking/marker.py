"""Marking a worksheet: against the key, then against the student's own earlier answers, then for mistakes."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.random import default_rng

from problems.marking.diagnosis import Diagnosis
from problems.marking.miscopies import Miscopies
from problems.marking.mistakes import CARRIED, TOO_FEW_DECIMALS
from problems.marking.student_work import WITNESSES, StudentWork, largest
from problems.marking.task import Task
from problems.marking.tolerance import Tolerance, honest_errors, narrowed, within
from problems.marking.unasked_slips import share_one_slip
from problems.marks import CORRECT, WRONG, Mark
from problems.text import Text
from problems.worksheet.arithmetic import Value
from problems.worksheet.rounding import DECIMALS

_SAME_SLIP = Text(
    "This follows from the same error as a part marked wrong, in a value that is not asked. It is charged once.",
    "本小题与判错的那一小题源于同一个中间量的错误，只扣一次分。",
)
_REPEATED = Text("This repeats the mistake above, which is charged once.", "这里重复了上面的错误，只扣一次分。")
_SATURATING_RATIO = 10
"""A value this many times both 1 and the key would saturate the next step, whose answer then takes no work."""
_SEARCHED_FOR_MISCOPIES = 2
"""The first so many wrong parts. One of them may be a slip of its own."""


def carried(credit: float = 1) -> Mark:
    """The mark of a step that is done rightly from the student's own earlier answers."""
    return Mark("carried", credit, feedback=CARRIED)


def may_carry(unexplained: int) -> bool:
    """With so many inputs that are wrong with no named mistake. From two on, invented answers would earn marks."""
    return unexplained < 2


@dataclass(frozen=True)
class Marker:
    """For one variant. `key` holds every given value and every step."""

    task: Task
    key: Mapping[str, Value]
    find_tolerances: Callable[[], Mapping[str, Tolerance]]
    carried_credit: float = 1
    least_width: Callable[[str, float], float] | None = None
    """What a part of some size is allowed at least. Most right answers are so near that no more need be found."""

    @cached_property
    def tolerances(self) -> Mapping[str, Tolerance]:
        return self.find_tolerances()

    def mark(self, answers: Mapping[str, Value]) -> dict[str, Mark]:
        marks = dict.fromkeys(answers, CORRECT)
        # A typed 1e300 may overflow in the steps after it; those then match nothing.
        with np.errstate(all="ignore"):
            off_key = [name for name in self.task.asked if name in answers and not self.accepts(name, answers[name])]
            if off_key:
                marks |= self._marks_off_key(StudentWork(self.task, self.key, self.tolerances, answers, off_key))
        return marks

    def accepts(self, name: str, answer: Value) -> bool:
        key = self.key[name]
        gap, size = largest(answer - key), largest(key)
        if self.least_width and gap <= size / 2 and gap <= self.least_width(name, size):
            return True
        width, _, _, in_decimals = self.tolerances[name]
        if not within(gap, width):
            return False
        if within(gap, narrowed(width, size)):
            return True
        # Honest work can be further from a tiny key than half its size: in its last place, or where terms cancel.
        in_last_place = in_decimals and within(largest(answer - np.round(key, DECIMALS)), 0)
        return bool(largest(answer)) and (in_last_place or gap <= self._honest_errors[name])

    @cached_property
    def _honest_errors(self) -> dict[str, float]:
        return honest_errors(self.task, self.key)

    @cached_property
    def _miscopies(self) -> Miscopies:
        return Miscopies(self.task, self.key)

    @cached_property
    def nearby(self) -> Mapping[str, Value]:
        """A run on slightly other numbers. Where a given number picks an entry, the key itself must serve."""
        rng, sheet = default_rng(0), self.task.sheet
        found = sheet.run(
            {name: self.key[name] * rng.uniform(1.01, 1.1, sheet.shape(name))[()] for name in sheet.given}
        )
        return found if all(np.isfinite(found[name]).all() for name in self.task.asked) else self.key

    def _marks_off_key(self, student_work: StudentWork) -> dict[str, Mark]:
        diagnosis = Diagnosis(student_work, lambda: self.nearby)
        verdicts = {name: diagnosis.of(name) for name in student_work.spoiled[:_SEARCHED_FOR_MISCOPIES]}
        miscopied = self._miscopied(student_work, verdicts)
        marks = self._in_order(student_work, diagnosis, {} if miscopied else verdicts, miscopied)
        if spared := self._charged_once(student_work, marks):
            return marks | spared
        if len(self.task.starts) > 1 and all(marks.get(name) is WRONG for name in self.task.starts):
            # They were invented, and what follows from them shows no work on this problem.
            return {name: WRONG if mark.status == "carried" else mark for name, mark in marks.items()}
        return marks

    def _miscopied(self, student_work: StudentWork, verdicts: Mapping[str, Mark]) -> dict[str, Mark]:
        """The first part that a miscopied number spoils, with its mark. The work then goes on from that number."""
        for name, named in verdicts.items() if self.task.search != "nowhere" else ():
            curated = any(each.mistake.id == named.mistake for each in self.task.asked[name].curated)
            # One other part may be a slip of its own. A name gives way only to an account of more of the sheet.
            others = len(student_work.spoiled) - (not curated)
            fewest = max(WITNESSES, others) if named.mistake or student_work.spoiled[1:] else 1
            found = self._miscopies.find(student_work, name, fewest)
            if found and (
                found.parts == student_work.spoiled or not share_one_slip(student_work, student_work.spoiled)
            ):
                student_work.rework(found.values)
                keeps_name = curated and all(each == named for each in verdicts.values())
                return {found.parts[0]: named if keeps_name else found.mark}
        return {}

    def _in_order(
        self,
        student_work: StudentWork,
        diagnosis: Diagnosis,
        verdicts: Mapping[str, Mark],
        miscopied: Mapping[str, Mark],
    ) -> dict[str, Mark]:
        # Answers wrong with no named mistake. Such a step holds itself; a blank one passes on those of its inputs.
        slips: dict[str, set[str]] = {}
        absurd: set[str] = set()
        marks: dict[str, Mark] = {}
        for name, asked in self.task.asked.items():
            inherited = {slip for source in asked.sources for slip in slips.get(source, ())} if slips else set()
            if name not in student_work.answers:
                slips[name] = inherited
            if name not in student_work.off_key:
                continue
            if name in miscopied:
                mark = miscopied[name]
            elif not may_carry(len(inherited)) or inherited & absurd:
                mark = WRONG
            elif name in student_work.spoiled:
                mark = verdicts.get(name) or diagnosis.of(name)
            else:
                mark = carried(self.carried_credit)
            if mark is WRONG or mark.mistake == TOO_FEW_DECIMALS.id:
                slips[name] = {name}
                if largest(student_work.answers[name]) > _SATURATING_RATIO * max(1, largest(self.key[name])):
                    absurd.add(name)
            elif mark.mistake and marks.get(self.task.repeats.get(name, ""), WRONG).mistake == mark.mistake:
                mark = Mark("carried", self.carried_credit, feedback=_REPEATED)
            marks[name] = mark
        return marks

    def _charged_once(self, student_work: StudentWork, marks: Mapping[str, Mark]) -> dict[str, Mark]:
        """New marks for the wrong parts, if they all come of one slip in a value that is not asked."""
        wrong = [name for name, mark in marks.items() if mark.status == "wrong"]
        # The others were refused only for having two wrong inputs, which one slip can cause.
        spoiled = [name for name in wrong if name in student_work.spoiled]
        if len(wrong) < 2 or not spoiled:
            return {}
        [(mistake, count)] = Counter(marks[name].mistake for name in spoiled).most_common(1)
        named = [marks[name] for name in spoiled if marks[name].mistake == mistake and count > len(spoiled) / 2]
        # A gradient that is not summed looks like a delta of 0, but that mistake is made afresh in each sum.
        if (named and mistake == "one-step-only") or not share_one_slip(student_work, spoiled):
            return {}
        spared = Mark("carried", self.carried_credit, feedback=_SAME_SLIP)
        return dict.fromkeys(wrong, spared) | {spoiled[0]: named[0] if named else WRONG}
