"""The one grammar of formulas, and the refusal of what it would otherwise have to guess."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import cache
from typing import Any, Literal, NamedTuple

from lark import Lark, Token, UnexpectedToken
from lark.lexer import Lexer

from problems.answers.expression import (
    Expression,
    FunctionCall,
    Numeral,
    Power,
    Product,
    Sign,
    Sum,
    Symbol,
)
from problems.answers.spelling import DERIVATIVES
from problems.answers.tokens import KnownNames, tokenize
from problems.answers.typed import Typed
from problems.errors import UnreadableError
from problems.text import Text

MAX_POWER = 1000
MAX_MAGNITUDE = 50

ENDS_EARLY = Text("The formula ends where something more is needed.", "公式不完整，后面还缺少内容。")
MISSING_BEFORE = Text("Something is missing before “{text}”.", "“{text}”前面缺少内容。")
NO_COMMAS = Text("Type one formula, with a point for decimals.", "请只写一个公式，小数请用“.”。")
NO_ARGUMENT = Text(
    "{name} needs an argument in brackets, as in {name}(x).", "{name} 后面需要带括号的自变量，例如 {name}(x)。"
)
UNCLEAR_DIVISOR = Text(
    "It is unclear how much is divided by. Add brackets: (a/b)*c or a/(b*c).",
    "分母的范围不明确，请加括号：(a/b)*c 或 a/(b*c)。",
)
UNCLEAR_EXPONENT = Text(
    "It is unclear what this power covers. Add brackets, as in e^(2x) or tanh(x)^2.",
    "乘方的范围不明确，请加括号，例如 e^(2x) 或 tanh(x)^2。",
)
UNCLEAR_ARGUMENT = Text(
    "It is unclear where the function's argument ends. Put it in brackets.", "函数自变量的范围不明确，请用括号括起来。"
)
UNCLEAR_NUMBER = Text(
    "Put * before this number if it multiplies, or ^ if it is a power.",
    "这个数若是因子，请在前面加 *；若是指数，请加 ^。",
)
UNCLEAR_INVERSE = Text(
    "A power on a function's name must be whole, and -1 could mean the inverse. For a reciprocal, write 1/f(x).",
    "写在函数名上的指数必须是整数，而 -1 可能表示反函数。倒数请写成 1/f(x)。",
)
UNCLEAR_PRIME = Text(
    "A prime goes on σ or tanh, as in σ'(x). Work other derivatives out.",
    "撇号只能写在 σ 或 tanh 上，例如 σ'(x)。其他导数请求出来。",
)
POWER_TOO_LARGE = Text(f"The power is too large: the limit is {MAX_POWER}.", f"指数过大：上限为 {MAX_POWER}。")
OUT_OF_RANGE = Text(
    f"The number is out of range: powers of ten run from -{MAX_MAGNITUDE} to {MAX_MAGNITUDE}.",
    f"数值超出范围：10 的指数须在 -{MAX_MAGNITUDE} 到 {MAX_MAGNITUDE} 之间。",
)

# Signs, powers and bare arguments do not nest without brackets, so the limit on brackets bounds a tree's depth.
GRAMMAR = """
?either:   both | both (OR both)+ -> joined
?both:     relation | relation (AND relation)+ -> joined
?relation: sum | sum (COMPARE sum)+
?sum:      term | term (SIGN term)+
?term:     product | SIGN product -> signed
?product:  factor | factor (factor | TIMES operand | OVER operand)+
?operand:  factor | SIGN factor -> signed
?factor:   base
         | base POWER exponent -> power
         | E POWER exponent -> exponential
         | head (simple | NUMBER NAME) -> bare_call
         | SERIES product -> series
?base:     atom | atom TRANSPOSE -> transposed
?exponent: atom | SIGN atom -> signed
?atom:     NUMBER -> number
         | NAME -> name
         | group
         | group PRIME -> primed
         | listed -> concatenation
         | fraction
         | call
         | call PRIME -> primed
         | POW OPEN sum COMMA sum CLOSE -> pow
?simple:   NUMBER -> number | NAME -> name | fraction
call:      head (group | listed)
head:      FUNCTION PRIME? (POWER degree)?
?degree:   half | SIGN half -> signed
fraction:  FRAC half half
?half:     NUMBER -> number | NAME -> name | group
group:     OPEN either CLOSE | BAR_OPEN sum BAR_CLOSE
listed:    OPEN either (COMMA either)+ CLOSE

%declare NUMBER NAME E FUNCTION POW SERIES FRAC PRIME TRANSPOSE POWER TIMES OVER SIGN COMPARE AND OR
%declare OPEN CLOSE BAR_OPEN BAR_CLOSE COMMA
"""
_SIGNS: dict[str, Sign] = {"/": "/", "./": "/", "@": "@", "⊙": "⊙", ".*": "⊙"}

Edge = Literal["number", "name", "function", "bracket", "ratio", "argument", "exponent", "coefficient"]


class Span(NamedTuple):
    """A subtree with how its text starts and ends, which decides what may stand beside it."""

    node: Expression
    start: int
    stop: int
    opens: Edge
    closes: Edge


class Head(NamedTuple):
    function: str
    power: Expression | None
    start: int

    def on(self, *arguments: Expression) -> Expression:
        node: Expression = FunctionCall(self.function, arguments, self.start)
        if self.function == "square" and len(arguments) == 1:
            node = Power(arguments[0], Numeral("2"), self.start)
        return Power(node, self.power, self.start) if self.power else node


class Listed(NamedTuple):
    """A function's arguments, or the pieces of [h, x]."""

    nodes: tuple[Expression, ...]
    opener: Token
    comma: Token
    stop: int


class _Builder:
    """Lark calls the method of a rule's name with the rule's children."""

    def number(self, children: Sequence[Any]) -> Span:
        [token] = children
        digits = token.replace(",", ".").lower()
        if digits[0] == ".":  # mpmath cannot read ".0"
            digits = "0" + digits
        _, _, exponent = digits.partition("e")
        if len(exponent) > 4 or ((exponent or len(digits) > 20) and abs(Decimal(digits).adjusted()) > MAX_MAGNITUDE):
            raise UnreadableError(OUT_OF_RANGE, token.start_pos)
        return Span(Numeral(digits), token.start_pos, token.end_pos, "number", "number")

    def name(self, children: Sequence[Any]) -> Span:
        [token] = children
        return Span(token.value, token.start_pos, token.end_pos, "name", "name")

    def group(self, children: Sequence[Any]) -> Span:
        opener, inner, closer = children
        node = inner.node
        if opener.type == "BAR_OPEN":
            node = FunctionCall("abs" if opener == "|" else "norm", (node,), opener.start_pos)
        return Span(node, opener.start_pos, closer.end_pos, "bracket", "bracket")

    def listed(self, children: Sequence[Any]) -> Listed:
        return Listed(tuple(span.node for span in children[1::2]), children[0], children[2], children[-1].end_pos)

    def concatenation(self, children: Sequence[Any]) -> Span:
        [listed] = children
        if listed.opener != "[":
            raise UnreadableError(NO_COMMAS, listed.comma.start_pos)
        start = listed.opener.start_pos
        return Span(FunctionCall("concat", listed.nodes, start), start, listed.stop, "bracket", "bracket")

    def transposed(self, children: Sequence[Any]) -> Span:
        span, mark = children
        return Span(
            FunctionCall("transpose", (span.node,), mark.start_pos), span.start, mark.end_pos, span.opens, "bracket"
        )

    def series(self, children: Sequence[Any]) -> Span:
        """Σ_t covers the whole product after it."""
        sign, span = children
        return Span(
            FunctionCall(sign.value, (span.node,), sign.start_pos), sign.start_pos, span.stop, "function", span.closes
        )

    def relation(self, children: Sequence[Any]) -> Span:
        links = [
            FunctionCall(sign.value, (left.node, right.node), sign.start_pos)
            for left, sign, right in zip(children[:-1:2], children[1::2], children[2::2], strict=True)
        ]
        node = links[0] if len(links) == 1 else FunctionCall("and", tuple(links), links[0].place)
        return Span(node, children[0].start, children[-1].stop, "bracket", "bracket")

    def joined(self, children: Sequence[Any]) -> Span:
        node = FunctionCall(children[1].value, tuple(span.node for span in children[::2]), children[1].start_pos)
        return Span(node, children[0].start, children[-1].stop, "bracket", "bracket")

    def signed(self, children: Sequence[Any]) -> Span:
        sign, span = children
        node = Sum(((True, span.node),), sign.start_pos) if sign.value == "-" else span.node
        return Span(node, sign.start_pos, span.stop, span.opens, span.closes)

    def sum(self, children: Sequence[Any]) -> Span:
        first, last = children[0], children[-1]
        terms: list[tuple[bool, Expression]] = [*first.node.terms] if type(first.node) is Sum else [(False, first.node)]
        terms += ((sign.value == "-", span.node) for sign, span in zip(children[1::2], children[2::2], strict=True))
        return Span(Sum(tuple(terms), first.start), first.start, last.stop, first.opens, last.closes)

    def product(self, children: Sequence[Any]) -> Span:
        first = left = children[0]
        factors: list[tuple[Sign, Expression]] = [("*", first.node)]
        operator = slash = None
        for child in children[1:]:
            if type(child) is Token:
                operator = child
                continue
            divides = operator is not None and operator.type == "OVER"
            if operator is None:
                _check_neighbours(left, child, slash)
            elif divides and left.closes == "argument" and child.opens != "function":
                raise UnreadableError(UNCLEAR_ARGUMENT, operator.start_pos)
            factors.append((_SIGNS.get(operator or "", "*"), child.node))
            left, slash, operator = child, operator if divides else None, None
        return Span(Product(tuple(factors), first.start), first.start, left.stop, first.opens, left.closes)

    def fraction(self, children: Sequence[Any]) -> Span:
        command, above, below = children
        opens: Edge = "ratio" if type(above.node) is type(below.node) is Numeral else "bracket"
        node = Product((("*", above.node), ("/", below.node)), command.start_pos)
        return Span(node, command.start_pos, below.stop, opens, "bracket")

    def power(self, children: Sequence[Any]) -> Span:
        base, _, exponent = children
        node = Power(base.node, _bounded(exponent), base.start)
        # h^2x is h²·x to everyone; 2^2x and h^ax are not so plain.
        loose = exponent.closes == "name" or (exponent.closes == "number" and type(base.node) is Numeral)
        closes: Edge = "exponent" if loose else "bracket"
        return Span(node, base.start, exponent.stop, base.opens, closes)

    def exponential(self, children: Sequence[Any]) -> Span:
        e, _, exponent = children
        edges: dict[Edge, Edge] = {"number": "coefficient", "name": "exponent"}
        closes = edges.get(exponent.closes, "bracket")
        return Span(FunctionCall("exp", (_bounded(exponent),), e.start_pos), e.start_pos, exponent.stop, "name", closes)

    def pow(self, children: Sequence[Any]) -> Span:
        name, _, base, _, exponent, closer = children
        node = Power(base.node, _bounded(exponent), name.start_pos)
        return Span(node, name.start_pos, closer.end_pos, "function", "bracket")

    def head(self, children: Sequence[Any]) -> Head:
        name, *rest = children
        function = "sqrt" if name.value == "√" else name.value
        if len(rest) % 2:
            function = _primed(function, rest[0])
        if len(rest) < 2:
            return Head(function, None, name.start_pos)
        power = rest[-1]
        if not _is_plain_degree(power.node):
            raise UnreadableError(UNCLEAR_INVERSE, power.start)
        return Head(function, _bounded(power), name.start_pos)

    def call(self, children: Sequence[Any]) -> Span:
        head, argument = children
        arguments = argument.nodes if type(argument) is Listed else (argument.node,)
        return Span(head.on(*arguments), head.start, argument.stop, "function", "bracket")

    def primed(self, children: Sequence[Any]) -> Span:
        """σ(z)' is σ'(z), but in σ(2z)' the prime may or may not reach the 2z."""
        span, prime = children
        if type(span.node) is not FunctionCall or [*map(type, span.node.arguments)] != [Symbol]:
            raise UnreadableError(UNCLEAR_PRIME, prime.start_pos)
        node = FunctionCall(_primed(span.node.function, prime), span.node.arguments, span.start)
        return Span(node, span.start, prime.end_pos, span.opens, "bracket")

    def bare_call(self, children: Sequence[Any]) -> Span:
        head, argument, *names = children
        if names:
            if head.function == "sqrt":
                raise UnreadableError(UNCLEAR_ARGUMENT, names[0].start_pos)
            argument = self.product([self.number([argument]), self.name(names)])
        return Span(head.on(argument.node), head.start, argument.stop, "function", "argument")


def _check_neighbours(left: Span, right: Span, slash: Token | None) -> None:
    """Refuse a product without a sign wherever readers differ on it."""
    touching = left.stop == right.start
    cause = None
    if slash and (touching or slash.end_pos != left.start):  # 1/2x and a / b c, but not 1/2 x
        cause = UNCLEAR_DIVISOR
    elif left.closes == "argument" and right.opens != "function":  # tanh c x
        cause = UNCLEAR_ARGUMENT
    elif left.closes == "coefficient" or (left.closes == "exponent" and touching and right.opens == "name"):  # e^2x
        cause = UNCLEAR_EXPONENT
    elif (right.opens == "number" and touching) or (left.closes == "number" and right.opens in ("number", "ratio")):
        cause = UNCLEAR_NUMBER  # tanh(c)2 and 1½
    if cause:
        raise UnreadableError(cause, right.start)


def _is_plain_degree(power: Expression) -> bool:
    match power:
        case Numeral(digits):
            return digits.isdigit()
        case Sum([(True, Numeral(digits))]):
            return digits.isdigit() and digits.lstrip("0") != "1"
    return False


def _bounded(exponent: Span) -> Expression:
    if type(exponent.node) is Numeral and float(exponent.node.digits) > MAX_POWER:
        raise UnreadableError(POWER_TOO_LARGE, exponent.start)
    return exponent.node


def _primed(function: str, prime: Token) -> str:
    derivative = function + "'" * prime.count("'")
    if derivative not in DERIVATIVES:
        raise UnreadableError(UNCLEAR_PRIME, prime.start_pos)
    return derivative


class _Ready(Lexer):
    """Hands over tokens that are already made."""

    def __init__(self, configuration: object) -> None:
        pass

    def lex(self, tokens: Sequence[Token]) -> Iterator[Token]:  # type: ignore[override]  # Lark's simple interface
        return iter(tokens)


@cache
def _parser() -> Any:
    return Lark(GRAMMAR, start="either", parser="lalr", lexer=_Ready, transformer=_Builder())


def parse(typed: Typed, lexicon: KnownNames) -> Expression:
    """Places, those of errors too, count in the text as it was typed."""
    typed = lexicon.respelled(typed)
    try:
        tokens = tokenize(typed.text.rstrip(), lexicon)
        try:
            span: Span = _parser().parse(tokens)
        except UnexpectedToken as error:
            raise _explained(error.token, tokens) from None
    except UnreadableError as error:
        raise typed.refuse(error.cause, error.place or 0) from None
    return span.node if typed.places == range(len(typed.places)) else _placed(span.node, typed.places)


def _placed(node: Expression, places: Sequence[int]) -> Expression:
    match node:
        case Symbol(name, index, at):
            return Symbol(name, index, places[at])
        case Sum(terms, at):
            return Sum(tuple((minus, _placed(term, places)) for minus, term in terms), places[at])
        case Product(factors, at):
            return Product(tuple((sign, _placed(factor, places)) for sign, factor in factors), places[at])
        case Power(base, exponent, at):
            return Power(_placed(base, places), _placed(exponent, places), places[at])
        case FunctionCall(function, arguments, at):
            return FunctionCall(function, tuple(_placed(argument, places) for argument in arguments), places[at])
    return node


def _explained(token: Token, tokens: Sequence[Token]) -> UnreadableError:
    before = tokens[: next((n for n, each in enumerate(tokens) if each is token), len(tokens))]
    last = before[-1] if before else None
    if last and last.type in ("FUNCTION", "POW"):
        return UnreadableError(NO_ARGUMENT.format(name=last), last.start_pos)
    if token.type == "$END":
        return UnreadableError(ENDS_EARLY, last.end_pos if last else 0)
    causes = {"COMMA": NO_COMMAS, "PRIME": UNCLEAR_PRIME, "TRANSPOSE": UNCLEAR_EXPONENT}
    cause = causes.get(token.type, MISSING_BEFORE.format(text=token))
    if token.type == "POWER" and last and last.type in ("NUMBER", "NAME", "CLOSE"):
        cause = UNCLEAR_EXPONENT
    return UnreadableError(cause, token.start_pos)
