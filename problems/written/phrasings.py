"""Verdicts on an instructor's own points, from the phrasings that each accepts and rejects.

Only the model answer, and an answer that says nothing, are sure. A phrase that matches is a suggestion: real students
put the right words into wrong answers too often for it to be a mark.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from problems.marks import Verdict
from problems.text import Text
from problems.written.clauses import wording
from problems.written.lexicon import lexicon
from problems.written.passages import Passage, PhrasingMatch
from problems.written.words import is_han, split, stem

_SHORTEST_MENDED = 6
_MENDED_CHARACTERS = 4


class Phrasings(NamedTuple):
    id: str
    label: Text
    accepted: tuple[str, ...]
    rejected: tuple[str, ...]


class _Point(NamedTuple):
    subjects: set[str]
    accepted: list[Passage]
    rejected: list[Passage]


def _mendable(text: str) -> Iterator[str]:
    """Its longer English words, and its runs of four Chinese characters."""
    words = [word.text for word in split(text)]
    yield from (word for word in words if len(word) >= _SHORTEST_MENDED and word.isalpha())
    runs = (words[at : at + _MENDED_CHARACTERS] for at in range(len(words) - _MENDED_CHARACTERS + 1))
    yield from ("".join(run) for run in runs if all(map(is_han, run)))


class PhrasingJudge:
    def __init__(self, prompt: Text, model_answer: Text, points: Sequence[Phrasings]) -> None:
        phrased = "\n".join(text for point in points for text in (*point.accepted, *point.rejected))
        known = (stem(word.text) for word in split("\n".join((*prompt, *model_answer, phrased))))
        self._speller = lexicon().speller(_mendable(phrased), known)
        self._prompt = lexicon().read("\n".join(prompt), self._speller)
        self._model_answer = model_answer
        self._model_wordings = {self._read(text).wording for text in model_answer} - {()}
        self._points = {
            point.id: _Point(
                self._read("\n".join(point.label)).subjects(),
                list(map(self._read, point.accepted)),
                list(map(self._read, point.rejected)),
            )
            for point in points
        }

    def _read(self, text: str) -> Passage:
        return Passage(lexicon().read(text, self._speller))

    def judge(self, typed: str) -> dict[str, Verdict]:
        terms = lexicon().read(typed, self._speller)
        answer = Passage(terms, self._prompt)
        if typed.strip() in self._model_answer or self._model_wordings & {wording(terms), answer.wording}:
            whole = len(typed) - len(typed.lstrip()), len(typed.rstrip())
            return dict.fromkeys(self._points, Verdict(earned=True, sure=True, spans=(whole,)))
        suggested = {name: _suggestion(point, answer) for name, point in self._points.items()}
        if answer.says_nothing() and not any(verdict.earned for verdict in suggested.values()):
            return dict.fromkeys(self._points, Verdict(earned=False, sure=True))
        return suggested


phrasing_judge = lru_cache(maxsize=128)(PhrasingJudge)


def _suggestion(point: _Point, answer: Passage) -> Verdict:
    accepted = [match for phrasing in point.accepted for match in answer.find(phrasing)]
    rejected = [match for phrasing in point.rejected for match in answer.find(phrasing) if not match.opposite]
    made = [match for match in accepted if _fits(point, match)]
    longest = max((match.length for match in made), default=0)
    # "Limits the norm of the weights" outranks "limits the norm", whichever of them is the accepted one.
    if not made or any(match.opposite for match in accepted) or any(match.length >= longest for match in rejected):
        return Verdict(earned=False, sure=False)
    return Verdict(earned=True, sure=False, spans=(made[0].span,))


def _fits(point: _Point, match: PhrasingMatch) -> bool:
    """Whether the match is prose, and is not said of another network or gate than the point is about."""
    is_network = {lexicon().expresses(name, "owner") for name in point.subjects}
    rivals = (name for name in match.clause.subjects if name not in point.subjects)
    return match.clause.form == "prose" and not any(lexicon().expresses(name, "owner") in is_network for name in rivals)
