"""Marking a worksheet: against the key, then against the student's own earlier answers, then for known mistakes."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from problems.engine.arithmetic import Arithmetic, Value
from problems.engine.worksheet import Step, run
from problems.marking.mistakes import CARRIED, MISTAKES, TOO_FEW_DECIMALS
from problems.marking.paper import BY_HAND, Detour, Paper, Question, follow
from problems.marking.rounding import honest_errors
from problems.marking.tolerance import DECIMALS, Allowance, narrowed, within
from problems.marks import CORRECT, WRONG, Mark
from problems.parts import Mistake
from problems.text import Text

_SAME_SLIP = Text(
    "This follows from the same error as a part marked wrong, in a value that is not asked. It is charged once.",
    "本小题与判错的那一小题源于同一个中间量的错误，只扣一次分。",
)
_WITNESSES = 2
"""So many answers that agree on a value show that the student had it."""
_FAINT = 5
"""A value within this many tolerances of 0 is next to nothing."""
_ABSURD = 10
"""A value this many times both 1 and the key would saturate the next step, whose answer then takes no work."""


@dataclass(frozen=True)
class Marker:
    paper: Paper
    arithmetic: Arithmetic
    key: Mapping[str, Value]
    allowances: Mapping[str, Allowance]
    carried_credit: float

    def mark(self, answers: Mapping[str, Value]) -> dict[str, Mark]:
        own = dict(self.key)
        # A typed 1e300 may overflow in the steps after it; those then match nothing.
        with np.errstate(all="ignore"):
            marks = self._mark_in_order(answers, own)
            if any(all(marks.get(name) is WRONG for name in names) for names in self.paper.foundations):
                # They were invented, and what follows from them shows no work on this problem.
                return {name: WRONG if mark.status == "carried" else mark for name, mark in marks.items()}
            wrong = [name for name, mark in marks.items() if mark.status == "wrong"]
            if len(wrong) == 1 and marks[wrong[0]].mistake:
                question = self.paper.questions[wrong[0]]
                if self._judge_step(question, own, question.lone_detours) != marks[wrong[0]]:
                    marks[wrong[0]] = WRONG
            return marks | self._charged_once(wrong, marks, own)

    def _mark_in_order(self, answers: Mapping[str, Value], own: dict[str, Value]) -> dict[str, Mark]:
        """Leaves the student's own values in `own`."""
        # Answers wrong with no named mistake. Such a step holds itself; a blank one passes on those of its inputs.
        slips: dict[str, set[str]] = {}
        absurd: set[str] = set()
        marks = {}
        for name, question in self.paper.questions.items():
            inherited = {slip for source in question.sources for slip in slips.get(source, ())}
            if name not in answers:
                own[name], slips[name] = follow(question.route, own, self.arithmetic), inherited
                continue
            answer = own[name] = answers[name]
            if self._accepts(name, answer):
                marks[name] = CORRECT
            elif len(inherited) > 1 or inherited & absurd:
                marks[name] = WRONG
            else:
                marks[name] = self._judge_step(question, own, question.detours)
            if marks[name] is WRONG or marks[name].mistake == TOO_FEW_DECIMALS.id:
                slips[name] = {name}
                if self.arithmetic.largest(answer) > _ABSURD * max(1, self.arithmetic.largest(self.key[name])):
                    absurd.add(name)
        return marks

    def _charged_once(
        self, wrong: Sequence[str], marks: Mapping[str, Mark], own: Mapping[str, Value]
    ) -> dict[str, Mark]:
        """New marks for the wrong parts, if one wrong value of one unasked step explains them all."""
        if len(wrong) < 2 or self.paper.sheet.length > BY_HAND or not self.paper.unasked:
            return {}
        # The others were refused only for having two wrong inputs, which one slip can cause through peepholes.
        spoiled = [name for name in wrong if self._judge_step(self.paper.questions[name], own, ()).status == "wrong"]
        if not spoiled:
            return {}
        [(mistake, count)] = Counter(marks[name].mistake for name in spoiled).most_common(1)
        charged = Mark.mistaken(MISTAKES[mistake]) if mistake and count > len(spoiled) / 2 else WRONG
        if charged.mistake == "one-step-only":  # It looks like a delta of 0, but is made afresh in each sum.
            return {}
        for step, readers in self.paper.unasked.items():
            answered = {question.step.id: question for question in readers if question.step.id in marks}
            if len(answered) >= _WITNESSES and answered.keys() >= {*spoiled} and self._agree_on(step, answered, own):
                spared = Mark("carried", self.carried_credit, feedback=_SAME_SLIP)
                return dict.fromkeys(wrong, spared) | {spoiled[0]: charged}
        return {}

    def _agree_on(self, step: Step, readers: Mapping[str, Question], own: Mapping[str, Value]) -> bool:
        """Whether their answers follow from some value of `step`, and are not all 0. They are linear in it."""
        like = self.key[step.id]
        routes = [tuple(each for each in question.route if each is not step) for question in readers.values()]

        def given(entries: Value) -> Value:
            values = {**own, step.id: self.arithmetic.convert(entries.tolist())}
            return np.hstack([np.ravel(follow(route, values, self.arithmetic)) for route in routes])

        typed = np.hstack([np.ravel(own[name]) for name in readers])
        tolerances = np.hstack([np.full(np.size(own[name]), self.allowances[name].tolerance) for name in readers])
        without = given(np.zeros(np.size(like)))
        slopes = np.array([(given(unit) - without) / tolerances for unit in np.eye(np.size(like))]).T
        share = (typed - without) / tolerances
        if not (np.isfinite(slopes).all() and np.isfinite(share).all() and abs(typed / tolerances).max() > _FAINT):
            return False
        return bool(abs(slopes @ np.linalg.lstsq(slopes, share)[0] - share).max() <= 1)

    def _accepts(self, name: str, answer: Value) -> bool:
        largest, tolerance = self.arithmetic.largest, self.allowances[name].tolerance
        gap = largest(answer - self.key[name])
        if within(gap, narrowed(tolerance, largest(self.key[name]))):
            return True
        if not (within(gap, tolerance) and largest(answer)):
            return False
        # Honest work can be further from a tiny key than half its size: in its last place, or where terms cancel.
        return within(largest(answer - np.round(self.key[name], DECIMALS)), 0) or gap <= self._honest_errors[name]

    @cached_property
    def _honest_errors(self) -> dict[str, float]:
        return honest_errors(self.paper, self.key, self.arithmetic)

    def _shows_work(self, question: Question, answer: Value, expected: Value, own: Mapping[str, Value]) -> bool:
        """Next to nothing follows from next to nothing, so a value near 0 must then be right for its size."""
        largest, name = self.arithmetic.largest, question.step.id
        sizes = {name: largest(self.key[name]), **{source: largest(own[source]) for source in question.sources}}
        if all(size > _FAINT * self.allowances[each].tolerance for each, size in sizes.items()):
            return True
        return bool(largest(answer) and largest(answer - expected) <= largest(expected) / 2)

    def _judge_step(self, question: Question, own: Mapping[str, Value], detours: Iterable[Detour]) -> Mark:
        largest, key, answer = self.arithmetic.largest, self.key[question.step.id], own[question.step.id]
        tolerance, window, drift = self.allowances[question.step.id]
        worked = run(question.route, own, self.arithmetic)
        expected = worked[question.step.id]
        tolerance += drift * largest(expected - key)
        if within(largest(answer - expected), tolerance) and self._shows_work(question, answer, expected, own):
            return Mark("carried", self.carried_credit, feedback=CARRIED)
        matches: set[Mistake] = set()
        for detour in detours:
            mistaken = follow(detour.departure, worked, self.arithmetic)
            near = within(largest(answer - mistaken), window + drift * largest(answer - key))
            if near and largest(mistaken - expected) > tolerance:
                matches.add(detour.mistake)
        if not matches and largest(answer) and within(largest(answer - np.round(expected, 2)), 0):
            matches.add(TOO_FEW_DECIMALS)
        return Mark.mistaken(matches.pop()) if len(matches) == 1 else WRONG
