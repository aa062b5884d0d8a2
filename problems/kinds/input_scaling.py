"""Scaling inputs, and what happens to a gate without it."""

import math
from collections.abc import Iterator
from types import MappingProxyType
from typing import Annotated, Literal, Self

from markupsafe import Markup
from numpy.random import Generator
from pydantic import Field, model_validator

from problems.calculation import Calculation, Line
from problems.convention import Convention
from problems.errors import BadProblemError
from problems.marking.misconceptions import known
from problems.plots import line_chart
from problems.problem import BuiltInOptions, Model, Setting
from problems.randomness import hundredths
from problems.text import Language, Text

Reading = Annotated[int, Field(ge=-1_000_000, le=1_000_000)]
Target = Literal["unit", "symmetric"]

_MAX_SUM = 200
_TOO_LARGE = Text(
    f"The weight times the value must be at most {_MAX_SUM} in size.", f"权重与读数之积的绝对值不能超过 {_MAX_SUM}。"
)
_RANGES = {"unit": "[0, 1]", "symmetric": "[−1, 1]"}
_SCALING = Text("Scaling", "归一化")
_SATURATION = Text("Saturation", "饱和")
_STATEMENT = Text(
    """A network is trained on the readings @readings. They are min-max scaled to @range.

1. Scale the reading @value, and the reading @later, which arrives after training.
2. With the previous state at zero, a gate is $f = \\sigma(a)$ with $a = SUM$.
   Find $f$, and its slope $\\partial f / \\partial a$, when $x$ is the reading @value scaled.
3. Find the slope when $x$ is @value unscaled.

Give the last answer to three significant figures, as in 1.23e-5, and the others to four decimals.""",
    """某网络的训练数据为 @readings，用最小-最大归一化缩放到 @range。

1. 求读数 @value 缩放后的值，以及训练结束后新得到的读数 @later 缩放后的值。
2. 上一步的状态为零时，某个门为 $f = \\sigma(a)$，其中 $a = SUM$。\
取 $x$ 为 @value 缩放后的值，求 $f$ 及其斜率 $\\partial f / \\partial a$。
3. 若不做缩放，直接取 $x = @value$，求此时的斜率。

最后一问保留三位有效数字（可写成 1.23e-5 的形式），其余保留四位小数。""",
)
_LESSON = Text(
    "The training data fix the minimum, @low, and the maximum, @high, so a later reading can fall outside @range. "
    "Unscaled, the gate sits on the flat end of the sigmoid: its slope is @times times smaller, "
    "and every gradient that passes through the gate is multiplied by that slope.",
    "最小值 @low 和最大值 @high 由训练数据确定，所以之后的读数缩放后可能超出 @range。"
    "不做缩放时，门落在 sigmoid 的平坦区，斜率只有缩放后的 1/@times，而经过这个门的梯度都要乘以这个斜率。",
)
_CAPTION = Text(
    "The sigmoid and its slope. The scaled input gives a = {scaled:.2f}; the raw one gives a = {raw:.2f}.",
    "sigmoid 及其斜率。缩放后的输入对应 a = {scaled:.2f}，原始输入对应 a = {raw:.2f}。",
)


def _sigmoid(total: float) -> float:
    return 1 / (1 + math.exp(-total))


def _slope(total: float) -> float:
    """Not f(1 - f), which loses its digits as f nears 1."""
    return _sigmoid(total) * _sigmoid(-total)


class Options(BuiltInOptions):
    target: Annotated[
        Target | None,
        Setting(
            Text("Scale to", "缩放到"),
            Text("Leave empty to let it vary between students.", "留空则每位学生随机。"),
            {name: Text.same(interval) for name, interval in _RANGES.items()},
        ),
    ] = None


class Given(Model):
    readings: Annotated[list[Reading], Field(min_length=2, max_length=50)]
    target: Target
    value: Reading
    later: Reading
    weight: Annotated[float, Field(gt=0, le=10)]
    bias: Annotated[float, Field(ge=0, le=10)] = 0
    """Zero in a course whose gates have no bias."""

    @model_validator(mode="after")
    def _computable(self) -> Self:
        if min(self.readings) == max(self.readings):
            raise BadProblemError("readings", Text("The readings must not all be equal.", "各读数不能全都相等。"))
        if self.value not in self.readings:
            raise BadProblemError("value", Text("This must be one of the readings.", "这个值须是读数之一。"))
        if abs(self.weight * self.value) > _MAX_SUM:
            raise BadProblemError("weight", _TOO_LARGE)
        return self


class InputScaling(Calculation[Given, Options]):
    kind = "input-scaling"
    title = Text("Input scaling and saturation", "输入归一化与饱和")
    summary = Text(
        "Min-max scale some readings, then compare a gate's slope with and without the scaling.",
        "对读数做最小-最大归一化，再比较缩放前后门的斜率。",
    )
    topic = "design"
    given_model = Given
    options_model = Options
    mistakes = known("scale-", "no-bias", "no-activation", "sigmoid-sign", "activation-twice")
    words = MappingProxyType(
        {
            "value": Text("reading", "读数"),
            "later": Text("later reading", "新读数"),
            "low": Text("training minimum", "训练最小值"),
            "high": Text("training maximum", "训练最大值"),
            "weight": Text("weight", "权重"),
            "bias": Text("bias", "偏置"),
        }
    )

    @classmethod
    def propose(cls, rng: Generator, options: Options, convention: Convention) -> Given:
        readings = [int(reading) + 8 for reading in rng.choice(33, 5, replace=False)]
        return Given(
            readings=readings,
            target=options.target or ("unit" if rng.integers(2) else "symmetric"),
            value=sorted(readings)[rng.integers(2, 4)],
            later=max(readings) + int(rng.integers(2, 9)),
            weight=hundredths(rng, 0.3, 0.5),
            bias=int(rng.integers(1, 6)) / 10 if convention.biases else 0,
        )

    def numbers(self) -> dict[str, float]:
        ends = {"low": min(self.given.readings), "high": max(self.given.readings)}
        return self.given.model_dump(include={"value", "later", "weight", "bias"}) | ends

    def _scaled(self, name: str, spoken: Text, repeats: str = "") -> Line:
        unit, symmetric = "{}".format, "2 * ({}) - 1".format
        stretched, other = (unit, symmetric) if self.given.target == "unit" else (symmetric, unit)
        share, reading = f"({name} - low) / (high - low)", getattr(self.given, name)
        wrong = {
            "scale-by-maximum": stretched(f"{name} / high"),
            "scale-no-shift": stretched(f"{name} / (high - low)"),
            "scale-other-range": other(share),
            "scale-refitted": "1" if reading > max(self.given.readings) else None,
        }
        label = Text("{x} scaled", "{x} 缩放后").format(x=reading)
        return Line(f"scaled_{name}", stretched(share), "decimals", label, _SCALING, wrong, spoken, repeats)

    def work(self) -> Iterator[Line]:
        bias = " + bias" if self.given.bias else ""
        scaled, raw = f"weight * scaled_value{bias}", f"weight * value{bias}"
        slope = "exp(-({0})) / (1 + exp(-({0})))^2".format
        yield self._scaled("value", Text("A training reading, scaled", "训练读数缩放后的值"))
        yield self._scaled("later", Text("The later reading, scaled", "新读数缩放后的值"), "scaled_value")
        wrong = {
            "no-activation": scaled,
            "sigmoid-sign": f"sigmoid(-({scaled}))",
            "no-bias": bias and "sigmoid(weight * scaled_value)",
        }
        label = Text("$f$, scaled", "缩放后的 $f$")
        yield Line("gate", f"sigmoid({scaled})", "decimals", label, _SATURATION, wrong, Text("Gate", "门的值"))
        label = Text("Slope, scaled", "缩放后的斜率")
        yield Line("slope", "gate * (1 - gate)", "decimals", label, _SATURATION, {"activation-twice": slope("gate")})
        wrong = {"activation-twice": slope(f"sigmoid({raw})"), "no-bias": bias and slope("weight * value")}
        yield Line("raw_slope", slope(raw), "figures", Text("Slope, unscaled", "不缩放时的斜率"), _SATURATION, wrong)

    def statement(self, language: Language) -> Markup:
        given = self.given
        total = r"@weight \, x + @bias" if given.bias else r"@weight \, x"
        text = Text(*(words.replace("SUM", total) for words in _STATEMENT))
        return self.prose(text, language, readings=", ".join(map(str, given.readings)), range=_RANGES[given.target])

    def solution(self, language: Language) -> Markup:
        given = self.given
        scaled, raw = (given.weight * x + given.bias for x in (self.values["scaled_value"], given.value))
        reach = math.ceil(max(abs(raw), 6)) + 1
        sums = [reach * step / 40 for step in range(-40, 41)]
        chart = line_chart(
            {"σ(a)": [(a, _sigmoid(a)) for a in sums], "σ′(a)": [(a, _slope(a)) for a in sums]},
            title=_CAPTION.format(scaled=scaled, raw=raw).render(language),
            x_title="a",
        )
        times = f"{float(f'{_slope(scaled) / _slope(raw):.2g}'):,.10g}"
        lesson = self.prose(_LESSON, language, times=times, range=_RANGES[given.target])
        return self.worked(self.lines, language) + lesson + chart
