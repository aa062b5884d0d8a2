"""Typed text as words: one script, one case, one spelling, each word knowing where it was typed."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, lru_cache
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from anyascii import anyascii
from opencc import OpenCC
from rapidfuzz.distance import OSA
from rapidfuzz.process import extractOne
from snowballstemmer.english_stemmer import EnglishStemmer

GAP = "␣"
"""Stands for a space between two Chinese characters, which people type in place of punctuation."""

_LONGEST_FOLD = 4
_SHORTEST_CORRECTED = 5
_LONGEST_TERM = 16
_HAN = "\u3400-\u9fff"
_DOUBLED = re.compile(r"(.)\1+")
_IS_HAN = re.compile(f"[{_HAN}]")
_TOKEN = re.compile(
    rf"""(?P<gap>(?<=[{_HAN}])[^\S\n]+(?=[{_HAN}]))
    | (?P<skipped>(?<=[a-z]{{2}})-(?=[a-z]) | \*\* | [_{{}}\\$`"“”「」『』《》#] | '(?:ll|m|d|re|ve)\b | '(?!s\b))
    | \b(?:w/o|w/out|b/c)\b | 's | [a-z]+(?:'t\b)? | \d+(?:\.\d+|,\d{{3}})* | [-=]+> | \n | \S""",
    re.VERBOSE,
)
_PUNCTUATION = {"。": ".", "’": "'", "‘": "'", "−": "-", "–": "—", "【": "(", "】": ")", "\r": "\n", "\u2028": "\n"}


class TypedWord(NamedTuple):
    """An English word, a Chinese character, a number or a sign."""

    text: str
    start: int
    end: int


@cache
def _simplifier() -> OpenCC:
    return OpenCC("t2s")


@lru_cache(maxsize=16384)
def _fold(character: str) -> str:
    if unicodedata.category(character)[0] == "C" and not character.isspace():
        return ""
    folded = unicodedata.normalize("NFKC", _PUNCTUATION.get(character, character)).casefold()
    if len(folded) > _LONGEST_FOLD:
        return character
    return str(_simplifier().convert(folded)) if is_han(folded) else folded


def is_han(text: str) -> bool:
    return bool(_IS_HAN.match(text))


@lru_cache(maxsize=65536)
def stem(word: str) -> str:
    # A stemmer holds state while it works, so threads cannot share one.
    return str(EnglishStemmer().stemWord(word)) if word.isascii() and len(word) > 2 else word


def split(typed: str) -> list[TypedWord]:
    folded = [_fold(character) for character in typed]
    origins = [place for place, characters in enumerate(folded) for _ in characters]
    return [
        TypedWord(GAP if token["gap"] else token[0], origins[token.start()], origins[token.end() - 1] + 1)
        for token in _TOKEN.finditer("".join(folded))
        if not token["skipped"]
    ]


@lru_cache(maxsize=16384)
def _sound(text: str) -> str:
    # Many speakers, and so their input methods, do not tell -n from -ng.
    return anyascii(text).lower().removesuffix("g")


def _same(words: Sequence[TypedWord], places: range, term: str) -> int:
    return sum(words[at].text == character for at, character in zip(places, term, strict=True))


class Speller:
    """Mends near misses of `terms`: a slipped letter or a lost space in English, a like-sounding Chinese character."""

    def __init__(self, terms: Iterable[str], known: Iterable[str], respellings: Mapping[str, str]) -> None:
        self._terms = frozenset(terms)
        terms = sorted(self._terms)
        # By first letter: people rarely slip on it, and "lower" is no slip for "slower".
        english = (term for term in terms if term.isascii() and len(term) >= _SHORTEST_CORRECTED)
        self._english = {letter: list(group) for letter, group in groupby(english, key=itemgetter(0))}
        self._chinese = {tuple(map(_sound, term)): term for term in terms if is_han(term)}
        self._lengths = sorted({len(sounds) for sounds in self._chinese}, reverse=True)
        self._known = frozenset(known)
        self._respellings = respellings

    def mend(self, words: Sequence[TypedWord]) -> list[TypedWord]:
        """The words, respelled and stemmed."""
        mended = [
            TypedWord(stem(text), word.start, word.end)
            for word in words
            for text in self._respell(word.text).split(" ")
        ]
        sounds = tuple(_sound(word.text) if is_han(word.text) else "" for word in mended)
        alike = [
            (range(at, at + length), term)
            for length in self._lengths
            for at in range(len(mended) - length + 1)
            if (term := self._chinese.get(sounds[at : at + length]))
        ]
        # A character of a term that is spelled right is no part of a slip for another.
        right = {at: places for places, term in alike if _same(mended, places, term) == len(term) for at in places}
        for places, term in alike:
            free = all(set(right.get(at, ())) <= set(places) for at in places)
            if free and _same(mended, places, term) >= len(term) // 2:
                for at, character in zip(places, term, strict=True):
                    mended[at] = mended[at]._replace(text=character)
        return mended

    def _respell(self, word: str) -> str:
        if word in self._respellings:
            return self._respellings[word]
        if word.endswith("n't"):
            return f"{word[:-3]} not"
        if len(word) < _SHORTEST_CORRECTED - 1 or not word.isascii() or not word.isalpha() or stem(word) in self._known:
            return word
        if stem(undoubled := _DOUBLED.sub(r"\1", word)) in self._known and len(undoubled) >= _SHORTEST_CORRECTED - 1:
            return undoubled
        for at in range(_SHORTEST_CORRECTED - 1, min(len(word), _LONGEST_TERM)):
            if word[:at] in self._terms and word[at:] in self._terms:
                return f"{word[:at]} {word[at:]}"
        terms = self._english.get(word[0], ())
        near = (extractOne(form, terms, scorer=OSA.distance, score_cutoff=1) for form in (word, undoubled))
        return next((nearest[0] for nearest in near if nearest), word)
