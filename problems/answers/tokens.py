"""A typed formula as tokens. Which letters make a name depends on the problem, so no fixed lexer can do this."""

import re
from collections.abc import Iterable
from typing import Protocol

from lark import Token

from problems.answers.expression import Index, Symbol
from problems.answers.spelling import WORD
from problems.answers.typed import Typed
from problems.errors import UnreadableError
from problems.text import Text

MAX_NESTING = 30
MAX_SERIES = 10

NOT_CLOSED = Text("This bracket is never closed.", "这个括号没有闭合。")
NOT_OPENED = Text("This bracket has no opening bracket to match.", "这个括号没有与之配对的左括号。")
TOO_DEEP = Text(f"Brackets are nested more than {MAX_NESTING} deep.", f"括号嵌套超过了 {MAX_NESTING} 层。")
TOO_MANY_SERIES = Text(f"Use at most {MAX_SERIES} signs Σ or Π.", f"Σ 和 Π 最多只能使用 {MAX_SERIES} 个。")
STRAY = Text("“{text}” cannot be used in a formula.", "公式中不能使用“{text}”。")
NOT_WORKED_OUT = Text(
    "Work the derivative out, so that the answer has no ∂ or d/d left in it.",
    "请把导数求出来，答案中不应再含有 ∂ 或 d/d。",
)
WHICH_E = Text(
    "e is a symbol of this problem, so this is ambiguous. Write exp(x) for the exponential and 2*10^-3 for a number.",
    "e 是本题的一个符号，这样写有歧义。指数函数请写成 exp(x)，科学计数法请写成 2*10^-3。",
)
SQUARE_ROOTS_ONLY = Text("Write this root as a power, such as x^(1/3).", "请把这个根式写成幂，例如 x^(1/3)。")

_TOKEN = re.compile(
    r"\s*(?:(?P<NUMBER>(?:\d+\.(?![*/^])\d*|\.?\d+)(?:[eE][-+]?\d+)?)"
    r"|(?P<ROOT>\\sqrt\s*\[)|(?P<FRAC>\\frac)|(?P<DERIVATIVE>∂|∇|\\partial|\\nabla)"
    rf"|(?:(?:np|numpy|math|torch|tf|F|sp|sympy)\.|\\)?(?P<WORD>{WORD})|(?P<FUNCTION>√)|(?P<SERIES>[∑∏])"
    r"|(?P<PRIME>'+|\^'+|\^\{'+\})|(?P<TRANSPOSE>⊤)|(?P<POWER>\.?\^|\*\*)|(?P<OVER>\.?/)|(?P<TIMES>\.?\*|[@.⊙])"
    r"|(?P<SIGN>[-+])|(?P<COMPARE>[<>]=?|[=!]=)"
    r"|(?P<OPEN>[(\[]|\\?\{)|(?P<CLOSE>[)\]]|\\?\})|(?P<BAR>[|‖])|(?P<COMMA>[,;])|(?P<STRAY>[^\W\d]+|\S))"
)
_CLOSERS = {"(": ")", "[": "]", "{": "}", "|": "|", "‖": "‖"}
_SERIES = {"∑": "sum_t", "∏": "prod_t"}
_ENDS_OPERAND = ("NUMBER", "NAME", "CLOSE", "BAR_CLOSE", "PRIME", "TRANSPOSE")


class KnownNames(Protocol):
    """The names that a text may use."""

    def respelled(self, typed: Typed) -> Typed:
        """With each name as a single `WORD`."""

    def tokens(self, text: str, start: int, stop: int) -> Iterable[Token]:
        """What the `WORD` at `text[start:stop]` stands for. The last token may take in an index after it."""

    def declares(self, name: str) -> bool: ...

    def unknown(self, word: str, place: int) -> UnreadableError: ...


def word_token(kind: str, meaning: str, start: int, stop: int, index: Index | None = None) -> Token:
    token = Token("POW" if (kind, meaning) == ("FUNCTION", "pow") else kind, meaning, start, end_pos=stop)
    if kind == "NAME":
        token.value = Symbol(meaning, index, start)
    return token


def tokenize(text: str, lexicon: KnownNames) -> list[Token]:
    """Places, those of errors too, count in `text`."""
    tokens: list[Token] = []
    opened: list[Token] = []
    while match := _TOKEN.match(text, tokens[-1].end_pos or 0 if tokens else 0):
        kind = match.lastgroup or ""
        if kind == "WORD":
            tokens += lexicon.tokens(text, *match.span(kind))
            continue
        token = Token(kind, _SERIES.get(match[kind], match[kind]), match.start(kind), end_pos=match.end())
        if kind == "BAR":
            closes = opened and opened[-1] == token[0] and tokens[-1].type in _ENDS_OPERAND
            token.type = kind = "BAR_CLOSE" if closes else "BAR_OPEN"
        if kind in ("OPEN", "BAR_OPEN", "CLOSE", "BAR_CLOSE"):
            _match_brackets(token, opened)
        elif kind == "SERIES" and sum(each.type == kind for each in tokens) >= MAX_SERIES:
            raise UnreadableError(TOO_MANY_SERIES, token.start_pos)
        elif kind in ("NUMBER", "ROOT", "DERIVATIVE", "STRAY"):
            _check(token, lexicon)
        tokens.append(token)
    if opened:
        raise UnreadableError(NOT_CLOSED, opened[-1].start_pos)
    return tokens


def _match_brackets(token: Token, opened: list[Token]) -> None:
    if token.type.endswith("OPEN"):
        opened.append(token)
        if len(opened) > MAX_NESTING:
            raise UnreadableError(TOO_DEEP, token.start_pos)
    elif not opened:
        raise UnreadableError(NOT_OPENED, token.start_pos)
    elif _CLOSERS[(opener := opened.pop())[-1]] != token[-1]:
        raise UnreadableError(NOT_CLOSED, opener.start_pos)


def _check(token: Token, lexicon: KnownNames) -> None:
    if token.type == "NUMBER":
        # 3e-2 may be 3·e - 2, but nobody writes a factor of 1, as in 1e-8.
        if not token.startswith(("1e-", "1E-")) and any(lexicon.declares(e) for e in "eE" if e in token):
            raise UnreadableError(WHICH_E, token.start_pos)
    elif token.type == "ROOT":
        raise UnreadableError(SQUARE_ROOTS_ONLY, token.start_pos)
    elif token.type == "DERIVATIVE":
        raise UnreadableError(NOT_WORKED_OUT, token.start_pos)
    elif token.isalpha():
        raise lexicon.unknown(token, token.start_pos or 0)
    else:
        raise UnreadableError(STRAY.format(text=token[:20]), token.start_pos)
