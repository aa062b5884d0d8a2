"""Which networks of a batch show each known mistake. The last axis of every array runs over the candidates."""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, reduce
from typing import NamedTuple

import numpy as np

from problems.engine.arithmetic import Arithmetic, Value
from problems.marking.paper import Paper, Question, Route, follow
from problems.marking.tolerance import Allowance
from problems.marking.variations import Variation
from problems.parts import Mistake

Batch = dict[str, Value]
Witness = Callable[[Variation, Question], Hashable | None]
"""Groups the places where a mistake can show; it must show at one place in each group. `None` is no group."""

_VISIBLE = 3
"""A mistake moves its part by this many tolerances."""
_APART = 2
"""It lies this many windows from any other mistake, so that no answer is within both."""
_VISIBLE_ONCE = 2
"""Made at one step alone, it moves its part by this many: rounding can take back only one."""
_NOISE = 1e-9
_TELLING_ENTRIES = 2
"""Two vectors that differ in their first entries differ; the rest need not be compared."""
_OFTEN = 0.08
"""A group that fails this share of candidates is checked first, so that the rest is done on few."""


class Trial(NamedTuple):
    """Candidates that have been run."""

    values: Batch
    allowances: Mapping[str, Allowance]
    arithmetic: Arithmetic


@dataclass(frozen=True, eq=False)
class _Way:
    """One wrong way to an asked value."""

    name: str
    mistake: Mistake
    route: Route
    probed: Value


class _Group(NamedTuple):
    ways: Sequence[_Way]
    margin: int


class _Rivalry(NamedTuple):
    """The ways to one value. The first so many are witnesses; the rest are only there to be told apart from."""

    ways: list[_Way]
    rivals: Value
    """For each witness, which of the ways belong to other mistakes."""

    @classmethod
    def of(cls, witnesses: list[_Way], others: list[_Way]) -> "_Rivalry":
        ways = witnesses + others
        rivals = [
            [way.mistake != own.mistake and abs(way.probed - own.probed).max() > _NOISE for way in ways]
            for own in witnesses
        ]
        return cls(ways, np.array(rivals))


def _visible(groups: Iterable[_Group], trial: Trial) -> list[Value]:
    values, allowances, arithmetic = trial

    @cache
    def moved(way: _Way) -> Value:
        return arithmetic.largest(follow(way.route, values, arithmetic) - values[way.name])

    return [
        reduce(np.logical_or, (moved(way) >= margin * allowances[way.name].tolerance for way in ways))
        for ways, margin in groups
    ]


def _recognisable(rivalry: _Rivalry, trial: Trial) -> Iterable[tuple[_Way, Value]]:
    """Whether each witness stands apart from the key and from every other mistake."""
    values, allowances, arithmetic = trial
    name, count = rivalry.ways[0].name, len(rivalry.rivals)
    right = values[name].reshape(math.prod(values[name].shape[:-1]), values[name].shape[-1])
    wrong = np.array([follow(way.route, values, arithmetic) for way in rivalry.ways])
    wrong = wrong.reshape(len(wrong), *right.shape)
    moved = (abs(wrong[:count] - right) >= _VISIBLE * allowances[name].tolerance).any(axis=1)
    wrong = wrong[:, :_TELLING_ENTRIES]
    close = (abs(wrong[:count, None] - wrong) < _APART * allowances[name].window).all(axis=2)
    return zip(rivalry.ways[:count], moved & ~(close & rivalry.rivals[:, :, None]).any(axis=1), strict=True)


class Checks:
    """A mistake applies if it changes a value of `probe`, networks with no coincidences; `reset-side` may not.

    In a long backward pass, asking every mistake to show at each gate of each step would leave no candidate. So the
    one-step mistakes are checked, the plainest first, as far as leaves the share `spared` of `sample`.
    """

    def __init__(self, paper: Paper, witness: Witness, probe: Trial, sample: Trial, spared: float) -> None:
        throughout: dict[Hashable, dict[_Way, None]] = defaultdict(dict)
        once: dict[Hashable, dict[_Way, None]] = defaultdict(dict)
        self._rivalries = []
        for name, question in paper.questions.items():
            witnesses: list[_Way] = []
            others: list[_Way] = []
            for mistake, _, variations, route in question.detours:
                way = _Way(name, mistake, route, follow(route, probe.values, probe.arithmetic))
                if abs(way.probed - probe.values[name]).max() > _NOISE:
                    keys = [(each.once, key) for each in variations if (key := witness(each, question)) is not None]
                    for time, key in keys:
                        (once if time else throughout)[key][way] = None
                    (others if all(time for time, _ in keys) else witnesses).append(way)
            if witnesses:
                self._rivalries.append(_Rivalry.of(witnesses, others))
        self._named = [_Group([*ways], _VISIBLE) for ways in throughout.values()]
        implied = {tuple(group.ways) for group in self._named}
        wanted = dict.fromkeys(tuple(ways) for ways in once.values() if tuple(ways) not in implied)
        self._first: list[_Group] = []
        self._last: list[_Group] = []
        self._plan([_Group(ways, _VISIBLE_ONCE) for ways in wanted], sample, spared)

    def _plan(self, wanted: list[_Group], sample: Trial, spared: float) -> None:
        shown = _visible(self._named, sample)
        self._first += [group for group, row in zip(self._named, shown, strict=True) if 1 - row.mean() > _OFTEN]
        left = np.all(shown, axis=0)
        fewest = max(1, left.sum() * spared)
        for group, row in sorted(zip(wanted, _visible(wanted, sample), strict=True), key=lambda each: -each[1].sum()):
            if (left & row).sum() >= fewest:
                left &= row
                (self._first if 1 - row.mean() > _OFTEN else self._last).append(group)

    def quick(self, trial: Trial) -> list[Value]:
        """The few checks that refuse most candidates, a row each."""
        return _visible(self._first, trial)

    def thorough(self, trial: Trial) -> list[Value]:
        clear = {way: row for rivalry in self._rivalries for way, row in _recognisable(rivalry, trial)}
        named = [reduce(np.logical_or, (clear[way] for way in group.ways)) for group in self._named]
        return named + _visible(self._last, trial)
