"""A mark for each function. Only the first faulty one is blamed."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from problems.kinds.code import carrying, words
from problems.kinds.code.arrays import Array
from problems.kinds.code.diagnosis import Bugs, BugSearch
from problems.kinds.code.equation_bugs import place_in_words
from problems.kinds.code.evidence import Evidence, ProbeResult
from problems.kinds.code.options import Role
from problems.kinds.code.probes import ONE_EXAMPLE, ONE_STEP, WITHOUT, forward_of
from problems.kinds.code.simulation import Program
from problems.marks import Mark
from problems.parts import Mistake
from problems.text import Text
from problems.worksheet.arithmetic import Value

_RESTS_ON: dict[Role, tuple[Role, ...]] = {
    "step-forward": (),
    "step-backward": ("step-forward",),
    "forward": ("step-forward",),
    "backward": ("step-forward", "step-backward", "forward"),
}
_STEP_OF: dict[Role, Role] = {"forward": "step-forward", "backward": "step-backward"}
_OF_LAYOUT = {"gate-order", "swapped-concat"}
"""One misreading of the task, which the backward pass repeats."""
_WARNINGS = {ONE_EXAMPLE: words.FAILS_AT_ONE_EXAMPLE, ONE_STEP: words.FAILS_AT_ONE_STEP}


class Asked(NamedTuple):
    names: Mapping[Role, str]
    carried_credit: float
    right_loops: Callable[[str, Role], Mapping[str, Mapping[str, Value]]]
    """From the label of the inputs: what a function for a sequence should give over stand-ins."""


@dataclass(frozen=True)
class _Finding:
    mark: Mark
    bugs: Bugs = ()
    """Its own, where they were found."""
    has_numbers: bool = True


def _wrong(mistake: Mistake | None, *more: Text | None) -> Mark:
    name, feedback = (mistake.id, mistake.feedback) if mistake else (None, None)
    return Mark("wrong", 0, name, words.sentences([feedback, *more]))


def _untested(cause: Text, seen: Text | None = None) -> Mark:
    return Mark("untested", 0, feedback=words.sentences([cause, seen]))


def _warnings(evidence: Evidence) -> Iterator[Text]:
    if changed := evidence.main.outcome.changed:
        yield words.CHANGES_ARGUMENT.format(name=words.listing(changed[:5]))
    yield from (_WARNINGS[name] for name in evidence.probes.edges if not evidence[name].passes)


def _sizes(trial: ProbeResult) -> Text:
    unit = trial.probe.layout.unit
    sizes = {"N": trial.probe.batch} | ({"T": trial.probe.length} if trial.probe.length > 1 else {})
    sizes |= {"D": unit.shape("x")[0], "H": unit.shape("h")[0]} if unit.cell else {}
    return words.SIZES.format(sizes=", ".join(f"{letter} = {size}" for letter, size in sizes.items()))


def fault_mark(evidence: Evidence) -> Mark | None:
    """For a function that gave no numbers to compare."""
    trial = next((each for each in evidence.marked if each.fault), None)
    if not (trial and trial.fault):
        return None
    if trial.outcome.fault and trial.outcome.fault.kind == "needs":
        return _untested(trial.fault.feedback)
    report = evidence.report
    read = report.global_arrays or (report.global_sizes if trial.fault.id in ("raises", "wrong-shape") else ())
    notes = [words.GLOBAL_VARIABLE.feedback.format(name=words.listing(read[:5]))] * bool(read)
    said = trial.fault.feedback, words.sentences([*notes, _sizes(trial)])
    return Mark("wrong", 0, trial.fault.id, Text(*("\n".join(each) for each in zip(*said, strict=True))))


def _outputs(trial: ProbeResult) -> Iterator[Text]:
    """Which are wrong, down to the gate."""
    unit = trial.probe.layout.unit

    def described(array: Array) -> Text:
        gates = [gate for name in array.quantities if name in trial.wrong and (gate := unit.gate_of(name))]
        named = words.listing(dict.fromkeys(gates))
        return words.IN_GATES.format(name=array.name, gates=named) if gates else Text.same(array.name)

    wrong = [each for each in trial.function.outputs if not trial.wrong.isdisjoint(each.quantities)]
    yield words.DIFFERS.format(outputs=words.listing(map(described, wrong)))
    if right := [each.name for each in trial.function.outputs if each not in wrong]:
        yield words.AGREES.format(outputs=words.listing(right))


def _suspects(evidence: Evidence, trial: ProbeResult) -> list[str]:
    """Where a bug with no name lies."""
    unit = evidence.layout.unit
    if evidence.function.is_backward:
        gates = [gate for gate in unit.gates if any(unit.gate_of(name) == gate for name in trial.wrong)]
        return gates if len(gates) < len(unit.gates) else []
    sent = (name for name in evidence.probes.silenced if name in evidence.report.probes)
    cured = [name.removeprefix(WITHOUT) for name in sent if evidence[name].passes]
    if gates := [name for name in cured if name in unit.gates]:
        return gates

    # Otherwise: what goes into every wrong result and into no right one.
    def sources(name: str) -> set[str]:
        return {step.quantity for step in unit.sheet.needed_for(unit.ids.get(name, ()))}

    wrong = [sources(name) for name in trial.wrong if name in unit.ids]
    clear = set().union(*(sources(name) for name in trial.found if name not in trial.wrong))
    suspects = sorted(set.intersection(*wrong) - clear) if wrong else []
    return suspects if len(suspects) < len(unit.forward_steps) or not suspects[1:] else []


def _plain_to_see(trial: ProbeResult) -> Mistake | None:
    wrong = {each: array for each, array in trial.arrays.items() if not trial.wrong.isdisjoint(each.quantities)}
    if names := [each.name for each, array in wrong.items() if not np.isfinite(array).all()]:
        return words.filled(words.NOT_FINITE, name=words.listing(names))
    whole = (each for each, array in wrong.items() if array.any() and array.size > 3 and not (array % 1).any())
    names = [each.name for each in wrong if each.name in trial.outcome.integers] or [each.name for each in whole]
    return words.filled(words.INTEGER_ARRAY, name=words.listing(names)) if names else None


class _Marker:
    def __init__(self, evidence: Mapping[Role, Evidence], task: Asked) -> None:
        self._evidence, self._task, self._search = evidence, task, BugSearch()
        self.findings: dict[Role, _Finding] = {}
        for role in filter(evidence.__contains__, _RESTS_ON):
            self.findings[role] = self._finding(evidence[role])

    def _finding(self, evidence: Evidence) -> _Finding:
        if all(trial.passes for trial in evidence.marked):
            warnings = list(_warnings(evidence))
            return _Finding(Mark("correct", 1, feedback=words.sentences(warnings) if warnings else None))
        earlier = {role: self.findings[role] for role in _RESTS_ON[evidence.role] if role in self.findings}
        faulty = [role for role, each in earlier.items() if each.mark.status in ("wrong", "untested")]
        inherited = tuple(bug for each in earlier.values() for bug in each.bugs)
        suspects = faulty + self._unwritten(evidence)
        blamed = self._task.names[suspects[0]] if suspects else ""
        carried = _Finding(Mark("carried", self._task.carried_credit, feedback=words.CARRIED.format(name=blamed)))
        if suspects and self._follows(evidence, faulty, inherited):
            return carried
        if mark := fault_mark(evidence):
            return _Finding(self._of_fault(evidence, mark, faulty), has_numbers=False)
        trial = next(each for each in evidence.marked if each.wrong)
        unexplained = [role for role in faulty if not earlier[role].bugs]
        if (plain := _plain_to_see(trial)) and not unexplained:
            return _Finding(_wrong(plain, *_outputs(trial)))
        if not plain and (bugs := self._search.explain(evidence, inherited)):
            charged = _OF_LAYOUT & {bug.mistake.id for bug in inherited}
            own = tuple(bug for bug in bugs if bug.mistake.id not in charged)
            return _Finding(self._named(evidence, trial, own), bugs) if own else replace(carried, bugs=bugs)
        if unexplained:
            return _Finding(_untested(words.MEND_FIRST.format(name=self._task.names[unexplained[0]])))
        read = evidence.report.global_arrays[:5]
        mistake = words.filled(words.GLOBAL_VARIABLE, name=words.listing(read)) if read else None
        where = words.NOT_ONLY.format(name=blamed) if faulty else self._whereabouts(evidence, trial)
        sizes = () if read else evidence.report.global_sizes[:5]
        note = words.GLOBAL_VARIABLE.feedback.format(name=words.listing(sizes)) if sizes else None
        return _Finding(_wrong(mistake, *_outputs(trial), where, note))

    def _whereabouts(self, evidence: Evidence, trial: ProbeResult) -> Text | None:
        if trial is not evidence.main:
            return words.ONLY_OTHER_SIZES
        if ONE_STEP in evidence.probes.edges and evidence[ONE_STEP].passes:
            return words.FROM_STEP
        step = _STEP_OF.get(evidence.role)
        if step and step in self.findings:
            return words.LOOK_AT_LOOP.format(name=self._task.names[step])
        suspects = [place_in_words(evidence.layout.unit, name) for name in _suspects(evidence, trial)]
        return words.LOOK_AT.format(places=words.listing(suspects)) if suspects else None

    def _unwritten(self, evidence: Evidence) -> list[Role]:
        return [role for role in _RESTS_ON[evidence.role] if role in self._task.names.keys() - self._evidence]

    def _of_fault(self, evidence: Evidence, own: Mark, faulty: list[Role]) -> Mark:
        """A function that gives no numbers is not blamed while another may be the cause."""
        unwritten = self._unwritten(evidence)
        # A faulty loop may leave a cache that no backward loop could read.
        causes = [role for role in faulty if role == "forward" or not self.findings[role].has_numbers]
        if not (causes := causes + unwritten) or own.status == "untested":
            return own
        said = words.NEEDS if causes[0] in unwritten else words.MEND_FIRST
        return _untested(said.format(name=self._task.names[causes[0]]), own.feedback)

    def _follows(self, evidence: Evidence, faulty: list[Role], inherited: Bugs) -> bool:
        """Whether it is right, given the student's own faulty functions."""
        forward = self._evidence.get(forward_of(evidence.role), evidence)
        if forward is not evidence and forward.role in faulty and carrying.is_right_where_testable(evidence, forward):
            return True
        if carrying.loops_rightly(evidence, self._task.right_loops(evidence.report.inputs, evidence.role)):
            return True
        if any(trial.fault for trial in evidence.marked) or not evidence.shows_work():
            return False
        if inherited and self._search.fits(evidence, inherited):
            return True
        if forward is evidence or forward.main.passes:
            return False
        known = tuple(bug for bug in inherited if not bug.is_backward)
        explained = known and not forward.main.fault and self._search.fits(forward, known)
        if explained and carrying.is_slope_of_known(evidence, forward, Program(evidence.layout.unit, known)):
            return True
        return evidence.role == "step-backward" and carrying.follows_from_cache(evidence, forward)

    def _named(self, evidence: Evidence, trial: ProbeResult, bugs: Bugs) -> Mark:
        said = [bug.feedback for bug in bugs[1:]]
        if not (said or evidence.function.is_backward) and (other := self._search.lookalike(evidence, bugs[0])):
            said.append(words.OR_ELSE.format(feedback=other.feedback))
        forward = self._evidence.get(forward_of(evidence.role), evidence)
        if forward is not evidence and (changed := forward.main.outcome.changed[:5]):
            said.append(words.SPOILS_CACHE.format(function=forward.function.name, name=words.listing(changed)))
        return _wrong(replace(bugs[0].mistake, feedback=bugs[0].feedback), *said, *_outputs(trial))


def mark_functions(evidence: Mapping[Role, Evidence], task: Asked) -> dict[str, Mark]:
    with np.errstate(all="ignore"):
        findings = _Marker(evidence, task).findings
    return {task.names[role]: each.mark for role, each in findings.items()}
