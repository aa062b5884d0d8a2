"""Choose weights that make a cell do a memory task. They are marked by running them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from hashlib import sha256
from typing import Annotated, Any, Self

import numpy as np
from markupsafe import Markup
from numpy.random import Generator

from problems.answers.numbers import read_vector
from problems.cells.choosing import USUAL, CellOption, either_cell
from problems.cells.files import cell_names
from problems.cells.notation import CellNotation
from problems.cells.pages import equations, general_notation
from problems.convention import Convention
from problems.errors import UnreadableError
from problems.kinds.design_weights.given import (
    MAX_WEIGHT,
    TOO_LARGE,
    Equations,
    Given,
    Prompt,
    Solution,
    Steps,
    can_shift,
    found_for,
)
from problems.kinds.design_weights.judging import judge, reversals, sequence_text
from problems.kinds.design_weights.tasks import TASKS, TaskName
from problems.kinds.design_weights.unit import OFF, ON, Array, Weights, outputs, places, unit_of
from problems.marking.misconceptions import known
from problems.marks import CORRECT, WRONG, Mark
from problems.parts import Part
from problems.plots import line_chart
from problems.problem import BuiltInOptions, Problem, Samples, Setting
from problems.randomness import pick
from problems.text import Language, Text, with_minus
from problems.typeset import markdown, mathml
from problems.worksheet import typesetting

_LEVELS = ((0, 1), (1, 0), (-1, 1), (1, -1), (0, -1))
_USUAL_TASKS = "hold", "toggle", "forget"

_STATEMENT = Text(
    "Choose weights for this @cell. It has one hidden unit and starts from a zero state. "
    "Its input is $<x[t]> = (u_t, v_t)$, where $u_t$ is @u_low or @u_high, and $v_t$ is @v_low or @v_high.",
    "请为下面的 @cell 设计权重。它只有一个隐藏单元，初始状态为零。"
    "输入为 $<x[t]> = (u_t, v_t)$，其中 $u_t$ 取 @u_low 或 @u_high，$v_t$ 取 @v_low 或 @v_high。",
)
_MARKING = Text(
    r"The cell is *on* when $<h[t]> \ge @on$ and *off* when $<h[t]> \le @off$; it starts off, and must respond at "
    "the same step as its input. Your weights are run on test sequences of @steps steps, and any that work at "
    "every step earn full marks. Large weights make a gate act almost as a switch.",
    r"$<h[t]> \ge @on$ 表示“开”，$<h[t]> \le @off$ 表示“关”。单元起初是关的，并且要在输入到来的同一步作出反应。"
    "你的权重将在若干长为 @steps 步的测试序列上运行，只要每一步都符合要求就得满分。权重较大时，门的作用接近开关。",
)
_HELP = Text(
    "Four numbers: the weights on $<h[t-1]>$, $u_t$ and $v_t$, then the bias.",
    "四个数：依次为 $<h[t-1]>$、$u_t$、$v_t$ 的权重，以及偏置。",
)
_SHORTER_HELP = Text("In this order: {entries}.", "依次为：{entries}。")
_ENTRIES = (
    Text("the weight on $<h[t-1]>$", "$<h[t-1]>$ 的权重"),
    Text("the weight on $u_t$", "$u_t$ 的权重"),
    Text("the weight on $v_t$", "$v_t$ 的权重"),
    Text("the bias", "偏置"),
)
_IN_EQUATIONS = Text(
    "The cell must be on where $y_t = 1$, and off where $y_t = 0$. "
    "Each quantity below is 0 at step 0, unless its equations say otherwise.",
    "$y_t = 1$ 时单元须为开，$y_t = 0$ 时须为关。除非方程另有规定，下列各量在第 0 步均为 0。",
)
_INCOMPLETE = Text(
    "This row may be fine, but the cell can run only when every row has readable weights.",
    "这一行本身未必有错，但每一行的权重都填好且能识别之后，单元才能运行。",
)
_TOGETHER = Text(
    "The weights are judged together, so this row may be fine. The first row shows where they fail.",
    "各组权重是一起评判的，这一行本身未必有错。出错的情形见第一行的反馈。",
)
_ONE_OF_MANY = Text("These weights are one answer among many.", "下面是众多可行答案中的一个。")
_CAPTION = Text("These weights on (u, v) = {inputs}.", "这组权重在输入 (u, v) = {inputs} 上的输出。")
_DEMONSTRATION = ((0, 0), (1, 1), (0, 0), (0, 1), (0, 0), (0, 0), (1, 0), (0, 0), (0, 0), (1, 1), (0, 0))


class Options(BuiltInOptions):
    cell: CellOption = None
    task: Annotated[
        TaskName | None,
        Setting(
            Text("Task", "任务"),
            Text("Leave empty to let it vary between students.", "留空则每位学生随机。"),
            {name: Text.of(task.name) for name, task in TASKS.items()},
        ),
    ] = None
    equations: Annotated[
        Equations,
        Setting(
            Text("Your own task", "自定任务"),
            Text(
                "Equations for the wanted bit y in the input bits u and v, such as y[t] = y[t-1] != v[t].",
                "用输入比特 u 和 v 写出目标比特 y 的方程，例如 y[t] = y[t-1] != v[t]。",
            ),
        ),
    ] = ()
    prompt: Annotated[Prompt, Setting(Text("More about the task", "任务的补充说明"), multiline=True)] = ""
    solution: Annotated[
        Solution | None,
        Setting(
            Text("Weights that work", "可行的权重"),
            Text("Needed only if none are found: a list for each gate.", "仅在没能自动找到时需要：每个门一个列表。"),
        ),
    ] = None
    steps: Annotated[Steps, Setting(Text("Length of the test sequences", "测试序列的长度"))] = 16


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
    mistakes = (*known("design-"), *dict.fromkeys(each for name in cell_names() for each in reversals(name).values()))

    @classmethod
    def draw(cls, rng: Generator, options: Options, convention: Convention, count: int) -> Sequence[Self]:
        own = options.model_dump(include={"task", "equations", "prompt", "solution"}, exclude_defaults=True)
        own |= {"steps": options.steps, "convention": convention}

        def given(name: str) -> Given:
            fields: dict[str, Any] = {"cell": name, **own}
            unit = unit_of(name, convention)
            if not (options.task or options.equations):
                possible = [task for task in _USUAL_TASKS if found_for(unit, task, options.steps)]
                fields["task"] = pick(rng, possible or ["latch"])
            if can_shift(unit) and not (options.equations or options.solution):
                fields |= {"control": pick(rng, "vu"), "control_levels": pick(rng, _LEVELS)}
                fields["data_levels"] = pick(rng, _LEVELS)
            made = Given(**fields)
            found = {gate: tuple(made.on_bits[gate][entries].tolist()) for gate, entries in places(unit).items()}
            return made.model_copy(update={"solution": found})

        # What only one of the usual cells can do is refused now, and not when some student draws the other.
        for name in USUAL if (options.equations or options.solution) and not options.cell else ():
            given(name)
        return [cls(given(options.cell or either_cell(rng))) for _ in range(count)]

    @classmethod
    def possible_questions(cls, options: Options) -> frozenset[str]:
        if options.given is not None:
            return cls(Given.model_validate(options.given)).common_questions()
        task = sha256("\n".join(options.equations).encode()).hexdigest()[:16] if options.equations else options.task
        cells = [options.cell] if options.cell else USUAL
        return frozenset(f"{cls.kind}:{name}:{each}" for name in cells for each in ([task] if task else TASKS))

    def common_questions(self) -> frozenset[str]:
        """A task has few variants, so practice would soon draw a student's own."""
        asked = self.given.model_dump(include={"cell", "task", "equations"})
        return self.possible_questions(Options.model_construct(**asked))

    @cached_property
    def _notation(self) -> CellNotation:
        return general_notation(self.given.unit)

    @cached_property
    def _places(self) -> dict[str, list[int]]:
        return places(self.given.unit)

    def ask(self) -> Sequence[Part]:
        notation, parameters = self._notation, self.given.unit.parameters

        def part(gate: str, own: Sequence[int]) -> Part:
            names = [name for name, (_, of) in parameters.items() if of == gate]
            names = [f"UW_{gate}", *names[2:]] if gate in notation.joined else names
            label = Text.same("$" + r",\ ".join(map(notation.latex, names)) + "$")
            spoken = Text("weights of the {gate}", "{gate}的权重").format(gate=notation.in_words(gate))
            entries = Text(", ".join(_ENTRIES[each].en for each in own), "、".join(_ENTRIES[each].zh for each in own))
            hint = _HELP if len(own) == len(_ENTRIES) else _SHORTER_HELP.format(entries=entries)
            return Part(gate, "vector", label, spoken, help=notation.filled(hint), colour=notation.colour(gate))

        return [part(gate, own) for gate, own in self._places.items()]

    def _typed(self, weights: Weights) -> dict[str, str]:
        return {gate: ", ".join(f"{each:z.10g}" for each in row[self._places[gate]]) for gate, row in weights.items()}

    def key(self) -> dict[str, str]:
        return self._typed(self.given.model_answer)

    def read(self, part: Part, typed: str) -> Array:
        own, row = self._places[part.id], np.zeros(len(_ENTRIES))
        row[own] = read_vector(typed, len(own), ragged=True)
        if abs(row).max() > MAX_WEIGHT:
            raise UnreadableError(TOO_LARGE)
        return row

    def echo(self, part: Part, value: Array) -> Markup:
        return typesetting.echoed(value[None, self._places[part.id]])

    def mark(self, values: Weights) -> Mapping[str, Mark]:
        if len(values) < len(self.parts):
            return dict.fromkeys(values, replace(WRONG, feedback=_INCOMPLETE))
        verdict = judge(self.given, values)
        others = CORRECT if verdict == CORRECT else replace(WRONG, feedback=_TOGETHER)
        return dict.fromkeys(values, others) | {next(iter(self.parts)): verdict}

    def samples(self) -> Samples:
        model, first = self.given.model_answer, next(iter(self.parts))
        wrong = {**model, first: -model[first]}, *(dict.fromkeys(model, np.full(4, each)) for each in (0.0, 9.0))
        return Samples(
            right=[{gate: f"[{row}]" for gate, row in self.key().items()}],
            wrong=[self._typed(weights) for weights in wrong if judge(self.given, weights) != CORRECT],
            invalid=[self.key() | each for each in ({first: "1, 2, 3, 4, 5"}, self._typed({first: np.full(4, 1e9)}))],
        )

    def public_data(self) -> dict[str, object]:
        stated = self.given.model_dump(mode="json", exclude={"solution"})
        return stated | {"convention": self.given.unit.convention.model_dump()}

    def _prose(self, language: Language, *passages: Text) -> Markup:
        given = self.given
        (u_low, v_low), (u_high, v_high) = np.sort(given.levels, axis=0).astype(int).tolist()
        numbers = {"u_low": u_low, "u_high": u_high, "v_low": v_low, "v_high": v_high, "steps": given.steps}
        numbers |= {"active": given.control_levels[1], "high": given.data_levels[1], "on": ON, "off": OFF}
        return markdown(
            "\n\n".join(self._notation.filled(passage).render(language) for passage in passages),
            inline=False,
            cell=given.unit.title.render(language),
            control=mathml(f"{given.control}_t"),
            data=mathml("v_t" if given.control == "u" else "u_t"),
            **{name: with_minus(str(number)) for name, number in numbers.items()},
        )

    def _task(self, language: Language) -> Markup:
        if self.given.task:
            task = TASKS[self.given.task]
            rule = Text("**{name}.** {rule}", "**{name}**：{rule}")
            return self._prose(language, rule.format(name=Text.of(task.name), rule=Text.of(task.rule)))
        notation = self.given.trials.notation
        return self._prose(language, _IN_EQUATIONS) + typesetting.equations(notation, notation.sheet.equations)

    def statement(self, language: Language) -> Markup:
        return (
            self._prose(language, _STATEMENT)
            + equations(self.given.unit, language)
            + self._task(language)
            + markdown(Text.of(self.given.prompt).render(language))
            + self._prose(language, _MARKING)
        )

    def _idea(self) -> list[Text]:
        """The task's own words, where the weights are the design that they describe."""
        given, rows = self.given, {tuple(row) for row in self.given.on_bits.values()}
        task = TASKS[given.task] if given.task else None
        if not (task and task.content in rows and {task.write, tuple(-np.array(task.write))} & rows):
            return []
        return [Text.of(task.idea), Text.of(given.unit.file.memory)]

    def solution(self, language: Language) -> Markup:
        given, model = self.given, self.given.model_answer
        rows = Markup().join(
            Markup("<li>{} <math><mo>=</mo></math> {}</li>").format(
                markdown(part.label.render(language), inline=True), self.echo(part, model[gate] + 0)
            )
            for gate, part in self.parts.items()
        )
        inputs = given.encoded(np.array(_DEMONSTRATION, dtype=bool)[:, :, None])
        shown = np.nan_to_num(outputs(given.unit, model, inputs)[:, 0]).clip(-1e6, 1e6).round(3).tolist()
        chart = line_chart(
            {"": list(enumerate([0, *shown]))},
            title=_CAPTION.format(inputs=sequence_text(inputs[:, :, 0])).render(language),
            x_title=Text("Step", "时间步").render(language),
            y_title=self._notation.plain("h"),
        )
        return self._prose(language, *self._idea(), _ONE_OF_MANY) + Markup("<ul>{}</ul>").format(rows) + chart
