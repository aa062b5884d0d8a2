"""Bugs in the loop over time."""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, islice

import numpy as np

from problems.kinds.code import words
from problems.kinds.code.array_bugs import Change, each_of, groups, habit, renaming
from problems.kinds.code.arrays import Data
from problems.kinds.code.interfaces import Function, FunctionLayout, last
from problems.kinds.code.simulation import Bug, Times
from problems.kinds.code.unit import Unit, Values, upstream
from problems.marking.mechanical_words import AVERAGED, EXCHANGED, NO_CARRY, OTHER_QUANTITY, WRONG_TIME_STEP
from problems.marking.mistakes import MISTAKES
from problems.worksheet.arithmetic import Value

_INDEXES: dict[str, Times] = {
    "0": lambda length: [0] * length,
    "T − 1": lambda length: [length - 1] * length,
    "t − 1": lambda length: range(-1, length - 1),
    "t + 1": lambda length: [*range(1, length), length - 1],
    "T − 1 − t": lambda length: range(length)[::-1],
}
"""What may stand where t belongs. Steps count from 0, as in code."""
_ALL, _FIRST = slice(None), slice(1)
_CARRIES = {"h": MISTAKES["no-hidden-carry"], "c": MISTAKES["no-cell-carry"]}


def _indexed(times: Times) -> Callable[[Value], Value]:
    return lambda array: array[list(times(len(array)))]


def _sequences(arrays: Sequence[object]) -> list[Data]:
    return [each for each in arrays if isinstance(each, Data) and "T" in each.axes]


def _subsets(states: Sequence[str]) -> list[tuple[str, ...]]:
    return list(dict.fromkeys([*((each,) for each in states), *combinations(states, 2), tuple(states)]))


def _in_any_loop(function: Function) -> Iterator[Bug]:
    back, step = ("_back", -1) if function.is_backward else ("", 1)
    yield habit(words.LOOP_DIRECTION, **{f"visits{back}": lambda length: range(length)[::-step]})
    yield habit(words.filled(words.LOOP_RANGE, time=0), **{f"visits{back}": lambda n: range(1, n)[::step]})
    yield habit(words.filled(words.LOOP_RANGE, time="T − 1"), **{f"visits{back}": lambda n: range(n - 1)[::step]})
    for time, times in _INDEXES.items():
        for array in _sequences(function.inputs):
            mistake = words.filled(WRONG_TIME_STEP, words.AT_ANOTHER_STEP, name=array.name, time=time)
            yield habit(mistake, **{f"reads{back}": each_of([array.quantity], _indexed(times))})
        for name, quantities in groups(_sequences(function.outputs)):
            mistake = words.filled(WRONG_TIME_STEP, words.STORED_AT, name=name, time=time)
            yield habit(mistake, **{f"returns{back}": each_of(quantities, _indexed(times))})
    for name, quantities in groups(_sequences(function.outputs)):
        for time, place in (("0", 0), ("T − 1", -1)):
            mistake = words.filled(words.LOOP_RANGE, words.ONE_STEP_STORED, name=name, time=time)
            yield habit(mistake, **{f"returns{back}": each_of(quantities, _only_at(place))})


def _only_at(place: int) -> Callable[[Value], Value]:
    def only(array: Value) -> Value:
        found = np.zeros_like(array)
        found[place] = array[place]
        return found

    return only


def _stored_early(states: Sequence[str]) -> Change:
    return lambda found, given: found | {s: np.concatenate([given[s][None], found[s][:-1]]) for s in states}


def _initial_returned(states: Sequence[str]) -> Change:
    return lambda found, given: found | {last(state): given[state] for state in states}


def _forward(unit: Unit, function: Function) -> Iterator[Bug]:
    for states in _subsets(unit.states):
        name = words.listing(states)
        mistake = words.filled(MISTAKES["stale-state"], words.NOT_PASSED_ON, name=name)
        yield habit(mistake, stale=frozenset(states))
        yield habit(mistake, stale=frozenset(states), returns=_initial_returned(states))
        mistake = words.filled(MISTAKES["stale-state"], words.ZEROS_PASSED_ON, name=name)
        yield habit(mistake, stale=frozenset(states), reads=each_of(states, np.zeros_like))
        mistake = words.filled(WRONG_TIME_STEP, words.STORED_AT, name=name, time="t − 1")
        yield habit(mistake, returns=_stored_early(states))
        mistake = words.filled(MISTAKES["stale-state"], words.INITIAL_RETURNED, name=name)
        yield habit(mistake, returns=_initial_returned(states))
    first, *others = unit.states
    for state in others:
        if unit.shape(state) == unit.shape(first):
            exchanged, swap = words.filled(EXCHANGED, one=first, other=state), renaming({first: state, state: first})
            yield habit(exchanged, crossed=True)
            yield habit(exchanged, crossed=True, reads=swap)
            yield habit(words.filled(OTHER_QUANTITY, one=first, other=state), returns=renaming({first: state}))
        if not any(state in each.quantities for each in function.inputs):
            yield habit(
                words.filled(words.INITIAL_STATE, name=state, found=f"{first}0"), reads=renaming({state: first})
            )
            yield habit(words.filled(words.INITIAL_STATE, name=state, found=1), reads=each_of([state], np.ones_like))


def _overwriting(
    unit: Unit, names: Sequence[str], *, whose: slice, by: int | None, new_too: bool = False
) -> Callable[[list[Values]], None]:
    """The inputs in some caches become the values at the end of step `by`, or of their own step."""

    def overwrite(caches: list[Values]) -> None:
        for cache in caches[whose]:
            for name in names:
                [before] = unit.given[name]
                [after] = unit.ids.get(name, [before])
                cache[before] = (cache if by is None else caches[by])[after]
                cache[after] = cache[before] if new_too else cache[after]

    return overwrite


def _backward(layout: FunctionLayout, function: Function) -> Iterator[Bug]:
    unit, [given, *_] = layout.unit, _sequences(function.inputs)
    if unit.states[1:]:
        said = words.sentences([words.NOT_CARRIED.format(name=state) for state in unit.states])
        yield habit(words.filled(_CARRIES.get(unit.states[0], NO_CARRY), said), uncarried=frozenset(unit.states))
    for state in unit.states:
        mistake = words.filled(_CARRIES.get(state, NO_CARRY), words.NOT_CARRIED, name=state)
        yield habit(mistake, uncarried=frozenset([state]))
        yield habit(words.filled(words.CARRY_PILES_UP, name=state), piled_up=frozenset([state]))
    for name, quantities in groups(layout.gradients):
        yield habit(words.filled(MISTAKES["one-step-only"], words.ASSIGNED, name=name), assigned=frozenset(quantities))
        averaged = words.filled(AVERAGED, words.LOCATED, place=name, feedback=AVERAGED.feedback)
        yield habit(
            averaged,
            returns_back=lambda found, of, these=quantities: (
                found | {q: found[q] / len(of[given.quantity]) for q in these}
            ),
        )
    matrices = [each for each in layout.gradients if len(unit.shape(each.quantities[0])) == 2]
    for name, quantities in (*groups(layout.gradients), *islice(groups(matrices), 1)):
        yield habit(
            words.filled(words.INITIAL_STATE, words.STARTS_FROM_WEIGHTS, name=name),
            returns_back=lambda found, of, these=quantities: found | {q: found[q] + of[q[1:]] for q in these},
        )
    twice = each_of([given.quantity], lambda array: array + _only_at(-1)(array))
    yield habit(words.filled(words.UPSTREAM, name=given.name), reads_back=each_of([given.quantity], _only_at(-1)))
    yield habit(words.filled(words.UPSTREAM, words.COUNTED_TWICE, name=given.name), reads_back=twice)
    for time, times in _INDEXES.items():
        yield habit(words.filled(WRONG_TIME_STEP, words.AT_ANOTHER_STEP, name="cache", time=time), cache_at=times)
    first, *others = unit.states
    also = words.filled(words.UPSTREAM, words.ALSO_FEEDS, name=f"{given.name}[0]", state=f"{first}0")
    yield habit(also, returns_back=lambda found, of: found | {f"d{first}": found[f"d{first}"] + of[given.quantity][0]})
    for state in others:
        yield habit(words.filled(EXCHANGED, one=f"d{first}", other=f"d{state}"), crossed_back=True)
        mistake = words.filled(OTHER_QUANTITY, one=f"d{first}0", other=f"d{state}0")
        yield habit(mistake, returns_back=renaming({f"d{first}": f"d{state}"}))
        also = words.filled(words.UPSTREAM, words.ALSO_FEEDS, name=given.name, state=state)
        for kept in (_only_at(-1), np.copy):
            yield habit(also, reads_back=lambda of, s=state, kept=kept: of | {upstream(s): kept(of[given.quantity])})
    for names in (*_subsets(unit.states), unit.inputs):
        mistake = words.filled(words.OVERWRITTEN, name=words.listing(names))
        for whose, by, new_too in ((_ALL, -1, False), (_ALL, -1, True), (_FIRST, None, False)):
            yield habit(mistake, overwrites=_overwriting(unit, names, whose=whose, by=by, new_too=new_too))
        mistake = words.filled(WRONG_TIME_STEP, words.WRAPS_ROUND, name=words.listing(names))
        yield habit(mistake, overwrites=_overwriting(unit, names, whose=_FIRST, by=-1))
        mistake = words.filled(MISTAKES["wrong-step-state"], words.NEW_FOR_OLD, name=words.listing(names))
        yield habit(mistake, overwrites=_overwriting(unit, names, whose=_ALL, by=None))


def loop_bugs(layout: FunctionLayout, function: Function) -> Iterator[Bug]:
    if layout.unit.states and not function.role.startswith("step"):
        yield from _backward(layout, function) if function.is_backward else _forward(layout.unit, function)
        yield from _in_any_loop(function)
