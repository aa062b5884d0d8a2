"""The search for a few bugs that together give a function's outputs on every probe."""

import heapq
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain, count
from typing import NamedTuple

from problems.kinds.code.array_bugs import array_bugs
from problems.kinds.code.equation_bugs import equation_bugs
from problems.kinds.code.evidence import Evidence, ProbeResult
from problems.kinds.code.interfaces import FunctionLayout
from problems.kinds.code.loop_bugs import loop_bugs
from problems.kinds.code.options import Role
from problems.kinds.code.probes import MAIN, ONE_STEP, Probes, forward_of
from problems.kinds.code.simulation import Bug, Program
from problems.kinds.code.unit import Memo

MOST_BUGS = 3
BUDGET = 48_000
"""For all of an answer's functions, in steps of a worksheet run. It is no time limit, so a mark never varies."""
_OVERHEAD = 8
"""Of each run, in such steps."""

Bugs = tuple[Bug, ...]


@lru_cache(maxsize=128)
def _of_code(layout: FunctionLayout, role: Role) -> list[Bug]:
    function, forward = layout.functions[role], layout.functions[forward_of(role)]
    values = Probes([layout], role, "")[MAIN].values
    values = Program(layout.unit)(layout.unit, function, values) | values
    return [*loop_bugs(layout, function), *array_bugs(layout, function, forward, values)]


class _Guess(NamedTuple):
    """Better guesses sort first."""

    trials_left: int
    wrong_count: int
    distance: float
    turn: int
    bugs: Bugs
    wrong: frozenset[str] = frozenset()
    trial: ProbeResult | None = None
    """The first that it does not fit."""


class BugSearch:
    def __init__(self) -> None:
        self._left, self._turns = BUDGET, count()
        self._memo: Memo = {}

    def _guess(self, evidence: Evidence, trials: Sequence[ProbeResult], bugs: Bugs) -> _Guess | None:
        unit = evidence.layout.unit
        program = Program(unit, bugs, self._memo)
        cost = _OVERHEAD + len(unit.forward_steps) + len(unit.backward_steps) * evidence.function.is_backward
        for place, trial in enumerate(trials):
            self._left -= cost * trial.probe.length
            try:
                wrong, distance = trial.fit(trial.of(program))
            except (KeyError, ValueError, IndexError):  # Code with these bugs would not have run.
                return None
            if wrong:
                return _Guess(len(trials) - place, len(wrong), distance, next(self._turns), bugs, wrong, trial)
        return _Guess(0, 0, 0, next(self._turns), bugs)

    def _candidates(self, evidence: Evidence, guess: _Guess, trial: ProbeResult) -> Iterator[Bug]:
        """In one step, a changed equation moves all that follows it, so none is tried that moves a right result."""
        layout, function = evidence.layout, evidence.function
        right = {name for name, value in trial.found.items() if name not in guess.wrong and value.any()}
        right = right if trial.probe.length == 1 else set()
        in_equations = equation_bugs(layout.unit, backward=function.is_backward)
        possible = (bug for bug in in_equations if right.isdisjoint(bug.reach or ()))
        return (bug for bug in chain(_of_code(layout, function.role), possible) if bug not in guess.bugs)

    def fits(self, evidence: Evidence, bugs: Bugs) -> bool:
        guess = self._guess(evidence, evidence.with_numbers(), bugs)
        return bool(guess and not guess.trial)

    def explain(self, evidence: Evidence, inherited: Bugs = ()) -> Bugs | None:
        """The function's own bugs, which it has besides those of the functions that it rests on, or in their place."""
        # The cheapest trial comes first, since most guesses fail on it.
        trials = sorted(evidence.with_numbers(), key=lambda trial: trial.probe.name != ONE_STEP)
        starts = (self._guess(evidence, trials, each) for each in dict.fromkeys((inherited, ())))
        waiting = sorted(filter(None, starts))
        tried = set()
        # What helped one guess is tried first on the next, since bugs in one function are mostly independent.
        helpful: dict[Bug, _Guess] = {}
        while waiting and self._left > 0:
            guess = heapq.heappop(waiting)
            candidates = [*self._candidates(evidence, guess, guess.trial)] if guess.trial else []
            promising = sorted(filter(helpful.__contains__, candidates), key=helpful.__getitem__)
            for bug in (*promising, *candidates):
                bugs = (*guess.bugs, bug)
                if self._left <= 0:
                    break
                if frozenset(bugs) in tried:
                    continue
                tried.add(frozenset(bugs))
                better = self._guess(evidence, trials, bugs)
                if better and not better.trial:
                    return tuple(each for each in self._fewest(evidence, bugs) if each not in inherited)
                if better and better[:3] < guess[:3] and sum(each not in inherited for each in bugs) < MOST_BUGS:
                    heapq.heappush(waiting, better)
                    if helpful.setdefault(bug, better) is not better and better[:2] < guess[:2]:
                        heapq.heappush(waiting, guess)
                        break
        return None

    def _fewest(self, evidence: Evidence, bugs: Bugs) -> Bugs:
        for bug in bugs[:-1]:
            if self.fits(evidence, fewer := tuple(each for each in bugs if each is not bug)):
                bugs = fewer
        return bugs

    def lookalike(self, evidence: Evidence, bug: Bug) -> Bug | None:
        """Another well-known mistake that gives the very same numbers, so that no probe could tell them apart."""
        known = (
            each for each in equation_bugs(evidence.layout.unit, backward=False) if not each.variations[0].subjects
        )
        others = (each for each in known if each.mistake.id != bug.mistake.id)
        return next((each for each in others if self.fits(evidence, (each,))), None)
