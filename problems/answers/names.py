"""The names that a formula may use, in every spelling: c_prev, c_{t-1}, Cₜ₋₁, c[t-1], and run together as in 2Wh0."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import product
from typing import Literal, NamedTuple

from problems.answers.expression import FLOATS
from problems.answers.typed import Typed, tidy
from problems.errors import UnreadableError
from problems.text import Text

MAX_NAME_LENGTH = 30
MAX_WORD_LENGTH = 100

UNKNOWN = Text(
    "“{word}” is not a name in this problem. Type a formula in {names}.",
    "“{word}”不是本题中的符号。请用 {names} 写出公式。",
)
TWO_READINGS = Text(
    "“{word}” could mean {one} or {other}. Put * between factors and _ before a subscript.",
    "“{word}”既可以理解为 {one}，也可以理解为 {other}。因子之间请加 *，下标前请加 _。",
)
WHICH_STEP = Text("Which “{word}” do you mean? Write one of {names}.", "“{word}”指的是哪一个？请写成 {names} 之一。")
INDEX_OR_MINUS = Text(
    "Is the {step} part of the subscript? Write {stem}_{{t{step}}} if it is, or put spaces around the sign if not.",
    "这里的 {step} 是下标的一部分吗？若是，请写成 {stem}_{{t{step}}}；若不是，请在运算符两侧加空格。",
)
NOT_A_NAME = Text(
    "“{word}” is not a name such as x, W_f, h0 or c_prev.", "“{word}”不是合法的符号名，应形如 x、W_f、h0 或 c_prev。"
)
NAME_TOO_LONG = Text(
    f"A name is too long: the limit is {MAX_NAME_LENGTH} characters.", f"符号名过长：最多 {MAX_NAME_LENGTH} 个字符。"
)
SAME_NAME = Text("“{word}” and “{other}” are two spellings of one name.", "“{word}”和“{other}”是同一个符号的两种写法。")
_NUMBERS_ONLY = Text("numbers only", "数字")

_GREEK = {unicodedata.name(letter).split()[-1].lower(): letter for letter in "αβγδεζηθκμνξπρστφψω"} | {"lambda": "λ"}
_GREEK |= {name.title(): letter.upper() for name, letter in _GREEK.items()}
_SPELLED_OUT = str.maketrans({letter: name for name, letter in _GREEK.items()})
_ACCENTS = {"tilde": "\u0303", "hat": "\u0302", "bar": "\u0304"}
_MARKS = "".join(_ACCENTS.values())
_LETTER = rf"[A-Za-zΑ-ω{_MARKS}]"
WORD = rf"[A-Za-zΑ-ω](?:{_LETTER}|\d|_\{{[^{{}}]*\}}|_)*"

_FUNCTIONS = {
    **{name: name for name in (*FLOATS.functions, "square", "diag", "pow") if name.isalpha()},
    **dict.fromkeys(("σ", "sigmoid", "sigm", "sig", "expit", "logistic"), "sigma"),
    "ln": "log",
    "power": "pow",
    "sigmoid_prime": "sigma'",
    "tanh_prime": "tanh'",
}
_STEPS = {"t-1": ("prev", "previous", "old", "tm1"), "t+1": ("next", "tp1")}
_STEP_OF = {word: step for step, words in _STEPS.items() for word in words}

_GREEK_COMMAND = re.compile(rf"\\(?:var)?({'|'.join(_GREEK)})")
_GREEK_STEM = re.compile(rf"^({'|'.join(_GREEK)})(?![A-Za-z])")
_ACCENT_BEFORE = re.compile(
    r"\\(?:wide)?(tilde|hat|bar)\s*(?:\{\s*(\{\w\}|\w)((?:_\{[^{}]*\}|[^{}])*)\}|(\w))|~([A-Za-z])"
)
_ACCENT_AFTER = re.compile(r"(?<=[A-Za-z])(?:_?(tilde|hat|bar)(?![a-z])|_\{(tilde|hat|bar)\}|\^?~|\^\{~\})")
_BRACED_LETTER = re.compile(rf"(?<![_^}}a-z])\{{({_LETTER}{{1,2}})\}}(?=_)")
_POWER_FIRST = re.compile(rf"(?<={_LETTER})(\^(?:\d|\{{\d+\}}))(_(?:\{{[^{{}}]*\}}|\w))")
_SUBSCRIPT = re.compile(r"\s*_\s*(?:\{\s*[{(]([^{}()]*)[})]\s*\}|[{(\[]([^{}()\[\]]*)[})\]])|\s+_\s*|_\s+")
_INDEX = r"\s*(?P<index>t(?:\s*[-+]\s*\d)?|\d{1,2})\s*"
_INDEXED = re.compile(
    rf"(?<={_LETTER})(?P<open>\^\{{?[(<⟨]|\^\{{|[(\[]){_INDEX}(?:(?<!\^\{{\d)[)>⟩]\}}|[)>⟩\]}}])|(?<={_LETTER})\^t\b"
)
_LOOSE_STEP = re.compile(rf"({_LETTER}+)_?t([-+]\d)(?![\d.])(\s*(?:[*(\[\\]|{_LETTER}))?")
_NEEDS_RESPELLING = re.compile(rf"[\\~ ]_|[\\~]|_[ ({{\[]|\^\S*_|{'|'.join(_ACCENTS)}")
_PARTS = re.compile(r"([^_]*?)(?:_(.+)|(\d+))?")
_UNMARKED = str.maketrans("", "", "_{},")


class Name(NamedTuple):
    kind: Literal["NAME", "FUNCTION", "E"]
    meaning: str
    """A symbol as it was declared, or a function."""
    start: int
    stop: int


class Vocabulary:
    """`aliases` maps further spellings to symbols, and `bare` those that count only as a whole word, in either case."""

    def __init__(
        self, symbols: Iterable[str], aliases: Mapping[str, str] | None = None, bare: Mapping[str, str] | None = None
    ) -> None:
        self._bare = bare or {}
        self.labels: dict[str, str] = {}
        """Each symbol in LaTeX."""
        self._declared: dict[str, str] = {}
        self._exact: dict[str, str] = {}
        for symbol in symbols:
            self.labels[symbol] = _latex(*self._declare(symbol, symbol))
        for alias, symbol in (aliases or {}).items():
            self._declare(alias, symbol)
        self._loose = self._loose_spellings()
        spellings = (*self._loose, "e", *(function.translate(_UNMARKED) for function in _FUNCTIONS))
        self._beginnings = {spelling[:size] for spelling in spellings for size in range(len(spelling) + 1)}
        self.words = lru_cache(maxsize=256)(self._words)

    def __contains__(self, spelling: str) -> bool:
        return self._symbol(spelling.translate(_UNMARKED)) is not None

    def respelled(self, typed: Typed) -> Typed:
        """With every subscript as _x or _{x}, so that a name is a single `WORD`."""
        typed = _respelled(typed)
        if "δ" in typed.text and "δ" not in self._exact:  # \delta h is one name
            typed = typed.replace(re.compile(r"δ\s+"), "δ")
        typed = typed.replace(_INDEXED, self._as_subscript)
        if "t-" in typed.text or "t+" in typed.text:
            typed = typed.replace(_LOOSE_STEP, lambda match: self._with_step(match, typed))
        return typed

    def _declare(self, spelling: str, symbol: str) -> tuple[str, str]:
        try:
            word = _respelled(tidy(spelling, MAX_NAME_LENGTH)).text.strip()
        except UnreadableError:
            raise UnreadableError(NAME_TOO_LONG) from None
        word = _GREEK_STEM.sub(lambda match: _GREEK[match[1]], re.sub(r"_(t[-+]\d)$", r"_{\1}", word))
        parts = _PARTS.fullmatch(word)
        if (
            not parts
            or not re.fullmatch(WORD, word)
            or word in _FUNCTIONS
            or re.search(r"[^\w{},+\-\u0302-\u0304]", word)
        ):
            raise UnreadableError(NOT_A_NAME.format(word=spelling))
        stem, index = parts[1], (parts[2] or parts[3] or "").strip("{}")
        index = _STEP_OF.get(index, index)
        self._declared[word] = symbol
        for pair in product({stem, stem.translate(_SPELLED_OUT)}, (index, *_STEPS.get(index, ()))):
            other = self._exact.setdefault("".join(pair).translate(_UNMARKED), symbol)
            if other != symbol:
                raise UnreadableError(SAME_NAME.format(word=spelling, other=other))
        return stem, index

    def _loose_spellings(self) -> dict[str, str | None]:
        """What a reader would accept where no other symbol could be meant: C for c, o for o_t, o_t for o."""
        meanings: dict[str, set[str]] = {}
        for flat, symbol in self._exact.items():
            meanings.setdefault(flat.lower(), set()).add(symbol)
        for word, symbol in self._declared.items():
            stem, _, index = word.lower().partition("_")
            if not index and not stem[-1].isdigit():
                meanings.setdefault(stem + "t", set()).add(symbol)
            elif index.strip("{}") == "t":
                siblings = {other for each, other in self._declared.items() if each.lower().startswith(stem + "_")}
                meanings.setdefault(stem, set()).update(siblings)
        return {flat: symbols.pop() if len(symbols) == 1 else None for flat, symbols in meanings.items()}

    def _symbol(self, flat: str) -> str | None:
        return self._exact.get(flat) or self._loose.get(flat.lower())

    def _as_subscript(self, match: re.Match[str]) -> str:
        """c[t-1] and x^{(1)} are indexed names, unless they can be a product or a power."""
        index = (match["index"] or "t").replace(" ", "")
        if index[0] == "t":
            indexed = "t" not in self._exact
        else:
            before = match.string[max(match.start() - MAX_NAME_LENGTH, 0) : match.start()]
            indexed = not before.lower().endswith(tuple(_FUNCTIONS)) and (
                match["open"] == "["
                or (match["open"] != "^{" and any(stem + index in self for stem in _endings(before)))
            )
        return f"_{{{index}}}" if indexed else match[0]

    def _with_step(self, match: re.Match[str], typed: Typed) -> str:
        """c_t-1 is c_{t-1} where there is no c_t, or where the 1 would be a needless factor."""
        letters, step, factor = match.groups()
        stem = next((stem for stem in _endings(letters) if f"{stem}t{step}" in self), None)
        if not stem:
            return match[0]
        if f"{stem}t" in self and not factor:
            raise typed.refuse(INDEX_OR_MINUS.format(stem=stem, step=step), match.start(2))
        return f"{letters}_{{t{step}}}{factor or ''}"

    def _words(self, word: str) -> tuple[Name, ...]:
        """The names that run together in a `WORD`. The place of an error counts from its start."""
        if symbol := self._declared.get(word) or self._bare.get(word.lower()):
            return (Name("NAME", symbol, 0, len(word)),)
        if len(word) > MAX_WORD_LENGTH:
            raise self.unknown(word, 0)
        readings: dict[int, list[tuple[int, tuple[Name, ...]]]] = {0: [(0, ())]}
        cuts = [0, *(cut for cut in range(1, len(word) + 1) if _can_cut(word, cut))]
        for position, start in enumerate(cuts):
            if start not in readings:
                continue
            # The two least doubtful readings of the text so far are enough to know of a tie.
            readings[start] = sorted(readings[start])[:2]
            for more, name in self._names_from(word, start, cuts[position + 1 :]):
                longer = ((doubt + more, (*names, name)) for doubt, names in readings[start])
                readings.setdefault(name.stop, []).extend(longer)
        if len(word) not in readings:
            raise self.unknown(word, 0)
        (doubt, best), *others = readings[len(word)]
        if others and others[0][0] == doubt:
            one, other = ("*".join(name.meaning for name in names)[:60] for names in (best, others[0][1]))
            raise UnreadableError(TWO_READINGS.format(word=word[:40], one=one, other=other), 0)
        return best

    def _names_from(self, word: str, start: int, stops: Iterable[int]) -> Iterator[tuple[int, Name]]:
        """Each with its doubt: a function's name is surest, the longer the surer, and a loose spelling least sure."""
        for stop in stops:
            piece = word[start:stop]
            flat = piece.translate(_UNMARKED)
            if flat.lower() not in self._beginnings:
                return
            if piece.lower() in _FUNCTIONS and piece != "Σ":
                yield -(len(piece) ** 2), Name("FUNCTION", _FUNCTIONS[piece.lower()], start, stop)
            elif flat in self._exact:
                yield 0, Name("NAME", self._exact[flat], start, stop)
            elif piece == "e" or (piece == "E" and piece not in self):
                yield 0, Name("E", piece, start, stop)
            elif symbol := self._symbol(flat):
                yield 1, Name("NAME", symbol, start, stop)

    def unknown(self, word: str, place: int) -> UnreadableError:
        meant = [symbol for symbol in self.labels if re.split(r"[_\d]", symbol)[0].lower() == word.lower()]
        if len(meant) > 1:
            return UnreadableError(WHICH_STEP.format(word=word, names=", ".join(meant)), place)
        return UnreadableError(UNKNOWN.format(word=word[:40], names=", ".join(self.labels) or _NUMBERS_ONLY), place)


def _endings(text: str) -> Iterator[str]:
    return (text[-size:] for size in range(1, min(len(text), MAX_NAME_LENGTH) + 1))


def _can_cut(word: str, at: int) -> bool:
    """A name ends neither before its own digits, accent or subscript, nor inside a subscript's braces."""
    inside_braces = word.rfind("{", 0, at) > word.rfind("}", 0, at)
    return word[at - 1] != "_" and not inside_braces and (at == len(word) or word[at].isalpha())


def _respelled(typed: Typed) -> Typed:
    if not _NEEDS_RESPELLING.search(typed.text):
        return typed
    return (
        typed.replace(_GREEK_COMMAND, lambda m: _GREEK[m[1]])
        .replace(_ACCENT_BEFORE, _accented)
        .replace(_ACCENT_AFTER, lambda m: _ACCENTS[m[1] or m[2] or "tilde"])
        .replace(_BRACED_LETTER, r"\1")
        .replace(_SUBSCRIPT, lambda m: f"_{{{(m[1] or m[2]).replace(' ', '')}}}" if m[1] or m[2] else m[0].strip())
        .replace(_POWER_FIRST, r"\2\1")
    )


def _accented(match: re.Match[str]) -> str:
    letter = (match[2] or match[4] or match[5]).strip("{}")
    return letter + _ACCENTS[match[1] or "tilde"] + (match[3] or "").strip()


def _latex(stem: str, index: str) -> str:
    for accent, mark in _ACCENTS.items():
        stem = re.sub(f"(.){mark}", rf"\\{accent}{{\1}}", stem)
    if stem.isascii() and stem.isalnum() and len(stem) > 1:
        stem = rf"\operatorname{{{stem}}}"
    return f"{stem}_{{{index.replace('_', ',')}}}" if index else stem
