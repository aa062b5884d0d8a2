"""The three questions of `gradient-flow`. Each draws its numbers and has its own words, lines and curves."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from operator import mul
from typing import Annotated, ClassVar, Self

from numpy.random import Generator
from pydantic import Field, model_validator

from problems.calculation import Line
from problems.errors import BadProblemError
from problems.problem import Model
from problems.randomness import hundredths
from problems.text import Text, with_minus

Share = Annotated[float, Field(ge=0.05, le=0.999)]
Steps = Annotated[int, Field(ge=2, le=200)]
State = Annotated[float, Field(ge=-0.99, le=0.99)]
Curves = Mapping[str, Sequence[tuple[float, float]]]


def _decay(factor: float, steps: int) -> list[tuple[float, float]]:
    return [(step, factor**step) for step in range(0, steps + 1, 1 + steps // 50)]


class PowerSection(Model):
    factor: Share
    near: Steps
    far: Steps

    heading: ClassVar = Text("A constant factor", "固定的因子")
    question: ClassVar = Text(
        "Each step back through time multiplies a gradient by @factor. What share of it is left after @near steps, "
        "and after @far? After how many steps is less than 1% left for the first time?",
        "梯度每沿时间回传一步都乘以 @factor。回传 @near 步、@far 步之后各剩下原来的多大比例？"
        "回传多少步之后首次不足 1%？",
    )
    lesson: ClassVar = Text(
        "The chain rule multiplies the factors, so the decay is exponential.",
        "链式法则把各步的因子连乘，所以梯度呈指数衰减。",
    )

    @classmethod
    def draw(cls, rng: Generator) -> Self:
        near, far = rng.integers(6, 21), 10 * rng.integers(4, 11)
        return cls(factor=hundredths(rng, 0.7, 0.95), near=int(near), far=int(far))

    def numbers(self) -> dict[str, float]:
        return self.model_dump()

    def lines(self) -> Iterator[Line]:
        for name, steps, spoken in (
            ("near", self.near, Text("Left after the shorter way back", "较短距离后的剩余比例")),
            ("far", self.far, Text("Left after the longer way back", "较长距离后的剩余比例")),
        ):
            label = Text("Left after {steps} steps", "{steps} 步后剩余").format(steps=steps)
            wrong = {
                "flow-added": f"factor * {name}",
                "flow-linear": f"1 - (1 - factor) * {name}",
                "flow-share-lost": f"1 - factor^{name}",
                "flow-step-count": f"factor^({name} - 1)",
            }
            yield Line(f"left_{name}", f"factor^{name}", "figures", label, self.heading, wrong, spoken)
        last, label = "floor(log(0.01) / log(factor))", Text("Steps until less than 1% is left", "首次不足 1% 的步数")
        yield Line("horizon", f"{last} + 1", "count", label, self.heading, {"flow-step-count": last})

    colours: ClassVar = ("state-h",)

    def curves(self) -> Curves:
        return {"": _decay(self.factor, self.far)}


class Comparison(Model):
    weight: Annotated[float, Field(ge=0.05, le=5)]
    states: Annotated[list[State], Field(min_length=2, max_length=12)]
    gates: Annotated[list[Share], Field(min_length=2, max_length=12)]

    heading: ClassVar = Text("An RNN against an LSTM", "RNN 与 LSTM 的对比")
    question: ClassVar = Text(
        r"An RNN with one unit has $<h[t]> = \tanh(@weight \, <h[t-1]> + u_t)$, where $u_t$ comes from the input. "
        "Its states at steps 1 to @length are @states. An LSTM's forget gates at the same steps are @gates. "
        "Find how much of a gradient each carries back over all @length steps. For the LSTM take the direct path "
        r"through $<c[t]> = <f[t]> <c[t-1]> + <i[t]> <g[t]>$, with the gates and the candidate held fixed.",
        r"一个单隐藏单元的 RNN 满足 $<h[t]> = \tanh(@weight \, <h[t-1]> + u_t)$，其中 $u_t$ 来自输入。"
        "它在第 1 至 @length 步的状态依次为 @states。某 LSTM 在这几步的遗忘门依次为 @gates。"
        "求两者把梯度回传 @length 步后各剩多大比例。LSTM 只计 "
        r"$<c[t]> = <f[t]> <c[t-1]> + <i[t]> <g[t]>$ 中的直接路径，把各个门和候选记忆视为常数。",
    )
    lesson: ClassVar = Text(
        "Each step of the RNN contributes its weight times the slope of tanh. Each step of the LSTM contributes its "
        "forget gate alone, so the cell path loses little only while those gates stay near 1.",
        "RNN 每一步的因子是循环权重乘以 tanh 的斜率；LSTM 每一步的因子只有遗忘门，"
        "所以只有遗忘门都接近 1 时，细胞状态路径上的损耗才很小。",
    )

    @model_validator(mode="after")
    def _same_length(self) -> Self:
        if len(self.states) != len(self.gates):
            raise BadProblemError("gates", Text("Give one forget gate for each state.", "每个状态须对应一个遗忘门。"))
        return self

    @classmethod
    def draw(cls, rng: Generator) -> Self:
        states = [int(rng.integers(3, 9)) * int(rng.choice((-1, 1))) / 10 for _ in range(4)]
        gates = [hundredths(rng, 0.8, 0.98) for _ in states]
        return cls(weight=int(rng.integers(5, 10)) / 10, states=states, gates=gates)

    def numbers(self) -> dict[str, float]:
        states = {f"h{time}": abs(state) for time, state in enumerate(self.states)}
        gates = {f"f{time}": gate for time, gate in enumerate(self.gates)}
        return {"weight": self.weight, "length": len(self.states), **states, **gates}

    def listed(self) -> dict[str, str]:
        lists = {"states": self.states, "gates": self.gates}
        return {name: with_minus(", ".join(f"{value:g}" for value in values)) for name, values in lists.items()}

    def lines(self) -> Iterator[Line]:
        def over_steps(sign: str, term: str) -> str:
            return sign.join(term.format(t=time) for time in range(len(self.states)))

        slopes, last = over_steps(" * ", "(1 - h{t}^2)"), len(self.states)
        wrong = {
            "no-activation-derivative": "weight^length",
            "activation-twice": over_steps(" * ", "weight * (1 - tanh(h{t})^2)"),
            "flow-no-weight": slopes,
            "flow-added": over_steps(" + ", "weight * (1 - h{t}^2)"),
        }
        label = Text.same(rf"RNN: $\partial <h[{last}]> / \partial <h[0]>$")
        spoken = Text("Gradient through the RNN", "经过 RNN 的梯度")
        yield Line("rnn", f"weight^length * {slopes}", "figures", label, self.heading, wrong, spoken)
        wrong = {
            "lossless-cell": "1",
            "forget-direction": over_steps(" * ", "(1 - f{t})"),
            "flow-added": over_steps(" + ", "f{t}"),
        }
        label = Text.same(rf"LSTM: $\partial <c[{last}]> / \partial <c[0]>$")
        spoken = Text("Gradient along the cell path", "沿细胞状态的梯度")
        yield Line("lstm", over_steps(" * ", "f{t}"), "figures", label, self.heading, wrong, spoken)
        label = Text("The LSTM's divided by the RNN's", "LSTM 是 RNN 的多少倍")
        yield Line("ratio", "lstm / rnn", "figures", label, self.heading)

    colours: ClassVar = ("state-c", "state-h")

    def curves(self) -> Curves:
        factors = {"LSTM": self.gates, "RNN": [self.weight * (1 - state**2) for state in self.states]}
        return {name: list(enumerate(accumulate(each[::-1], mul, initial=1.0))) for name, each in factors.items()}


class Bias(Model):
    share: Annotated[float, Field(ge=0.05, le=0.9)]
    steps: Steps

    heading: ClassVar = Text("The forget gate's bias", "遗忘门的偏置")
    question: ClassVar = Text(
        r"An LSTM's forget gate has zero weights, so $<f> = \sigma(<b_f>)$ at every step. The cell path must keep "
        "@share of a gradient over @steps steps. Find the gate, to four decimals, and the bias that gives it.",
        r"某 LSTM 遗忘门的权重全为零，因此每一步都有 $<f> = \sigma(<b_f>)$。要使梯度沿细胞状态回传 @steps 步后"
        "恰好剩下原来的 @share，求遗忘门的值（保留四位小数）和相应的偏置。",
    )
    lesson: ClassVar = Text(
        "Solve ${<f>}^{@steps} = @share$, then undo the sigmoid. With no bias the gate is 0.5, and halves the gradient "
        "at every step.",
        "先解 ${<f>}^{@steps} = @share$，再求 sigmoid 的反函数。偏置为零时遗忘门等于 0.5，梯度每一步都会减半。",
    )

    @classmethod
    def draw(cls, rng: Generator) -> Self:
        return cls(share=int(rng.integers(2, 15)) / 20, steps=int(rng.integers(8, 41)))

    def numbers(self) -> dict[str, float]:
        return self.model_dump()

    def lines(self) -> Iterator[Line]:
        wrong = {
            "flow-linear": "1 - (1 - share) / steps",
            "flow-added": "share / steps",
            "forget-direction": "1 - share^(1 / steps)",
        }
        spoken = Text("Forget gate", "遗忘门")
        yield Line("gate", "share^(1 / steps)", "decimals", Text.same("$<f>$"), self.heading, wrong, spoken)
        wrong = {"sigmoid-sign": "log((1 - gate) / gate)", "flow-no-inverse": "sigmoid(gate)"}
        spoken = Text("Forget bias", "遗忘门偏置")
        yield Line("bias", "log(gate / (1 - gate))", "figures", Text.same("$<b_f>$"), self.heading, wrong, spoken)

    colours: ClassVar = ("gate-f",)

    def curves(self) -> Curves:
        return {f"f = {gate:.4g}": _decay(gate, self.steps) for gate in (self.share ** (1 / self.steps), 0.5)}
