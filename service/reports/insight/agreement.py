"""Problems on which many students agree with one another, and not with the key."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from problems import AnyProblem
from service.reports.insight.digests import records
from service.reports.insight.statistics import binomial_tail

_LEAST_SHARE = 1 / 3
_ORDINARY_SLIP = 0.2
"""The share of a class that one slip can be expected to catch when nothing is amiss."""
_SIGNIFICANCE = 0.01
_ROUNDING = 0.01
"""Two wrong numbers are one answer if they lie within the key's tolerance, and within this share, of each other."""


class SharedAnswer(NamedTuple):
    part: str
    record: str
    """As it stands in the digest of a student who gave the commonest form of the answer."""
    students: int
    with_key: int
    answered: int


def remarkable(students: int, answered: int, guessing: float = 0, looks: int = 1) -> bool:
    """Whether so many giving one answer is more than a common slip, or `guessing` at that rate, would explain.

    `looks` is how many questions are tested together: in a large pool, some few students always agree.
    """
    return (
        students >= answered * _LEAST_SHARE
        and binomial_tail(students, answered, max(_ORDINARY_SLIP, guessing)) < _SIGNIFICANCE / looks
    )


def _largest_cluster(answers: Counter[str], tolerance: float) -> tuple[str, int]:
    ordered = sorted(answers, key=float)
    values = list(map(float, ordered))
    before = [0, *accumulate(answers[each] for each in ordered)]

    def near(answer: str) -> tuple[int, int]:
        value = float(answer)
        reach = min(tolerance, abs(value) * _ROUNDING) * (1 + 1e-9)
        students = before[bisect_right(values, value + reach)] - before[bisect_left(values, value - reach)]
        return students, answers[answer]

    centre = max(ordered, key=near)
    return centre, near(centre)[0]


def agreements(gists: Iterable[str], examples: Sequence[AnyProblem]) -> Iterator[SharedAnswer]:
    """`gists` are one question's, a text for each student. Between them, `examples` ask each of its parts."""
    asked_by = {name: problem for problem in examples for name in problem.parts}
    groups: dict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
    for (*asked, answer), count in records(gists):
        groups[tuple(asked)][answer] = count
    for (name, wording, options), answers in groups.items():
        answered, with_key = answers.total(), answers.pop("", 0)
        if answers.total() < answered * _LEAST_SHARE:
            continue
        [(answer, students)] = answers.most_common(1)
        problem = asked_by[name]
        if problem.parts[name].entry == "number" and (keys := problem.numeric_keys(mistakes=False).get(name)):
            answer, students = _largest_cluster(answers, float(keys[0].tolerance))
        # A good wrong option is meant to be popular, so it must also beat the key.
        if int(options) and students <= with_key:
            continue
        if remarkable(students, answered, 1 / int(options) if int(options) else 0, len(groups)):
            yield SharedAnswer(name, "\t".join((name, wording, options, answer)), students, with_key, answered)
