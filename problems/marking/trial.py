"""Simulated students sit a question, so that its author learns how it will be marked before a class does."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

import numpy as np
from numpy.random import Generator, default_rng

from problems.marking.marker import Marker
from problems.marking.student_work import largest
from problems.marking.task import follow
from problems.marking.variations import Variation
from problems.parts import Mistake
from problems.text import Text
from problems.worksheet.arithmetic import Value, rounded
from problems.worksheet.rounding import DECIMALS

_OPERATIONS = 40_000
"""Spent on the sheets of each sort of student."""
_SLIPS = 60
_COSTS_ONCE = 0.9
"""The share of slips. Of so few, one or two may fail by chance."""
_EARNS_LITTLE = 0.1
_HIDES = 0.25
"""The share of variants."""
_MOST_LISTED = 8

_HONEST = Text(
    "Honest work to four decimals earned full marks on {passed} of {count} variants.",
    "保留四位小数的正确计算，在 {count} 道随机题中有 {passed} 道得到满分。",
)
_SLIP = Text(
    "One slip cost exactly one part in {passed} of {count} sheets.",
    "{count} 份各有一处笔误的答卷中，{passed} 份恰好只扣一个小题。",
)
_INVENTED = Text("Invented answers earned {percent}% of the marks.", "随意编造的答案得到了 {percent}% 的分数。")
_NONE_HIDES = Text("None of {count} likely mistakes can hide.", "{count} 种常见错误都会被发现。")
_COULD_HIDE = Text(
    "In {part}, this mistake costs nothing on {hidden} of {count} variants: “{feedback}”",
    "在 {part} 中，以下错误在 {count} 道随机题的 {hidden} 道里不会被扣分：“{feedback}”",
)
_MORE_HIDE = Text("{count} more mistakes could hide.", "另有 {count} 种错误可能不被发现。")
_ONE_VARIANT = Text("Every student gets the same numbers.", "所有学生得到的数值都相同。")

Change = Callable[[str, Value], Value]


class Finding(NamedTuple):
    ok: bool
    text: Text


@dataclass(frozen=True)
class TrialReport:
    findings: Sequence[Finding]
    passed: bool
    """Honest work passes and a slip costs once. A mistake that could hide is the author's to judge."""


@np.vectorize
def _on_paper(entry: float) -> float:
    return float(rounded(entry, DECIMALS))


def _sit(marker: Marker, change: Change = lambda _, value: value) -> dict[str, float]:
    """The credit of someone who rounds each step, and writes down what `change` makes of it."""
    task = marker.task
    own = {name: _on_paper(value)[()] if name in task.supplied else value for name, value in marker.key.items()}
    for step in task.work:
        own[step.id] = _on_paper(change(step.id, step.evaluate(own)))[()]
    answers = {name: own[name] for name in task.asked if np.isfinite(own[name]).all()}
    return {name: float(mark.status != "wrong") for name, mark in marker.mark(answers).items()}


def _slip_costs_once(marker: Marker, rng: Generator) -> bool:
    slipped = rng.choice(list(marker.task.asked))

    def slip(name: str, value: Value) -> Value:
        wrong = np.array(value)
        if name == slipped:
            by = max(rng.uniform(0.05, 0.2) * largest(value), 10 * marker.tolerances[name].width, 0.01)
            wrong.flat[rng.integers(wrong.size)] += by
        return wrong

    return [name for name, credit in _sit(marker, slip).items() if not credit] == [slipped]


def _invented(marker: Marker, rng: Generator) -> float:
    earned = _sit(marker, lambda _, value: rng.uniform(0.05, 0.95, np.shape(value)) * max(1, largest(value)))
    return fmean(earned.values()) if earned else 0


def _visibility(marker: Marker) -> Iterator[tuple[Variation, str, Mistake, bool]]:
    """Each mistake that is another function, with its first part, and whether it costs marks in this variant."""
    task, seen = marker.task, dict[Variation, tuple[str, Mistake, bool]]()
    for name, asked in task.asked.items():
        for wrong_route in (*asked.curated, *asked.mechanical):
            variation = wrong_route.variations[0]
            if variation.once or seen.get(variation, ("", None, False))[2]:
                continue
            shows = not marker.accepts(name, follow(wrong_route.route, marker.key))
            if shows or largest(follow(wrong_route.route, marker.nearby) - marker.nearby[name]) > 1e-9:
                seen[variation] = name, wrong_route.mistake if shows else wrong_route.worded(task.notation), shows
    return ((variation, *found) for variation, found in seen.items())


def _hiding(markers: Sequence[Marker]) -> list[Finding]:
    found = [each for marker in markers for each in _visibility(marker)]
    words: Mapping[Variation, tuple[str, Mistake]] = {
        v: (part, mistake) for v, part, mistake, shows in found if not shows
    }
    hidden = Counter(variation for variation, *_, shows in found if not shows)
    findings = {
        _COULD_HIDE.format(part=part, hidden=count, count=len(markers), feedback=mistake.feedback): None
        for variation, count in hidden.most_common()
        for part, mistake in [words[variation]]
        if count >= _HIDES * len(markers)
    }
    if not findings:
        return [Finding(True, _NONE_HIDES.format(count=len({variation for variation, *_ in found})))]
    rest = [_MORE_HIDE.format(count=len(findings) - _MOST_LISTED)] if len(findings) > _MOST_LISTED else []
    return [Finding(False, text) for text in (*list(findings)[:_MOST_LISTED], *rest)]


def sit_trial(markers: Sequence[Marker]) -> TrialReport:
    """A large sheet is sat fewer times."""
    rng, task = default_rng(0), markers[0].task
    sheets = max(1, min(_SLIPS, _OPERATIONS // (10 * sum(step.cost for step in task.work))))
    markers = markers[:sheets]
    with np.errstate(all="ignore"):
        honest = sum(sum(_sit(marker).values()) == len(task.asked) for marker in markers)
        once = sum(_slip_costs_once(markers[sheet % len(markers)], rng) for sheet in range(sheets))
        invented = fmean(_invented(marker, rng) for marker in markers)
        findings = [
            Finding(honest == len(markers), _HONEST.format(passed=honest, count=len(markers))),
            Finding(once >= _COSTS_ONCE * sheets, _SLIP.format(passed=once, count=sheets)),
            Finding(invented <= _EARNS_LITTLE, _INVENTED.format(percent=round(100 * invented))),
            *_hiding(markers[: max(1, sheets // 6)]),
        ]
    first = markers[0].key
    if markers[1:] and all(
        np.array_equal(each.key[name], first[name]) for each in markers for name in task.sheet.given
    ):
        findings.append(Finding(True, _ONE_VARIANT))
    return TrialReport(findings, findings[0].ok and findings[1].ok)
