"""Find the first wrong line in someone else's forward pass, and put it right."""

import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Annotated, Self

from markupsafe import Markup
from numpy.random import Generator
from pydantic import Field, model_validator
from sympy import Symbol

from problems.answers.choices import lettered, read_choices, spell
from problems.answers.numbers import read_number
from problems.convention import Convention
from problems.engine.arithmetic import FLOATS, rounded
from problems.engine.names import at
from problems.engine.network import Network
from problems.engine.notation import Notation
from problems.engine.printing import Style, write
from problems.engine.worksheet import Step, run, worksheet_of
from problems.errors import BadProblemError, one_of
from problems.kinds._cell_choice import CellOption, either_cell
from problems.kinds._chance import pick
from problems.kinds._forward import TOLERANCE, Forward, ForwardOptions
from problems.kinds._misconceptions import KNOWN, known
from problems.kinds._sheet_html import described, echoed, worked
from problems.kinds.gru_forward import GruForward
from problems.kinds.lstm_forward import LstmForward
from problems.kinds.rnn_forward import RnnForward
from problems.marking.mistakes import CARRIED, FORWARD
from problems.marking.paper import Paper, Route, follow
from problems.marking.tolerance import DECIMALS, narrowed, within
from problems.marks import CORRECT, WRONG, Mark
from problems.parts import NumericKey, Part
from problems.problem import Model, Problem, Samples, Setting
from problems.text import Language, Text, with_minus
from problems.typeset import markdown, mathml

_MAX_STEPS = 4
_PLAINLY_WRONG = 10 * TOLERANCE
_SOURCES: dict[str, type[Forward]] = {source.cell: source for source in (LstmForward, GruForward, RnnForward)}
_DOUBLE_BRACKETS = re.compile(r"\((\(−[\d.]+\))\)")
_FAULTS = {mistake.id: mistake.name for mistake in FORWARD} | {
    "zero-initial-state": Text("Initial state taken as zero in this line", "这一行把初始状态当成了零")
}

_TOO_LARGE = Text(
    f"The network needs one unit, one input, at most {_MAX_STEPS} steps, and no targets or readout.",
    f"网络只能有一个隐藏单元和一个输入，最多 {_MAX_STEPS} 个时间步，且不能有 targets 或 readout。",
)
_LINE_COUNT = Text("This network needs {count} lines.", "这个网络需要 {count} 行。")
_STATEMENT = Text(
    "A classmate ran this @cell forward by hand, and made one mistake.",
    "一位同学手算了下面这个 @cell 的前向传播，其中犯了一个错误。",
)
_THEIR_WORK = Text("**Their working**, rounded to four decimals:", "**这位同学的计算过程**（保留四位小数）：")
_FIRST_WRONG = Text("The first wrong line", "第一处出错的行")
_RIGHT_VALUE = Text("The right value for that line", "该行的正确结果")
_VERDICT = Text(
    "Line @letter is the first wrong one: it gives @shown, and should give @right. The mistake is “@mistake”. "
    "Any later line only passes the error on. Here is the right working.",
    "第一处错误在 @letter 行：算得 @shown，正确结果应为 @right。错因：@mistake。"
    "其后各行只是沿用了错误的结果。正确的过程如下。",
)


class Options(Model):
    cell: CellOption = None
    steps: Annotated[int, Field(ge=2, le=_MAX_STEPS), Setting(Text("Time steps", "时间步数"))] = 2


class Line(Model):
    working: Annotated[str, Field(max_length=300)]
    """Plain text."""
    value: Annotated[float, Field(ge=-1e6, le=1e6)]


class Given(Model):
    network: Network
    lines: Annotated[list[Line], Field(min_length=2, max_length=6 * _MAX_STEPS)]
    """One for each gate and state of each step, in the order of the equations."""
    mistake: str

    @model_validator(mode="after")
    def _fit_for_a_page(self) -> Self:
        network = self.network
        if (
            (network.hidden, network.inputs) != (1, 1)
            or network.steps > _MAX_STEPS
            or network.targets
            or network.readout
        ):
            raise BadProblemError("network", _TOO_LARGE)
        if self.mistake not in _FAULTS:
            raise BadProblemError("mistake", one_of(_FAULTS))
        return self


def _number(value: float) -> str:
    return with_minus(f"{value:z.{DECIMALS}f}")


def _working(route: Route, values: Mapping[str, float], computed: Mapping[str, object]) -> str:
    """A line with its numbers put in: a gate's weighted sum term by term, then added up."""
    values = run(route[:-1], values, FLOATS)
    last = route[-1]

    def show(symbol: str) -> str:
        name = at(symbol, last.times[0])
        text = _number(values[name]) if name in computed else with_minus(f"{values[name]:g}")
        return f"({text})" if values[name] < 0 and not symbol.startswith("a_") else text

    functions = {"Sigma": "σ({})", "tanh": "tanh({})", "Dot": "{} × {}", "Crossed": "{0} × {3} + {1} × {2}"}
    style = Style(show, functions, times=" × ", power="{}^{}", minus=" − ", infix=frozenset())
    sums = {Symbol(step.quantity): step.formula for step in route[:-1]}
    sides = [last.formula.xreplace(sums), *([last.formula] if sums and not last.formula.is_Symbol else [])]
    return _DOUBLE_BRACKETS.sub(r"\1", " = ".join(write(side, style) for side in sides))


def _spoil(rng: Generator, paper: Paper, truth: Mapping[str, float]) -> tuple[str, list[Line]]:
    """A mistake, and the working of someone who makes it once. Each mistake is as likely as any other."""
    chances: dict[str, list[tuple[str, Route]]] = {}
    for name, question in paper.questions.items():
        for fault, route, *_ in question.detours:
            # Written out, the sign inside σ would show at a glance.
            if fault.id != "sigmoid-sign" and abs(follow(route, truth, FLOATS) - truth[name]) >= _PLAINLY_WRONG:
                chances.setdefault(fault.id, []).append((name, route))
    mistake = pick(rng, list(chances))
    spoiled, detour = pick(rng, chances[mistake])
    values, lines = dict(truth), []
    for name, question in paper.questions.items():
        route = detour if name == spoiled else question.route
        working = _working(route, values, paper.sheet.steps)
        values[name] = round(follow(route, values, FLOATS), DECIMALS)
        lines.append(Line(working=working, value=values[name]))
    return mistake, lines


class FindTheError(Problem[Given, Options]):
    kind = "find-the-error"
    title = Text("Find the error", "找错")
    summary = Text(
        "Check a worked forward pass, find its first wrong line, and correct it.",
        "检查一份前向传播的计算过程，找出第一处错误并改正。",
    )
    topic = "forward"
    given_model = Given
    options_model = Options
    mistakes = known("error-inherited", "error-copied")

    def __init__(self, given: Given) -> None:
        super().__init__(given)
        self._sheet = worksheet_of(given.network)
        self._truth = self._sheet.run(self._sheet.given(given.network, FLOATS), FLOATS)
        self._steps: list[Step] = [step for step in self._sheet.forward if step.quantity in self._sheet.cell.textbook]
        if len(given.lines) != len(self._steps):
            raise BadProblemError("lines", _LINE_COUNT.format(count=len(self._steps)))
        self._wrong = [place for place, line in enumerate(given.lines) if not self._is_right(place, line.value)]
        if not self._wrong:
            raise BadProblemError("lines", Text("No line is wrong.", "没有任何一行出错。"))

    def _right_value(self, place: int) -> float:
        return float(self._truth[self._steps[place].id])

    def _is_right(self, place: int, value: float) -> bool:
        return within(abs(value - self._right_value(place)), TOLERANCE)

    def _accepts(self, place: int, value: float) -> bool:
        right = self._right_value(place)
        return within(abs(value - right), narrowed(TOLERANCE, abs(right)))

    @classmethod
    def draw(cls, rng: Generator, options: Options, convention: Convention, count: int) -> Sequence[Self]:
        def given() -> Given:
            source = _SOURCES[options.cell or either_cell(rng)]
            [forward] = source.draw(rng, ForwardOptions(steps=options.steps), convention, 1)
            mistake, lines = _spoil(rng, forward.paper, forward.values)
            return Given(network=forward.to_json()["given"], lines=lines, mistake=mistake)

        return [cls(given()) for _ in range(count)]

    def _label(self, step: Step) -> str:
        return Notation(self._sheet.cell).label(step.quantity, step.time)

    def ask(self) -> Sequence[Part]:
        choices = lettered(Text.same(f"${self._label(step)}$") for step in self._steps)
        return [
            Part("line", "choice", _FIRST_WRONG, _FIRST_WRONG, choices=choices),
            Part("value", "number", _RIGHT_VALUE, _RIGHT_VALUE, help=Text("To four decimals.", "保留四位小数。")),
        ]

    def key(self) -> dict[str, str]:
        return {"line": spell(self._wrong[:1]), "value": rounded(self._right_value(self._wrong[0]), DECIMALS)}

    def read(self, part: Part, typed: str) -> float:
        """A line's place, or a value."""
        return min(read_choices(part, typed)) if part.id == "line" else float(read_number(typed))

    def echo(self, part: Part, value: float) -> Markup | None:
        return echoed(value) if part.id == "value" else None

    def mark(self, values: Mapping[str, float]) -> Mapping[str, Mark]:
        first = self._wrong[0]
        chosen = int(values.get("line", first))
        marks = {"line": CORRECT if chosen == first else WRONG, "value": WRONG}
        if chosen in self._wrong[1:]:
            marks["line"] = Mark.mistaken(KNOWN["error-inherited"])
        if "value" in values:
            if self._accepts(first, values["value"]):
                marks["value"] = CORRECT
            elif self._is_copy(chosen, values["value"]):
                marks["value"] = Mark.mistaken(KNOWN["error-copied"])
            elif chosen in self._wrong and self._accepts(chosen, values["value"]):
                marks["value"] = Mark("carried", 1, feedback=CARRIED)
        return {name: marks[name] for name in values}

    def _is_copy(self, place: int, value: float) -> bool:
        return within(abs(value - self.given.lines[place].value), TOLERANCE)

    def numeric_keys(self, *, mistakes: bool = True) -> Mapping[str, Sequence[NumericKey]]:
        copied = KNOWN["error-copied"], Decimal(str(self.given.lines[self._wrong[0]].value))
        return {
            "value": [NumericKey(Decimal(self.key()["value"]), Decimal(str(TOLERANCE)), (copied,) if mistakes else ())]
        }

    def samples(self) -> Samples:
        key, lines = self.key(), self.given.lines
        return Samples(
            right=[{"line": key["line"].upper(), "value": f"≈ {key['value']}"}],
            wrong=[{"line": spell([place]), "value": str(line.value)} for place, line in enumerate(lines)],
            invalid=[key | {"line": "a,b"}, key | {"value": "?"}],
        )

    def public_data(self) -> dict[str, object]:
        return self.given.model_dump(mode="json", exclude={"mistake"}, exclude_unset=True)

    def statement(self, language: Language) -> Markup:
        lines = Markup().join(
            Markup('<li class="mb-1">{} = {} = <b>{}</b></li>').format(
                mathml(self._label(step)), line.working, _number(line.value)
            )
            for step, line in zip(self._steps, self.given.lines, strict=True)
        )
        return (
            markdown(_STATEMENT.render(language), cell=self.given.network.cell.upper())
            + described(self._sheet, self._truth, language)
            + markdown(_THEIR_WORK.render(language))
            + Markup('<ol type="A">{}</ol>').format(lines)
        )

    def solution(self, language: Language) -> Markup:
        first = self._wrong[0]
        verdict = markdown(
            _VERDICT.render(language),
            letter=spell([first]).upper(),
            shown=_number(self.given.lines[first].value),
            right=_number(self._right_value(first)),
            mistake=_FAULTS[self.given.mistake].render(language),
        )
        return verdict + worked(self._sheet, self._sheet.forward, self._truth, language)
