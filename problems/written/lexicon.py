"""Words as terms: each phrase that the lexicon lists, with the concepts it expresses."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import product
from typing import NamedTuple

from problems.problem import Model
from problems.written.rubrics import DATA
from problems.written.words import GAP, Speller, TypedWord, split, stem

LEXICON = DATA / "lexicon.toml"
BREAKS = frozenset({"stop", "comma", "pause", "colon"})
JOINTS = frozenset({"and", "or", "joint"})
NEGATIONS = frozenset({"not", "not-before"})

_SIGNS = {
    "stop": (".", "!", "?", ";", "\n", "•", "…"),
    "comma": (",",),
    "pause": ("(", ")", "—"),
    "colon": (":",),
    "joint": ("、", "/", "|", GAP),
    "defines": (":", "=", "->", "=>", "→"),
    "fresh-start": (GAP,),
}
_LONG_WORD = re.compile("[a-z]{8,}")
"""A word this long is seldom one letter from another."""
_CLAUSE_END = "$"
"""Ends a phrase that has its meaning only as the last words of a clause."""


class LexiconTerm(NamedTuple):
    """A listed phrase, or one word that is in none."""

    words: tuple[str, ...]
    concepts: frozenset[str]
    start: int
    end: int
    negated: bool = False


def _phrases(listing: str) -> Iterator[tuple[str, ...]]:
    for entry in re.split(r",\s", listing.strip()):
        for choice in product(*(place.split("/") for place in entry.split())):
            words = (stem(word.text) for word in split(" ".join(choice)) if word.text != GAP)
            yield (*words, _CLAUSE_END) if entry.endswith(_CLAUSE_END) else tuple(words)


class _File(Model):
    terms: str
    names: tuple[str, ...]
    predicates: frozenset[str]
    outcomes: frozenset[str]
    descriptions: frozenset[str]
    respellings: dict[str, str]
    grammar: dict[str, str]
    concepts: dict[str, str]


class Lexicon:
    def __init__(self, data: _File) -> None:
        concepts = data.grammar | data.concepts
        listed = defaultdict(set)
        for concept, listing in concepts.items():
            for phrase in _phrases(listing):
                listed[phrase].add(concept)
        for concept, signs in _SIGNS.items():
            for sign in signs:
                listed[sign,].add(concept)
        self.concepts = frozenset((*concepts, *_SIGNS))
        self._phrases = {phrase: frozenset(found) for phrase, found in listed.items()}
        self._openings = {phrase[:length] for phrase in listed for length in range(1, len(phrase) + 1)}
        self._known = frozenset(word for phrase in listed for word in phrase)
        self._terms = {*data.terms.split(), *_LONG_WORD.findall(" ".join(concepts.values()))}
        self._respellings = data.respellings
        self._speller = self.speller()
        self.names = data.names
        self.descriptions = data.descriptions
        self.outcomes = data.outcomes
        self.predicates = data.predicates

    def speller(self, terms: Iterable[str] = (), known: Iterable[str] = ()) -> Speller:
        """Mends slips for `terms` too, and leaves the `known` stems alone."""
        return Speller(self._terms.union(terms), self._known.union(known), self._respellings)

    def expresses(self, word: str, concept: str) -> bool:
        return concept in self._phrases.get((word,), ())

    def read(self, typed: str, speller: Speller | None = None) -> list[LexiconTerm]:
        words = (speller or self._speller).mend(split(typed))
        terms, at = [], 0
        while at < len(words):
            terms.append(self._longest(words, at))
            at += len(terms[-1].words)
        return terms

    def _longest(self, words: Sequence[TypedWord], at: int) -> LexiconTerm:
        phrase: tuple[str, ...] = ()
        found: tuple[str, ...] = (words[at].text,)
        concepts: frozenset[str] = frozenset()
        for end in range(at + 1, len(words) + 1):
            phrase += (words[end - 1].text,)
            if phrase not in self._openings:
                break
            closes = end == len(words) or not words[end].text.isalnum()
            if listed := (closes and self._phrases.get((*phrase, _CLAUSE_END))) or self._phrases.get(phrase):
                found, concepts = phrase, listed
        return LexiconTerm(found, concepts, words[at].start, words[at + len(found) - 1].end)


@cache
def lexicon() -> Lexicon:
    return Lexicon(_File.model_validate(tomllib.loads(LEXICON.read_text("utf-8"))))
