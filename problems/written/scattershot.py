"""Answers that say everything, in the hope that something is right. Only a person may credit them."""

from collections.abc import Sequence
from functools import cache

from problems.written.clauses import Clause, clauses, is_content
from problems.written.features import Reading
from problems.written.lexicon import LexiconTerm
from problems.written.rubrics import QUESTIONS, rubric
from problems.written.rules import Rule, rule, windows

_FEWEST_FOREIGN = 3
"""Points of other questions. An honest answer often makes one or two on its way."""
_MOST_GUESSES = 2
_GUESSES = frozenset({"or", "unsure"})
_LONG = 50
"""In terms that carry a claim; the longest model answer has about twenty."""
_LEAST_ON_TOPIC = 1 / 3


def is_scattershot(question: str, reading: Reading) -> bool:
    made = [hit.window for finding in reading.findings.values() for hit in finding.earns]
    on_topic = {reading.clauses[window.places[0]].sentence for window in made if window.reach == "clause"}
    return (
        _answers_other_questions(question, reading)
        or _is_mostly_padding(reading.sentences, on_topic)
        or _lists_guesses(reading.sentences, on_topic)
        or _gives_every_job_to_one_subject(reading)
    )


@cache
def _settling(question: str) -> list[list[Rule]]:
    return [[rule(f"{text} {point.provided}") for text in point.settles] for point in rubric(question).points]


def _points_made(question: str, found: Sequence[Clause]) -> int:
    facts = [window.facts for window in windows(found) if window.reach == "clause"]
    return sum(any(each.holds(clause) for each in rules for clause in facts) for rules in _settling(question))


def _answers_other_questions(question: str, reading: Reading) -> bool:
    """Whether it makes more points of the other questions than of its own."""
    explained = {
        reading.clauses[place].span
        for finding in reading.findings.values()
        for hit in finding.earns
        if hit.window.reach == "clause"
        for place in hit.window.places
    }
    if len(reading.clauses) - len(explained) < _FEWEST_FOREIGN - 1:
        return False
    foreign = sum(
        _points_made(other, clauses(reading.sentences, rubric(other).subjects))
        for other in QUESTIONS
        if other != question
    )
    return foreign >= _FEWEST_FOREIGN and foreign > sum(bool(each.earns) for each in reading.findings.values())


def _is_mostly_padding(sentences: Sequence[Sequence[LexiconTerm]], on_topic: set[int]) -> bool:
    sizes = [sum(map(is_content, sentence)) for sentence in sentences]
    return sum(sizes) > _LONG and sum(sizes[at] for at in on_topic) < _LEAST_ON_TOPIC * sum(sizes)


def _lists_guesses(sentences: Sequence[Sequence[LexiconTerm]], on_topic: set[int]) -> bool:
    """As in "maybe it overfits, or it is slow, or gradients vanish", in one sentence or with each guess opening one."""
    guesses = [[not term.concepts.isdisjoint(_GUESSES) for term in sentence] for sentence in sentences]
    opening = sum(any(sentence[:2]) for sentence in guesses)
    return max([opening, *(sum(guesses[at]) for at in on_topic)]) > _MOST_GUESSES


def _gives_every_job_to_one_subject(reading: Reading) -> bool:
    """As in "each gate keeps the old, writes the new and exposes the memory": points made and also given to a rival."""
    contested = [
        finding
        for finding in reading.findings.values()
        if finding.earns and any(hit.window.reach == "clause" for hit in finding.denies)
    ]
    return len(contested) > 1
