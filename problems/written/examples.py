"""Labelled answers, and the variations on them that training adds."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from random import Random

from pydantic import BaseModel

from problems.written.clauses import is_content
from problems.written.lexicon import LexiconTerm, lexicon
from problems.written.words import is_han

TRICKY = frozenset({"negated", "swapped", "stuffing", "off-topic"})
"""The kinds of answer that have the right words without the claim."""
_RARE = 3
_PADDED_SHARE = 0.4
_PADDED_COPIES = {"notes": 6, "aside": 6}
"""Answers in the manner of people's own notes are few, and count for more."""
_DENIALS = {
    "en": (
        "It is not true that {}.",
        "{}. That is false.",
        "{}, or actually no.",
        "It's a myth that {}.",
        "People say {}, but that is wrong.",
        "{}? Not at all.",
        "{}, or rather it isn't so.",
        "You might expect that {}. Sadly it doesn't.",
    ),
    "zh": (
        "{}，这是错的。",
        "说{}是不对的。",
        "{}的说法不成立。",
        "{}，才怪。",
        "有人说{}，其实不然。",
        "{}？并没有。",
        "要是{}就好了，可惜不是。",
        "{}，呃，其实没有。",
    ),
}
_SEPARATORS = {"en": (" ", " ", " ", ", ", "; "), "zh": (" ", " ", " ", "，", "、")}
_JOINTS = {"en": (" and ", ", and ", ", so ", " because ", "; "), "zh": ("，", "并且", "，所以", "，因为", "；")}


class LabelledAnswer(BaseModel, frozen=True):
    question: str
    lang: str
    kind: str
    text: str
    points: frozenset[str]
    """Those that it earns."""

    def varied(self, text: str, points: frozenset[str] | None = None) -> "LabelledAnswer":
        return self.model_copy(update={"text": text, "points": self.points if points is None else points})


def load(*paths: Path) -> list[LabelledAnswer]:
    lines = (line for path in paths for line in path.read_text("utf-8-sig").split("\n") if line.strip())
    return [LabelledAnswer.model_validate_json(line) for line in lines]


@cache
def _terms(text: str) -> list[LexiconTerm]:
    return lexicon().read(text)


def in_unknown_words(
    examples: Sequence[LabelledAnswer], everything: Sequence[LabelledAnswer], rng: Random
) -> list[LabelledAnswer]:
    """The examples with about half of their rare phrases made nonsense.

    The lexicon was written from these answers, so it knows them far better than it will know new ones. Without this,
    the judge learns that an answer with no known phrase has made no point.
    """
    seen = Counter(words for example in everything for words in {term.words for term in _terms(example.text)})

    def masked(text: str, terms: Sequence[LexiconTerm]) -> str:
        for term in reversed(terms):
            if is_content(term) and seen[term.words] <= _RARE and rng.random() < 1 / (1 + seen[term.words]):
                nonsense = "鼗" * len(term.words) if is_han(term.words[0]) else "zzq"
                text = text[: term.start] + nonsense + text[term.end :]
        return text

    return [example.varied(masked(example.text, _terms(example.text))) for example in examples]


def among_asides(
    examples: Sequence[LabelledAnswer], asides: Sequence[LabelledAnswer], rng: Random
) -> Iterator[LabelledAnswer]:
    """The examples amid true sentences that make no point, and such sentences alone.

    People write far more around their claims than the labelled answers do. Without this, the judge learns that any long
    answer on the topic has made every point.
    """
    for example in examples:
        nearby = [aside.text for aside in asides if aside.lang == example.lang]
        for _ in range(_PADDED_COPIES.get(example.kind, rng.random() < _PADDED_SHARE)):
            said = rng.sample(nearby, rng.randint(1, 4))
            ended = example.text if example.text[-1] in ".。!！?？" else f"{example.text}."
            said.insert(rng.randint(0, len(said)), ended)
            yield example.varied(" ".join(said))


def variations(
    examples: Sequence[LabelledAnswer], elsewhere: Sequence[LabelledAnswer], rng: Random
) -> Iterator[LabelledAnswer]:
    """Answers whose labels follow from those of `examples`: keyword lists, denials, and two answers in one.

    What is off the topic of the questions `elsewhere` is off this one's too.
    """
    yield from (example for example in elsewhere if example.kind == "off-topic")
    plain = [example for example in examples if example.kind not in ("negated", "swapped")]
    for example in plain:
        terms = _terms(example.text)
        keywords = list(dict.fromkeys(example.text[t.start : t.end] for t in terms if t.concepts and is_content(t)))
        if len(keywords) >= 7 and example.points and rng.random() < 0.4:
            rng.shuffle(keywords)
            separator = rng.choice(_SEPARATORS[example.lang])
            yield example.varied(separator.join(keywords), frozenset())
        claim = example.text.rstrip(".。")
        if example.points and all(
            t.concepts.isdisjoint(("stop", "comma", "pause", "colon", "not")) for t in terms[:-1]
        ):
            yield example.varied(rng.choice(_DENIALS[example.lang]).format(claim), frozenset())
        other = rng.choice(plain)
        if example.points.isdisjoint(other.points) and not (example.kind == other.kind == "stuffing"):
            yield example.varied(f"{example.text}\n{other.text}", example.points | other.points)
    parts = [example for example in examples if example.kind == "partial" and example.points]
    for example in parts:
        others = [other for other in parts if other.lang == example.lang and other.points.isdisjoint(example.points)]
        for other in rng.sample(others, min(2, len(others))):
            joined = example.text.rstrip(".。") + rng.choice(_JOINTS[example.lang]) + other.text
            yield example.varied(joined, example.points | other.points)
