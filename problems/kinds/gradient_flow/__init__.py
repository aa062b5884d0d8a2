"""How much of a gradient survives its way back through time."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from types import MappingProxyType
from typing import Annotated, Literal, Self

from markupsafe import Markup
from numpy.random import Generator
from pydantic import Field, model_validator

from problems.calculation import Calculation, Line
from problems.cells.cell import cell
from problems.cells.pages import general_notation
from problems.convention import BookName, Convention
from problems.errors import BadProblemError
from problems.kinds.gradient_flow.sections import Bias, Comparison, PowerSection
from problems.marking.misconceptions import known
from problems.parts import Part
from problems.plots import line_chart
from problems.problem import BuiltInOptions, Model, Setting
from problems.text import Language, Text
from problems.typeset import markdown

_HOW_TO_ANSWER = Text(
    "Give at least three significant figures. A tiny value can be typed as in 1.23e-5.",
    "答案至少保留三位有效数字。很小的数可以写成 1.23e-5 的形式。",
)
_NOTHING_ASKED = Text("Give at least one of power, comparison and bias.", "power、comparison 和 bias 至少要给出一项。")
_STEPS_BACK = Text("Steps back", "回传步数")
_SHARE_LEFT = Text("Share left", "剩余比例")
_CAPTION = Text("The share of the gradient left after each step back.", "每回传一步后，梯度剩余的比例。")


@lru_cache(maxsize=1024)
def _in_symbols(text: Text, symbols: BookName) -> Text:
    return general_notation(cell("lstm", Convention(symbols=symbols))).filled(text)


class Given(Model):
    power: PowerSection | None = None
    comparison: Comparison | None = None
    bias: Bias | None = None
    symbols: BookName = "course"

    @property
    def sections(self) -> list[PowerSection | Comparison | Bias]:
        return [section for section in (self.power, self.comparison, self.bias) if section]

    @model_validator(mode="after")
    def _asks_something(self) -> Self:
        if not self.sections:
            raise BadProblemError("", _NOTHING_ASKED)
        return self


_SECTIONS: dict[str, type[PowerSection | Comparison | Bias]] = {
    "power": PowerSection,
    "comparison": Comparison,
    "bias": Bias,
}


class Options(BuiltInOptions):
    ask: Annotated[
        list[Literal["power", "comparison", "bias"]],
        Setting(Text("Ask about", "考查内容"), choices={name: each.heading for name, each in _SECTIONS.items()}),
    ] = Field(default=["power", "comparison", "bias"], min_length=1, max_length=3)


class GradientFlow(Calculation[Given, Options]):
    kind = "gradient-flow"
    title = Text("Gradient flow", "梯度的衰减")
    summary = Text(
        "How much of a gradient is left after many steps, in an RNN and along an LSTM's cell path.",
        "梯度回传多步之后还剩多少：比较 RNN 与 LSTM 的细胞状态路径。",
    )
    topic = "gradients"
    given_model = Given
    options_model = Options
    mistakes = known(
        "flow-", "lossless-cell", "forget-direction", "sigmoid-sign", "no-activation-derivative", "activation-twice"
    )
    words = MappingProxyType(
        {
            "factor": Text("factor", "因子"),
            "weight": Text("weight", "权重"),
            "share": Text("share kept", "保留比例"),
            **dict.fromkeys(("near", "far", "length", "steps"), Text("steps", "步数")),
            **{f"h{time}": Text("state {t}", "第 {t} 步状态").format(t=time + 1) for time in range(12)},
            **{f"f{time}": Text("gate {t}", "第 {t} 步遗忘门").format(t=time + 1) for time in range(12)},
        }
    )

    @classmethod
    def propose(cls, rng: Generator, options: Options, convention: Convention) -> Given:
        symbols = convention.model_dump(include={"symbols"}, exclude_defaults=True)
        return Given.model_validate({name: _SECTIONS[name].draw(rng) for name in options.ask} | symbols)

    def work(self) -> Iterator[Line]:
        return (line for section in self.given.sections for line in section.lines())

    def ask(self) -> Sequence[Part]:
        return [replace(part, label=_in_symbols(part.label, self.given.symbols)) for part in super().ask()]

    def numbers(self) -> dict[str, float]:
        return {name: value for section in self.given.sections for name, value in section.numbers().items()}

    def _headed(self, heading: Text, passage: Text, language: Language) -> Markup:
        text = Text.same("**{heading}**\n\n{passage}").format(
            heading=heading, passage=_in_symbols(passage, self.given.symbols)
        )
        return self.prose(text, language, **(self.given.comparison.listed() if self.given.comparison else {}))

    def statement(self, language: Language) -> Markup:
        questions = (self._headed(section.heading, section.question, language) for section in self.given.sections)
        return Markup().join(questions) + markdown(_HOW_TO_ANSWER.render(language))

    def solution(self, language: Language) -> Markup:
        return Markup().join(
            self._headed(section.heading, section.lesson, language)
            + self.worked((line.id for line in section.lines()), language)
            + line_chart(
                section.curves(),
                title=_CAPTION.render(language),
                x_title=_STEPS_BACK.render(language),
                y_title=_SHARE_LEFT.render(language),
                colours=section.colours,
            )
            for section in self.given.sections
        )
