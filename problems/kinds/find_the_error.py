"""Find the first wrong line in someone else's forward pass, and put it right."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from typing import Annotated, Self

import numpy as np
from markupsafe import Markup
from numpy.random import Generator
from pydantic import Field, model_validator

from problems.answers.choices import lettered, read_choices, spell
from problems.answers.numbers import read_number
from problems.cells.choosing import CellOption, either_cell
from problems.cells.files import cell_file
from problems.cells.mistakes import mistake_of
from problems.cells.network import Network
from problems.cells.pages import described
from problems.convention import Convention
from problems.errors import BadProblemError, one_of
from problems.kinds.forward_backward import pass_of
from problems.kinds.forward_backward.forward import TOLERANCE, Forward, ForwardGiven, ForwardOptions
from problems.marking.marker import carried
from problems.marking.misconceptions import KNOWN, known
from problems.marking.mistakes import FORWARD
from problems.marking.tolerance import within
from problems.marks import CORRECT, WRONG, Mark
from problems.parts import NumericKey, Part
from problems.problem import BuiltInOptions, Model, Problem, Samples, Setting
from problems.randomness import pick
from problems.text import Language, Text, with_minus
from problems.typeset import markdown
from problems.worksheet.arithmetic import Value, rounded
from problems.worksheet.expression import ATOM, SUM, Reference
from problems.worksheet.graph import Step, Worksheet
from problems.worksheet.rounding import DECIMALS
from problems.worksheet.typesetting import echoed, named
from problems.worksheet.working import for_numbers_put_in, weighted_sums
from problems.worksheet.writing import TEXT, Writer

_MAX_STEPS = 4
_PLAINLY_WRONG = 10 * TOLERANCE
_ON_PAPER = replace(TEXT, times=" × ", minus=" − ", negative="−")
_IN_THIS_LINE = {"zero-initial-state": Text("Initial state taken as zero in this line", "这一行把初始状态当成了零")}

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


def _faults(cell: str) -> dict[str, Text]:
    own = (mistake_of(rule) for rule in cell_file(cell).mistakes if rule.feedback)
    return {mistake.id: mistake.name for mistake in (*FORWARD, *own)} | _IN_THIS_LINE


class Options(BuiltInOptions):
    cell: CellOption = None
    steps: Annotated[int, Field(ge=2, le=_MAX_STEPS), Setting(Text("Time steps", "时间步数"))] = 2


class WorkedLine(Model):
    working: Annotated[str, Field(max_length=300)]
    """Plain text."""
    value: Annotated[float, Field(ge=-1e6, le=1e6)]


class Given(Model):
    network: Network
    lines: Annotated[list[WorkedLine], Field(min_length=2, max_length=12 * _MAX_STEPS)]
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
        if self.mistake not in (faults := _faults(network.cell)):
            raise BadProblemError("mistake", one_of(faults))
        return self


def _number(value: float) -> str:
    return with_minus(f"{value:z.{DECIMALS}f}")


def _working(sheet: Worksheet, step: Step, values: Mapping[str, Value]) -> str:
    """A line with its numbers put in: a gate's weighted sum term by term, then added up."""
    numbers = {**values, **weighted_sums([step], values)}

    def leaf(reference: Reference) -> tuple[str, int]:
        value = numbers[name := sheet.id_of(reference)]
        return with_minus(f"{value:g}") if name in sheet.given else _number(value), SUM if value < 0 else ATOM

    return " = ".join(map(Writer(_ON_PAPER, leaf), for_numbers_put_in(step) or [step.formula]))


def _spoil(rng: Generator, forward: Forward) -> tuple[str, list[WorkedLine]]:
    """A mistake, and the working of someone who makes it once. Each mistake is as likely as any other."""
    task, values = forward.task, dict(forward.values)
    chances: dict[str, list[Step]] = {}
    for name, asked in task.asked.items():
        for wrong_route in asked.curated:
            [wrong] = wrong_route.route
            # Written out, the sign inside σ would show at a glance.
            if (
                wrong_route.mistake.id != "sigmoid-sign"
                and abs(wrong.evaluate(values) - values[name]) >= _PLAINLY_WRONG
            ):
                chances.setdefault(wrong_route.mistake.id, []).append(wrong)
    mistake = pick(rng, list(chances))
    spoiled, lines = pick(rng, chances[mistake]), []
    for step in (spoiled if step.id == spoiled.id else step for step in task.work):
        working = _working(task.sheet, step, values)
        values[step.id] = round(step.evaluate(values), DECIMALS)
        lines.append(WorkedLine(working=working, value=values[step.id]))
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
        self._forward: Forward = pass_of(given.network.cell, "forward")(
            ForwardGiven.model_construct(**dict(given.network))
        )
        self._steps = self._forward.task.work
        if len(given.lines) != len(self._steps):
            raise BadProblemError("lines", _LINE_COUNT.format(count=len(self._steps)))
        self._wrong = [place for place, line in enumerate(given.lines) if not self._is_right(place, line.value)]
        if not self._wrong:
            raise BadProblemError("lines", Text("No line is wrong.", "没有任何一行出错。"))

    def _right_value(self, place: int) -> float:
        return float(self._forward.values[self._steps[place].id])

    def _is_right(self, place: int, value: float) -> bool:
        return bool(within(abs(value - self._right_value(place)), TOLERANCE))

    def _accepts(self, place: int, value: float) -> bool:
        return self._forward.marker.accepts(self._steps[place].id, np.float64(value))

    @classmethod
    def draw(cls, rng: Generator, options: Options, convention: Convention, count: int) -> Sequence[Self]:
        def given() -> Given:
            source = pass_of(options.cell or either_cell(rng), "forward")
            [forward] = source.draw(rng, ForwardOptions(steps=options.steps), convention, 1)
            mistake, lines = _spoil(rng, forward)
            return Given(network=forward.to_json()["given"], lines=lines, mistake=mistake)

        return [cls(given()) for _ in range(count)]

    def _label(self, step: Step) -> str:
        return self._forward.notation.of_id(step.id)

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
                marks["value"] = carried()
        return {name: marks[name] for name in values}

    def _is_copy(self, place: int, value: float) -> bool:
        return bool(within(abs(value - self.given.lines[place].value), TOLERANCE))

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
                named(self._forward.notation, step.id).html, line.working, _number(line.value)
            )
            for step, line in zip(self._steps, self.given.lines, strict=True)
        )
        return (
            markdown(_STATEMENT.render(language), cell=self._forward.notation.cell.title.render(language))
            + described(self._forward.notation, self._forward.values, language)
            + markdown(_THEIR_WORK.render(language))
            + Markup('<ol type="A" class="working">{}</ol>').format(lines)
        )

    def solution(self, language: Language) -> Markup:
        first = self._wrong[0]
        verdict = markdown(
            _VERDICT.render(language),
            letter=spell([first]).upper(),
            shown=_number(self.given.lines[first].value),
            right=_number(self._right_value(first)),
            mistake=_faults(self.given.network.cell)[self.given.mistake].render(language),
        )
        return verdict + self._forward.solution(language)
