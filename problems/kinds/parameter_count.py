"""The shapes of a recurrent network's weights, and how many parameters it has."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Annotated, Literal

from markupsafe import Markup
from numpy.random import Generator
from pydantic import Field

from problems.convention import Convention
from problems.engine.cells import Cell, cell
from problems.engine.network import CellName
from problems.engine.notation import Notation
from problems.kinds._calculation import Calculation, Line, Rule, number_part
from problems.kinds._cell_choice import CellOption, either_cell
from problems.kinds._chance import pick
from problems.kinds._misconceptions import KNOWN, known
from problems.kinds._sheet_html import equations
from problems.parts import Mistake
from problems.problem import Model, Setting
from problems.text import Language, Text
from problems.typeset import markdown

Size = Annotated[int, Field(strict=True, ge=1, le=100_000)]
Library = Literal["course", "pytorch", "keras"]

_MAX_LAYERS = 8
_HIDDEN_SIZES = (8, 10, 12, 16, 20, 24, 32, 40, 48, 50, 64, 80, 96, 100, 128)
_LIBRARIES = {
    "course": Text("The course's equations", "本课程的公式"),
    "pytorch": Text.same("PyTorch"),
    "keras": Text.same("Keras"),
}
_FIRST_CELL = Text("One cell of the first layer", "第一层的一个单元")
_WHOLE = Text("The whole network", "整个网络")
_SHAPE = Text("Shape in the first layer", "第一层中的形状")
_COUNTS = Text("Parameters", "参数量")
_NETWORK = Text(
    "A network of @cell cells reads sequences of @length steps, with @inputs features at each step. "
    "Its hidden size is @hidden.",
    "某 @cell 网络读入长度为 @length 的序列，每一步有 @inputs 个特征，隐藏层维度为 @hidden。",
)
_STACKED = Text(
    " It has @layers layers; each upper layer reads the output of the one below.",
    "网络共有 @layers 层，上面的每一层以下一层的输出为输入。",
)
_BIDIRECTIONAL = Text(
    " It is bidirectional: a layer runs one cell forwards and another backwards, and concatenates their states.",
    "网络是双向的：每层各用一个单元正向、反向读入序列，再把两者的状态拼接后输出。",
)
_BUILT_WITH = Text(" It is built with @library's defaults.", "网络按 @library 的默认设置构建。")
_TASK = Text(
    "Give the shape of $@matrix$ as it is used above, and count the trainable parameters. There is no output layer.",
    "请写出上式中 $@matrix$ 的形状，并计算可训练参数的个数（不含输出层）。",
)
_LESSON = Text(
    "All @length steps share the same weights, so the length of the sequence plays no part.",
    "@length 个时间步共用同一套权重，所以参数量与序列长度无关。",
)


class Options(Model):
    cell: CellOption = None
    layers: Annotated[int, Field(ge=1, le=_MAX_LAYERS), Setting(Text("Layers", "层数"))] = 1
    bidirectional: Annotated[bool, Setting(Text("Bidirectional", "双向"))] = False
    library: Annotated[Library, Setting(Text("Biases as in", "偏置的约定"), choices=_LIBRARIES)] = "course"


class Given(Model):
    cell: CellName
    inputs: Size
    hidden: Size
    length: Size = 20
    layers: Annotated[int, Field(strict=True, ge=1, le=_MAX_LAYERS)] = 1
    bidirectional: bool = False
    library: Library = "course"
    convention: Convention = Convention()
    """A library's own equations take its place."""


def _slips(rules: Mapping[str, Rule | None]) -> dict[Mistake, Rule]:
    return {KNOWN[name]: rule for name, rule in rules.items() if rule}


class ParameterCount(Calculation[Given, Options]):
    kind = "parameter-count"
    title = Text("Shapes and parameter counts", "权重形状与参数量")
    summary = Text(
        "Count a network's parameters, with layers, directions, and the course's, PyTorch's or Keras's biases.",
        "计算网络的参数量，可设置层数、方向，以及本课程、PyTorch 或 Keras 的偏置约定。",
    )
    topic = "design"
    given_model = Given
    options_model = Options
    mistakes = known("count-", "weights-per-step")

    @classmethod
    def propose(cls, rng: Generator, options: Options, convention: Convention) -> Given:
        return Given(
            **options.model_dump(exclude={"cell"}),
            cell=options.cell or either_cell(rng),
            inputs=int(rng.integers(3, 61)),
            hidden=pick(rng, _HIDDEN_SIZES),
            length=5 * int(rng.integers(2, 11)),
            convention=convention,
        )

    @cached_property
    def _cell(self) -> Cell:
        given = self.given
        if given.library == "course":
            return cell(given.cell, given.convention)
        two_biases = given.library == "pytorch" or given.cell == "gru"
        return cell(given.cell, Convention(layout="separate", biases=2 if two_biases else 1, reset="after"))

    @property
    def _joined(self) -> bool:
        return self._cell.convention.layout == "concatenated"

    @property
    def _matrix(self) -> str:
        return Notation(self._cell).parameter(f"{'UW' if self._joined else 'W'}_{self._cell.gates[0]}")

    @property
    def _several_cells(self) -> bool:
        return self.given.layers > 1 or self.given.bidirectional

    @property
    def _cell_label(self) -> Text:
        return _FIRST_CELL if self._several_cells else _WHOLE

    def numbers(self) -> dict[str, object]:
        return {
            **self.given.model_dump(exclude={"convention"}),
            "cell": self.given.cell.upper(),
            "library": _LIBRARIES[self.given.library].en,
        }

    def public_data(self) -> dict[str, object]:
        return self.given.model_dump() | {"convention": self._cell.convention.model_dump()}

    def _shape(self) -> Iterator[Line]:
        hidden, inputs = self.given.hidden, self.given.inputs
        width = hidden + inputs if self._joined else inputs
        rows, columns = Text("Rows", "行数"), Text("Columns", "列数")
        label = Text("{side} of ${matrix}$", "${matrix}$ 的{side}")
        yield Line(
            number_part("rows", label.format(side=rows, matrix=self._matrix), _SHAPE, rows),
            "count",
            "",
            lambda: hidden,
            slips=_slips({"count-transposed": lambda: width}),
        )
        yield Line(
            number_part("columns", label.format(side=columns, matrix=self._matrix), _SHAPE, columns),
            "count",
            "@hidden + @inputs" if self._joined else "",
            # Exchanging rows and columns is one mistake.
            lambda rows: hidden if rows == width else width,
            ("rows",),
            _slips({"count-no-recurrent": (lambda rows: inputs) if self._joined else None}),
        )

    def _block(self) -> Line:
        """The parameters of one gate."""
        hidden, biases = self.given.hidden, self._cell.convention.biases
        recurrent = 0 if self._joined else hidden * hidden

        def counted(bias_vectors: int, beside: int = recurrent) -> Rule:
            return lambda rows, columns: rows * columns + beside + bias_vectors * hidden

        label = Text("One gate's weights and biases", "一个门的权重和偏置")
        if "P_f" in self._cell.parameters:
            label = Text("One gate, without its peephole", "一个门（不含窥孔权重）")
        terms = (r"@rows \times @columns", r"@hidden \times @hidden" * (not self._joined), *["@hidden"] * biases)
        return Line(
            number_part("block", self._cell_label if self.given.cell == "rnn" else label, _COUNTS),
            "count",
            "|+ ".join(filter(None, terms)),
            counted(biases),
            ("rows", "columns"),
            _slips(
                {
                    "count-no-bias": counted(0) if biases else None,
                    "count-bias-convention": counted(2 if biases == 1 else 1),
                    "count-no-recurrent": counted(biases, 0) if recurrent else None,
                }
            ),
        )

    def _miscounts(self) -> dict[str, int]:
        """How many blocks of weights each mistake counts in a cell."""
        blocks = len(self._cell.gates)
        counts = {"count-one-gate": 1, "count-no-candidate": blocks - 1, "weights-per-step": blocks * self.given.length}
        return counts if blocks > 1 else {}

    def _first_cell(self) -> Line:
        blocks, hidden = len(self._cell.gates), self.given.hidden
        peepholes = sum(name.startswith("P_") for name in self._cell.parameters)

        def counted(times: int, vectors: int = peepholes) -> Rule:
            return lambda block: times * block + vectors * hidden

        return Line(
            number_part("first", self._cell_label, _COUNTS),
            "count",
            rf"{blocks} \times @block" + rf" + {peepholes} \times @hidden" * bool(peepholes),
            counted(blocks),
            ("block",),
            _slips(
                {
                    **{name: counted(times) for name, times in self._miscounts().items()},
                    "count-no-peepholes": counted(blocks, 0) if peepholes else None,
                }
            ),
        )

    def _stack(self, first: str) -> Iterator[Line]:
        given, blocks = self.given, len(self._cell.gates)
        directions, above = 1 + given.bidirectional, given.layers - 1
        twice = r"2 \times " * given.bidirectional

        def widened(times: int) -> Rule:
            return lambda below, width: below + times * given.hidden * (width - given.inputs)

        if above:
            yield Line(
                number_part("upper_inputs", Text("Input size of the second layer", "第二层的输入维度"), _COUNTS),
                "count",
                f"{twice}@hidden" * given.bidirectional,
                lambda: directions * given.hidden,
                slips=_slips(
                    {
                        "count-same-layers": lambda: given.inputs,
                        "count-one-direction": (lambda: given.hidden) if given.bidirectional else None,
                    }
                ),
            )
            yield Line(
                number_part("upper", Text("One cell of the second layer", "第二层的一个单元"), _COUNTS),
                "count",
                rf"@{first}|+ {blocks} \times @hidden \times (@upper_inputs - @inputs)",
                widened(blocks),
                (first, "upper_inputs"),
                _slips({name: widened(times) for name, times in self._miscounts().items()}),
                repeats=first,
            )

        def one_way(below: float, upper: float = 0) -> float:
            return below + above * upper

        layers = rf"@{first} + {above} \times @upper" if above else f"@{first}"
        yield Line(
            number_part("total", _WHOLE, _COUNTS),
            "count",
            f"{twice}({layers})" if above and twice else twice + layers,
            lambda *cells: directions * one_way(*cells),
            (first, "upper") if above else (first,),
            _slips({"count-one-direction": one_way if given.bidirectional else None}),
        )

    def work(self) -> Iterator[Line]:
        gated = self.given.cell != "rnn"
        yield from self._shape()
        yield self._block()
        if gated:
            yield self._first_cell()
        if self._several_cells:
            yield from self._stack("first" if gated else "block")

    def statement(self, language: Language) -> Markup:
        given = self.given
        facts = {
            _NETWORK: True,
            _STACKED: given.layers > 1,
            _BIDIRECTIONAL: given.bidirectional,
            _BUILT_WITH: given.library != "course",
        }
        network = "".join(fact.render(language) for fact, holds in facts.items() if holds)
        task = _TASK.render(language).replace("@matrix", self._matrix)
        return self.prose(network) + equations(self._cell, language) + markdown(task)

    def solution(self, language: Language) -> Markup:
        return self.worked(language, self.lines) + self.prose(_LESSON.render(language))
