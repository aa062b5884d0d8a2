"""What one function gave on each probe, beside what any program would give."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from problems.kinds.code import words
from problems.kinds.code.arrays import Array, spelled
from problems.kinds.code.interfaces import Function
from problems.kinds.code.options import Role
from problems.kinds.code.probes import MAIN, MARKED, Probe, Probes
from problems.kinds.code.reports import Fault, Outcome, Report
from problems.kinds.code.simulation import Program
from problems.kinds.code.unit import Values
from problems.parts import Mistake
from problems.text import Text
from problems.worksheet.arithmetic import Shape, Value

TOLERANCE = 1e-5
"""Of an array's largest entry, or of 1 if that is more. Work in float32 needs as much."""


class Fit(NamedTuple):
    wrong: frozenset[str]
    """Quantities, so each gate's block of an array counts apart."""
    distance: float


def _allowed(array: Value) -> float:
    return TOLERANCE * float(np.max(abs(array), initial=1, where=np.isfinite(array)))


def is_varied(array: Value) -> bool:
    """Whether its entries differ by much more than an answer may be off."""
    return bool(np.isfinite(array).all() and np.ptp(array) > 100 * TOLERANCE)


def agree(found: Value, wanted: Value, slack: float = 1) -> bool:
    return found.shape == wanted.shape and bool(abs(found - wanted).max() <= slack * _allowed(wanted))


def _has_form(found: Shape, wanted: Shape, function: Function) -> bool:
    if not function.any_form:
        return found == wanted
    found, wanted = (tuple(size for size in shape if size != 1) for shape in (found, wanted))
    return found == wanted or (len(found) == 3 and (found[0] * found[1], found[2]) == wanted)


def _told(fault: Fault, function: Function) -> Mistake:
    if fault.kind == "raised":
        lines = (words.AT_LINE.format(**vars(line)) for line in fault.lines)
        said = [words.RAISES.feedback.format(error=fault.found.rstrip(". \n")), *lines]
        return Mistake(words.RAISES.id, words.RAISES.name, Text(*("\n".join(each) for each in zip(*said, strict=True))))
    if fault.kind == "none":
        return words.filled(words.RETURNS_NONE, name=fault.name or words.THE_RESULT)
    found = words.SO_MANY.format(count=fault.found) if fault.found.isdecimal() else fault.found
    said_of = {"missing": words.MISSING, "type": words.NOT_NUMBERS, "needs": words.NEEDS}.get(fault.kind)
    return words.filled(words.WRONG_RETURN, said_of, name=fault.name, found=found, wanted=spelled(function.returns))


@dataclass(eq=False)
class ProbeResult:
    """One call."""

    probe: Probe
    function: Function
    outcome: Outcome

    def of(self, program: Program) -> Values:
        return program(self.probe.layout.unit, self.function, self.probe.values)

    @cached_property
    def right(self) -> Values:
        return self.of(Program(self.probe.layout.unit))

    @cached_property
    def fault(self) -> Mistake | None:
        """Why there are no numbers to compare."""
        if self.outcome.fault:
            return _told(self.outcome.fault, self.function)
        faults = []
        for array in self.function.outputs:
            if array.name not in self.outcome.values:
                return words.filled(words.WRONG_RETURN, words.MISSING, name=array.name)
            found, wanted = self.outcome.values[array.name].shape, array.pack(self.right).shape
            if not _has_form(found, wanted, self.function):
                faults.append(words.WRONG_SHAPE.feedback.format(name=array.name, found=found, wanted=wanted))
        return Mistake(words.WRONG_SHAPE.id, words.WRONG_SHAPE.name, words.sentences(faults[:4])) if faults else None

    @cached_property
    def arrays(self) -> dict[Array, Value]:
        found = self.outcome.values
        return {each: found[each.name].array().reshape(each.pack(self.right).shape) for each in self.function.outputs}

    @cached_property
    def found(self) -> Values:
        return {n: v for each, array in self.arrays.items() for n, v in each.unpack(array, self.right).items()}

    @cached_property
    def _flat(self) -> tuple[Value, Value, Value, Value]:
        """All the entries, what each may be off by, where each quantity starts, and where the sheet has a value."""
        sizes = [value.size for value in self.found.values()]
        allowed = [_allowed(array) for each, array in self.arrays.items() for _ in each.quantities]
        defined = np.isfinite(self._in_a_row(self.right))
        return self._in_a_row(self.found), np.repeat(allowed, sizes), np.cumsum([0, *sizes[:-1]]), defined

    def _in_a_row(self, values: Values) -> Value:
        return np.concatenate([values[name] for name in self.found], axis=None)

    def fit(self, values: Values) -> Fit:
        found, allowed, starts, defined = self._flat
        gaps = np.fmin(abs(self._in_a_row(values) - found) / allowed, 1e12) * defined
        worst = np.maximum.reduceat(gaps, starts).tolist()
        wrong = frozenset(name for name, gap in zip(self.found, worst, strict=True) if gap > 1)
        return Fit(wrong, float(np.add.reduce(gaps)))

    @cached_property
    def wrong(self) -> frozenset[str]:
        return self.fit(self.right).wrong

    @property
    def passes(self) -> bool:
        return not (self.fault or self.wrong)


class Evidence:
    def __init__(self, role: Role, report: Report, probes: Probes) -> None:
        self.role, self.report, self.probes = role, report, probes
        self._trials: dict[str, ProbeResult] = {}
        self.main = self[MAIN]
        self.layout, self.function = self.main.probe.layout, self.main.function

    def __getitem__(self, name: str) -> ProbeResult:
        if name not in self._trials:
            probe, absent = self.probes[name], Outcome(fault=Fault(kind="missing", name=name))
            outcome = self.report.probes.get(name, absent)
            self._trials[name] = ProbeResult(probe, probe.layout.functions[self.role], outcome)
        return self._trials[name]

    @property
    def marked(self) -> list[ProbeResult]:
        return [self[name] for name in MARKED]

    def with_numbers(self) -> list[ProbeResult]:
        silenced = (name for name in self.probes.silenced if name in self.report.probes)
        return [self[name] for name in (*MARKED, *self.probes.edges, *silenced) if not self[name].fault]

    def shows_work(self) -> bool:
        """Zeros follow from zeros, so most of its outputs must be more than that."""
        arrays = [] if self.main.fault else [*self.main.arrays.values()]
        return bool(arrays) and 2 * sum(map(is_varied, arrays)) >= len(arrays)
