"""Choose weights that make a cell do a memory task. They are marked by running them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import groupby
from typing import Annotated, Self, get_args

import numpy as np
from markupsafe import Markup
from numpy.random import Generator

from problems.answers.numbers import read_vector
from problems.convention import Convention
from problems.engine.notation import Notation
from problems.errors import UnreadableError
from problems.kinds._cell_choice import GatedName, GatedOption, either_cell
from problems.kinds._chance import pick
from problems.kinds._memory_cell import OFF, ON, Array, Given, MemoryCell, Steps, Weights, failures
from problems.kinds._memory_tasks import TASKS, Bits, TaskName, trials
from problems.kinds._misconceptions import KNOWN, known
from problems.kinds._sheet_html import echoed, equations
from problems.kinds._sheet_parts import NAMES
from problems.marks import CORRECT, WRONG, Mark
from problems.parts import Mistake, Part
from problems.plots import line_chart
from problems.problem import Model, Problem, Samples, Setting
from problems.text import Language, Text, with_minus
from problems.typeset import markdown, mathml

_MAX_WEIGHT = 1000
_LEVELS = ((0, 1), (1, 0), (-1, 1), (1, -1), (0, -1))

_STATEMENT = Text(
    "Choose weights for this @cell. It has one hidden unit and starts from a zero state. "
    "Its input is $x_t = (u_t, v_t)$, where $u_t$ is @u_low or @u_high, and $v_t$ is @v_low or @v_high.",
    "请为下面的 @cell 设计权重。它只有一个隐藏单元，初始状态为零。"
    "输入为 $x_t = (u_t, v_t)$，其中 $u_t$ 取 @u_low 或 @u_high，$v_t$ 取 @v_low 或 @v_high。",
)
_MARKING = Text(
    r"The cell is *on* when $h_t \ge @on$ and *off* when $h_t \le @off$; it starts off, and must respond at the same "
    "step as its input. Your weights are run on test sequences of @steps steps, and any that work at every step "
    "earn full marks. Large weights make a gate act almost as a switch.",
    r"$h_t \ge @on$ 表示“开”，$h_t \le @off$ 表示“关”。单元起初是关的，并且要在输入到来的同一步作出反应。"
    "你的权重将在若干长为 @steps 步的测试序列上运行，只要每一步都符合要求就得满分。权重较大时，门的作用接近开关。",
)
_HELP = Text(
    "Four numbers: the weights on $h_{t-1}$, $u_t$ and $v_t$, then the bias.",
    "四个数：依次为 $h_{t-1}$、$u_t$、$v_t$ 的权重，以及偏置。",
)
_TOO_LARGE = Text(
    f"Keep each weight between -{_MAX_WEIGHT} and {_MAX_WEIGHT}.",
    f"每个权重须在 -{_MAX_WEIGHT} 到 {_MAX_WEIGHT} 之间。",
)
_INCOMPLETE = Text(
    "This row may be fine, but the cell can run only when every row has readable weights.",
    "这一行本身未必有错，但每一行的权重都填好且能识别之后，单元才能运行。",
)
_TOGETHER = Text(
    "The weights are judged together, so this row may be fine. The first row shows where they fail.",
    "各组权重是一起评判的，这一行本身未必有错。出错的情形见第一行的反馈。",
)
_FAILS = Text(
    "{cause}The weights are judged together. With (u, v) = {inputs}, step {step} gives h = {h}; it should be {bound}.",
    "{cause}各组权重是一起评判的。输入 (u, v) = {inputs} 时，第 {step} 步得到 h = {h}，而要求是{bound}。",
)
_BOUNDS = Text(f"at most {OFF}", f"不大于 {OFF}"), Text(f"at least {ON}", f"不小于 {ON}")
_SOLUTIONS = {
    "lstm": Text(
        "To write, the input gate opens and the forget gate closes; otherwise they do the reverse, and the memory "
        "stays. The output gate is always open.",
        "写入时输入门打开、遗忘门关闭；其余时候正好相反，记忆得以保持。输出门始终打开。",
    ),
    "gru": Text(
        "The update gate takes the candidate when the cell writes, and the old state otherwise. "
        "The reset gate is always open.",
        "写入时更新门选用候选状态，其余时候保留旧状态。重置门始终打开。",
    ),
}
_ONE_OF_MANY = Text("These weights are one answer among many.", "下面是众多可行答案中的一个。")
_CAPTION = Text("These weights on (u, v) = {inputs}.", "这组权重在输入 (u, v) = {inputs} 上的输出。")
_DEMONSTRATION = ((0, 0), (1, 1), (0, 0), (0, 1), (0, 0), (0, 0), (1, 0), (0, 0), (0, 0), (1, 1), (0, 0))


class Options(Model):
    cell: GatedOption = None
    task: Annotated[
        TaskName | None,
        Setting(
            Text("Task", "任务"),
            Text("Leave empty to let it vary between students.", "留空则每位学生随机。"),
            {name: task.name for name, task in TASKS.items()},
        ),
    ] = None
    steps: Annotated[Steps, Setting(Text("Length of the test sequences", "测试序列的长度"))] = 16


def _typed(weights: Weights) -> dict[str, str]:
    return {gate: ", ".join(f"{weight:z.6g}" for weight in row) for gate, row in weights.items()}


def _sequence(inputs: Array) -> str:
    runs = ((pair, len(list(run))) for pair, run in groupby(inputs.astype(int).tolist()))
    written = (f"({u},\N{NO-BREAK SPACE}{v})" + (f" × {count}" if count > 1 else "") for (u, v), count in runs)
    return with_minus(", ".join(written))


class DesignWeights(Problem[Given, Options]):
    kind = "design-weights"
    title = Text("Design the weights", "设计权重")
    summary = Text(
        "Make a cell hold a bit, toggle, or forget on a signal. Any weights that work earn full marks.",
        "让单元保持一个比特、翻转或按信号遗忘。只要权重可行就得满分。",
    )
    topic = "design"
    given_model = Given
    options_model = Options
    mistakes = known("design-", "forget-direction", "swapped-update")

    @classmethod
    def draw(cls, rng: Generator, options: Options, convention: Convention, count: int) -> Sequence[Self]:
        def given() -> Given:
            return Given(
                cell=options.cell or either_cell(rng),
                task=options.task or pick(rng, list(TASKS)),
                steps=options.steps,
                control="u" if rng.integers(2) else "v",
                control_levels=pick(rng, _LEVELS),
                data_levels=pick(rng, _LEVELS),
                convention=convention,
            )

        return [cls(given()) for _ in range(count)]

    @classmethod
    def possible_questions(cls, options: Options) -> frozenset[str]:
        cells = [options.cell] if options.cell else get_args(GatedName)
        return frozenset(
            f"{cls.kind}:{name}:{task}" for name in cells for task in ([options.task] if options.task else TASKS)
        )

    def common_questions(self) -> frozenset[str]:
        """A task has few variants, so practice would soon draw a student's own."""
        return self.possible_questions(Options(cell=self.given.cell, task=self.given.task))

    @cached_property
    def _memory(self) -> MemoryCell:
        return MemoryCell(self.given)

    def ask(self) -> Sequence[Part]:
        notation = Notation(self._memory.cell)

        def part(gate: str) -> Part:
            roles = ("UW", "b") if notation.concatenated else ("U", "W", "b")
            label = Text.same("$" + r",\ ".join(notation.parameter(f"{role}_{gate}") for role in roles) + "$")
            spoken = Text("weights of the {gate}", "{gate}的权重").format(gate=NAMES[gate])
            return Part(gate, "vector", label, spoken, help=_HELP)

        return [part(gate) for gate in self._memory.cell.gates]

    def key(self) -> dict[str, str]:
        return _typed(self._memory.model_answer)

    def read(self, part: Part, typed: str) -> Array:
        row = np.array(read_vector(typed, 4, ragged=True), dtype=float)
        if abs(row).max() > _MAX_WEIGHT:
            raise UnreadableError(_TOO_LARGE)
        return row

    def echo(self, part: Part, value: Array) -> Markup:
        return echoed(value[None])

    def mark(self, values: Weights) -> Mapping[str, Mark]:
        if len(values) < len(self.parts):
            return dict.fromkeys(values, replace(WRONG, feedback=_INCOMPLETE))
        verdict = self._judge(values)
        others = CORRECT if verdict == CORRECT else replace(WRONG, feedback=_TOGETHER)
        return dict.fromkeys(values, others) | {self._memory.cell.gates[0]: verdict}

    def _judge(self, weights: Weights) -> Mark:
        bits, wanted = trials(TASKS[self.given.task], self.given.steps)
        inputs = self._memory.encoded(bits)
        outputs = self._memory.outputs(weights, inputs)
        failed = failures(outputs, wanted)
        if not failed.any():
            return CORRECT
        step, sequence = divmod(int(failed.argmax()), failed.shape[1])
        mistake = None
        if (outputs >= ON).all() or (outputs <= OFF).all():
            mistake = KNOWN["design-constant"]
        elif step and wanted[step - 1, sequence] == wanted[step, sequence] and not bits[step, sequence].any():
            mistake = KNOWN["design-leaks"]
        mistake = self._reversed_gate(weights, inputs, wanted) or mistake
        # Rounded away from the bound, so that a near miss does not print as a pass.
        h = (np.floor if wanted[step, sequence] else np.ceil)(outputs[step, sequence] * 1000) / 1000
        feedback = _FAILS.format(
            cause=Text("{cause} ", "{cause}").format(cause=mistake.feedback) if mistake else "",
            inputs=_sequence(inputs[: step + 1, sequence]),
            step=step + 1,
            h=with_minus(f"{h:z.3f}"),
            bound=_BOUNDS[int(wanted[step, sequence])],
        )
        return replace(Mark.mistaken(mistake) if mistake else WRONG, feedback=feedback)

    def _reversed_gate(self, weights: Weights, inputs: Array, wanted: Bits) -> Mistake | None:
        """The mistake of weights that would work if the gate that keeps the memory meant its opposite."""
        gate = self._memory.cell.gates[0]
        outputs = self._memory.outputs({**weights, gate: -weights[gate]}, inputs)
        if failures(outputs, wanted).any():
            return None
        return replace(KNOWN["forget-direction" if gate == "f" else "swapped-update"], telling=True)

    def samples(self) -> Samples:
        model, first = self._memory.model_answer, self._memory.cell.gates[0]
        return Samples(
            right=[_typed({gate: 3 * row for gate, row in model.items()})],
            wrong=[
                _typed({**model, first: -model[first]}),
                *(dict.fromkeys(model, row) for row in ("0 0 0 0", "9 9 9 9")),
            ],
            invalid=[self.key() | {first: typed} for typed in ("1, 2", "1e9, 0, 0, 0")],
        )

    def public_data(self) -> dict[str, object]:
        return self.given.model_dump(mode="json") | {"convention": self._memory.cell.convention.model_dump()}

    def _prose(self, language: Language, *passages: Text) -> Markup:
        given = self.given
        (u_low, v_low), (u_high, v_high) = np.sort(self._memory.levels, axis=0).astype(int).tolist()
        numbers = {"u_low": u_low, "u_high": u_high, "v_low": v_low, "v_high": v_high, "steps": given.steps}
        numbers |= {"active": given.control_levels[1], "high": given.data_levels[1], "on": ON, "off": OFF}
        return markdown(
            "\n\n".join(passage.render(language) for passage in passages),
            inline=False,
            cell=given.cell.upper(),
            control=mathml(f"{given.control}_t"),
            data=mathml("v_t" if given.control == "u" else "u_t"),
            **{name: with_minus(str(number)) for name, number in numbers.items()},
        )

    def statement(self, language: Language) -> Markup:
        task = TASKS[self.given.task]
        rule = Text("**{name}.** {rule}", "**{name}**：{rule}").format(name=task.name, rule=task.rule)
        return (
            self._prose(language, _STATEMENT)
            + equations(self._memory.cell, language)
            + self._prose(language, rule, _MARKING)
        )

    def solution(self, language: Language) -> Markup:
        rows = Markup().join(
            Markup("<li>{} <math><mo>=</mo></math> {}</li>").format(
                markdown(part.label.render(language), inline=True), self.echo(part, self._memory.model_answer[gate] + 0)
            )
            for gate, part in self.parts.items()
        )
        inputs = self._memory.encoded(np.array(_DEMONSTRATION, dtype=bool)[:, None])
        chart = line_chart(
            {
                "": list(
                    enumerate([0, *self._memory.outputs(self._memory.model_answer, inputs)[:, 0].round(3).tolist()])
                )
            },
            title=_CAPTION.format(inputs=_sequence(inputs[:, 0])).render(language),
            x_title=Text("Step", "时间步").render(language),
            y_title="h",
        )
        idea = self._prose(language, TASKS[self.given.task].idea, _SOLUTIONS[self.given.cell], _ONE_OF_MANY)
        return idea + Markup("<ul>{}</ul>").format(rows) + chart
