"""An instructor's own question with a formula for its key."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from math import prod
from typing import Annotated, Self

from markupsafe import Markup
from pydantic import BeforeValidator, Field, TypeAdapter, model_validator

from problems.answers.formulas import formula_help, read_formula
from problems.answers.names import Vocabulary
from problems.answers.symbols import DOMAINS, Declaration, Domain, declarations_in, read_declaration, sizings
from problems.errors import BadProblemError, UnreadableError, located
from problems.instructor_question import ANSWER, OwnProblem, OwnQuestion, Prompt, reading
from problems.marking.equivalence import Key
from problems.marking.formula_box import FormulaBox, TypedFormula
from problems.marking.space import Space, Variable
from problems.marks import CORRECT, Mark
from problems.parts import Part
from problems.problem import Authored, Model, Samples, Setting
from problems.text import Language, Text
from problems.worksheet.arithmetic import plain_shape

MAX_SYMBOLS = 60
MAX_ENTRIES = 1500

_TOO_MANY_ENTRIES = Text(
    f"The symbols have more than {MAX_ENTRIES:,} entries in all. Use fewer matrices, or letters for their sizes.",
    f"各符号的元素总数超过了 {MAX_ENTRIES:,} 个。请减少矩阵的个数，或用字母表示维度。",
)
_IS_A_SIZE = Text("{name} is a size, so it cannot have a shape itself.", "{name} 表示维度，它本身不能再有形状。")
_TAKING = Text("{said} (Here {sizes}.)", "{said}（这里取 {sizes}。）")
_DESCRIBED = Text("`{name}` ({notes})", "`{name}`（{notes}）")
_VECTOR = Text("a vector of {size}", "{size} 维向量")


class SymbolSpec(Model):
    shape: tuple[str | int, ...] = ()
    domain: Domain = "real"


_SPECS = TypeAdapter(dict[str, SymbolSpec | None])


def _listed(symbols: object) -> object:
    """A mapping, and the one line that a form sends, both become declarations such as W[n,m] and k:integer."""
    if not isinstance(symbols, Mapping):
        return declarations_in(symbols) if isinstance(symbols, str) else symbols
    with located():
        specs = {name: spec or SymbolSpec() for name, spec in _SPECS.validate_python(symbols).items()}
    return [
        name + (f"[{','.join(map(str, spec.shape))}]" if spec.shape else "") + f":{spec.domain}".removesuffix(":real")
        for name, spec in specs.items()
    ]


KeyText = Annotated[
    str,
    Setting(
        Text("Answer", "答案"), Text("Any formula with the same values earns the marks.", "与它恒等的公式都能得分。")
    ),
]
Symbols = Annotated[
    tuple[str, ...],
    Field(max_length=MAX_SYMBOLS),
    BeforeValidator(_listed, json_schema_input_type=list[str] | dict[str, SymbolSpec]),
    Setting(
        Text("Symbols", "符号"),
        Text(
            "The names that an answer may use, such as o, c_t, h_prev. Each stands for any real number, unless you "
            "give it a shape or a domain: W[n,m], h[n], w:positive, k:integer.",
            "答案中可以使用的符号，例如 o, c_t, h_prev。每个符号代表任意实数，"
            "也可以指定形状或取值范围：W[n,m], h[n], w:positive, k:integer。",
        ),
    ),
]


class _Trial:
    """The question with a value for each size letter. An answer may use those letters as numbers."""

    def __init__(self, key: str, vocabulary: Vocabulary, symbols: Sequence[Declaration], sizes: dict[str, int]) -> None:
        self.sizes = sizes
        free = {each.name: Variable(plain_shape(*each.sized(sizes)), each.domain) for each in symbols}
        if sum(prod(shape) for shape, _ in free.values()) > MAX_ENTRIES:
            raise BadProblemError("symbols", _TOO_MANY_ENTRIES)
        for letter in sizes:
            if free.pop(letter, Variable()).shape:
                raise BadProblemError("symbols", _IS_A_SIZE.format(name=letter))
        self.box = FormulaBox(vocabulary, Space(free, fixed=sizes))
        with reading("key"):
            tree = read_formula(key, vocabulary)
            if misfit := self.box.meaning(tree).misfit:
                raise UnreadableError(self._with_sizes(misfit))
            self.key: Key = self.box.key(tree)

    def mark(self, answer: TypedFormula) -> Mark:
        mark = self.box.mark(self.key, answer)
        return replace(mark, feedback=self._with_sizes(mark.feedback)) if mark.feedback else mark

    def _with_sizes(self, said: Text) -> Text:
        sizes = ", ".join(f"{letter} = {size}" for letter, size in self.sizes.items())
        return _TAKING.format(said=said, sizes=sizes) if sizes else said


@lru_cache(maxsize=256)
def _trials(key: str, symbols: tuple[str, ...]) -> list[_Trial]:
    with reading("symbols"):
        declared = [read_declaration(symbol) for symbol in symbols]
        every = sizings(declared)
        vocabulary = Vocabulary(dict.fromkeys((*(each.name for each in declared), *every[0])))
    return [_Trial(key, vocabulary, declared, sizes) for sizes in every]


def _described(symbol: Declaration) -> str | Text:
    size = symbol.shape_text()
    notes = [_VECTOR.format(size=size) if len(symbol.shape) == 1 else Text.same(size)] if size else []
    notes += [DOMAINS[symbol.domain]] if symbol.domain != "real" else []
    joined = Text(", ".join(note.en for note in notes), "，".join(note.zh for note in notes))
    return _DESCRIBED.format(name=symbol.name, notes=joined) if notes else symbol.name


class FormulaGiven(OwnQuestion):
    key: KeyText
    symbols: Symbols

    @model_validator(mode="after")
    def _readable(self) -> Self:
        _trials(self.key, self.symbols)
        return self


class FormulaOptions(FormulaGiven, Authored):
    needed_with_prompt = ("key", "symbols")

    prompt: Prompt = r"$h = o \cdot \tanh(c), \quad \partial h / \partial c = {?}$"
    key: KeyText = "o*(1-tanh(c)^2)"
    symbols: Symbols = ("o", "c")


class Formula(OwnProblem[FormulaGiven, FormulaOptions]):
    kind = "formula"
    title = Text("Your own question: a formula", "自编题：公式")
    summary = Text(
        "You write the question and one right formula; any equal formula earns the marks.",
        "由你给出题干和一个正确的公式，与之恒等的写法都能得分。",
    )
    given_model = FormulaGiven
    options_model = FormulaOptions
    correctable = ("key",)

    def __init__(self, given: FormulaGiven) -> None:
        super().__init__(given)
        self._first, *self._other_sizes = _trials(given.key, given.symbols)
        self._box, self._key = self._first.box, self._first.key

    def ask(self) -> Sequence[Part]:
        symbols = [read_declaration(symbol) for symbol in self.given.symbols]
        guide = formula_help(tuple(map(_described, symbols)), arrays=any(each.shape for each in symbols))
        return [Part("answer", "formula", ANSWER, ANSWER, help=guide)]

    def solution(self, language: Language) -> Markup:
        return self.explained(language, self._box.echo(self._key.formula))

    def key(self) -> dict[str, str]:
        return {"answer": self.given.key}

    def read(self, part: Part, typed: str) -> TypedFormula:
        answer = self._box.read(typed, self._key)
        for trial in self._other_sizes:
            trial.box.meaning(answer.tree)  # It may be too large with those.
        return answer

    def mark(self, values: Mapping[str, TypedFormula]) -> Mapping[str, Mark]:
        mark = self._first.mark(values["answer"])
        for trial in self._other_sizes if mark is CORRECT else ():
            mark = trial.mark(trial.box.meaning(values["answer"].tree))
        return {"answer": mark}

    def echo(self, part: Part, value: TypedFormula) -> Markup:
        return self._box.echo(value.formula)

    def gist(self, part: Part, value: TypedFormula) -> str:
        return self._box.gist(value)

    def samples(self) -> Samples:
        printed = self._box.text(self._key.formula)
        return Samples(
            right=[{"answer": f"= {self.given.key}"}],
            wrong=[{"answer": f"({printed}) + 1"}],
            invalid=[{"answer": "(1 +"}],
        )
