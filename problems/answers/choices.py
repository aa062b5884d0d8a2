"""Options to pick from: their ids, reading a pick, and marking it."""

import re
from collections.abc import Collection, Iterable
from string import ascii_lowercase
from unicodedata import normalize

from problems.answers.typed import TOO_LONG
from problems.errors import UnreadableError
from problems.marks import CORRECT, WRONG, Mark
from problems.parts import Choice, Part
from problems.text import Text

MAX_CHOICES = len(ascii_lowercase)
_MAX_LENGTH = 500
_WORD = re.compile(r"\w+")

_NO_SUCH_OPTION = Text("Choose from the options {first} to {last}.", "请从选项 {first} 至 {last} 中选择。")
_ONLY_ONE = Text("Choose one option only.", "只能选择一个选项。")


def lettered(labels: Iterable[Text]) -> tuple[Choice, ...]:
    """An id is the option's place on the page, so it says no more about the key than the page does."""
    return tuple(Choice(ascii_lowercase[place], label) for place, label in enumerate(labels))


def spell(places: Iterable[int]) -> str:
    """The answer that picks the options at these places."""
    return ",".join(ascii_lowercase[place] for place in sorted(places))


def read_choices(part: Part, typed: str) -> frozenset[int]:
    """The places of the options picked, from `a,c`, `A C`, `AC`, `（Ａ）、（Ｃ）` and the like."""
    if len(typed) > _MAX_LENGTH:
        raise UnreadableError(TOO_LONG.format(limit=_MAX_LENGTH), _MAX_LENGTH)
    ids = ascii_lowercase[: len(part.choices)]
    unknown = _NO_SUCH_OPTION.format(first=ids[0].upper(), last=ids[-1].upper())
    picked: set[int] = set()
    for word in _WORD.finditer(typed):
        places = [ids.find(letter) for letter in normalize("NFKC", word[0]).lower()]
        # Run-together letters must be in order, so that a word such as "bad" is not taken for three options.
        if -1 in places or places != sorted(set(places)):
            raise UnreadableError(unknown, word.start())
        picked.update(places)
    if not picked:
        raise UnreadableError(unknown, 0)
    if part.entry == "choice" and len(picked) > 1:
        raise UnreadableError(_ONLY_ONE)
    return frozenset(picked)


def mark_choices(part: Part, picked: frozenset[int], right: Collection[int]) -> Mark:
    """A single choice takes any right option.

    A multiple choice earns the share of right options ticked less the share of wrong ones: ticking all earns nothing.
    """
    hits = len(picked.intersection(right))
    if part.entry == "choice":
        return CORRECT if hits else WRONG
    misses = len(picked) - hits
    credit = hits / len(right) - (misses / (len(part.choices) - len(right)) if misses else 0)
    return CORRECT if credit == 1 else Mark("wrong", max(credit, 0))
