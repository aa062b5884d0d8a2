"""A formula as people type it, read into a tree. Nothing typed is ever run."""

import re
from functools import lru_cache

from problems.answers.expression import Expression, FunctionCall, walk
from problems.answers.grammar import parse
from problems.answers.names import Vocabulary
from problems.answers.tokens import STRAY
from problems.answers.typed import CONDITION, Typed, tidy
from problems.errors import UnreadableError
from problems.text import Text

MAX_FORMULA_LENGTH = 2000

ONE_FORMULA = Text(
    "Type one formula, with no side conditions or names of your own.",
    "请只写一个公式，不要附加条件，也不要自行定义符号。",
)

_HELP = Text(
    "Names you may use: {names}. Type as in `2*x/(1 + x^2)` or `sigma(x)*tanh(x)`, or in LaTeX.",
    "可用的符号：{names}。写法示例：`2*x/(1 + x^2)`、`sigma(x)*tanh(x)`，也可以用 LaTeX。",
)
_ARRAY_HELP = Text(
    "Names you may use: {names}. Vectors are columns. Type `@` or `*` for a matrix product, `*` between vectors or "
    "`.*` to multiply entry by entry, and `^T` for a transpose, or use LaTeX.",
    "可用的符号：{names}。向量均为列向量。矩阵乘法写作 `@` 或 `*`；向量之间的 `*` 以及 `.*` 表示逐元素相乘；"
    "转置写作 `^T`。也可以用 LaTeX。",
)

_DRESS = re.compile(
    r"^\s*(?:(?:the )?answer(?: is\b)?\s*:?|ans\s*:|答案?[是为]?\s*:?|解\s*:|[∂d]\w+/[∂d]\w+\s*:(?!=))"
    r"|(?<![.,;\s])[.,;\s]+$|&(?=\s*[=≈≡])|(?<=[=≈≡])\s*&|^\s*&|\\\\\s*(?:&|$|(?=[-+*=≈]|\\end))"
    r"|(?<=(?<![\w.])1)_(?=\{[^{}]*[<>])"  # 1_{x > 0}
    r"|\\(?:begin|end)\{(?:align(?:ed)?|equation)\*?\}(?:\s*&)?",
    re.IGNORECASE,
)
_RELATION = re.compile(r"(?<![<>!=+\-*/]):?[=≈≡](?![=>\u0338])")
_CHOICE = re.compile(r"[\w)] +(or) +[\w(]")
_ASIDE = re.compile(rf"[;或]|,(?![^{{]*\}}|\d)|\b(?:or|and)\s|{CONDITION}", re.IGNORECASE)
_LABEL = re.compile(r"\s*(?:\\frac\s*\{\s*)?(?:∂|\\partial)[^/∂]*?(?:/|\}\s*\{)\s*(?:∂|\\partial)[^/∂*]*")


def read_formula(typed: str, vocabulary: Vocabulary) -> Expression:
    """The formula that `typed` ends in. What stands before an equals sign is a label or working, and is not judged."""
    formula = parse(_final_side(tidy(typed, MAX_FORMULA_LENGTH).replace(_DRESS, " ")), vocabulary)
    for node in walk(formula):
        if type(node) is FunctionCall and node.function[0] in "<>=!" and not _is_bracketed(typed[: node.place]):
            raise UnreadableError(STRAY.format(text=node.function), node.place)  # (x > 0) is 1 or 0.
    return formula


def _is_bracketed(before: str) -> bool:
    return sum(map(before.count, "([{（［｛【")) > sum(map(before.count, ")]}）］｝】"))


@lru_cache(maxsize=256)
def formula_help(names: tuple[str | Text, ...], *, arrays: bool = False) -> Text:
    """A `Text` is a name with what is said of it, in Markdown."""
    listed = [name if isinstance(name, Text) else Text.same(f"`{name}`") for name in names] or [Text.same("—")]
    joined = Text(", ".join(name.en for name in listed), "、".join(name.zh for name in listed))
    return (_ARRAY_HELP if arrays else _HELP).format(names=joined)


def _final_side(typed: Typed) -> Typed:
    if choice := _CHOICE.search(typed.text):  # With symbols o and r, it would pass for a product.
        raise typed.refuse(ONE_FORMULA, choice.start(1))
    if not _RELATION.search(typed.text):
        return typed
    *working, last = typed.split(_RELATION)
    for side in working:
        if aside := _ASIDE.search(side.text):
            raise side.refuse(ONE_FORMULA, aside.start())
    return working[-1] if _LABEL.fullmatch(last.text) else last
