"""The shapes of a recurrent network's weights, and how many parameters it has."""

from collections.abc import Iterator
from functools import cached_property, partial
from types import MappingProxyType
from typing import Annotated, Literal

from markupsafe import Markup
from numpy.random import Generator
from pydantic import Field

from problems.calculation import Calculation, Line
from problems.cells.cell import Cell, cell
from problems.cells.choosing import CellOption, either_cell
from problems.cells.files import CellName, cell_file, shared
from problems.cells.pages import equations, general_notation
from problems.convention import Convention
from problems.marking.misconceptions import known
from problems.problem import BuiltInOptions, Model, Setting
from problems.randomness import pick
from problems.text import Language, Text

Size = Annotated[int, Field(strict=True, ge=1, le=100_000)]
Library = Literal["course", "pytorch", "keras"]

_MAX_LAYERS = 8
_HIDDEN_SIZES = (8, 10, 12, 16, 20, 24, 32, 40, 48, 50, 64, 80, 96, 100, 128)
_SIZES = {"U": "hidden * hidden", "W": "hidden * inputs"}
_LIBRARIES = {
    "course": Text("The course's equations", "本课程的公式"),
    "pytorch": Text.same("PyTorch"),
    "keras": Text.same("Keras"),
}
_FIRST_CELL = Text("One cell of the first layer", "第一层的一个单元")
_WHOLE = Text("The whole network", "整个网络")
_ONE_GATE = Text("One gate's weights and biases", "一个门的权重和偏置")
_NO_PEEPHOLE = Text("One gate, without its peephole", "一个门（不含窥孔权重）")
_THIS_GATE = Text("The matrices and biases of the {gate}", "{gate}的权重矩阵和偏置")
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
    "Give the shape of ${matrix}$ as it is used above, and count the trainable parameters. There is no output layer.",
    "请写出上式中 ${matrix}$ 的形状，并计算可训练参数的个数（不含输出层）。",
)
_LESSON = Text(
    "All @length steps share the same weights, so the length of the sequence plays no part.",
    "@length 个时间步共用同一套权重，所以参数量与序列长度无关。",
)


class Options(BuiltInOptions):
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


def _sum(*terms: str) -> str:
    return " + ".join(filter(None, terms))


def _times(count: int, term: str) -> str:
    return "" if not count else term if count == 1 else f"{count} * {term}"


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
    words = MappingProxyType({"inputs": Text("input size", "输入维度"), "hidden": Text("hidden size", "隐藏层维度")})

    @classmethod
    def propose(cls, rng: Generator, options: Options, convention: Convention) -> Given:
        return Given(
            **options.model_dump(include={"layers", "bidirectional", "library"}),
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
        library = (shared().libraries | cell_file(given.cell).libraries)[given.library]
        return cell(given.cell, library.model_copy(update={"symbols": given.convention.symbols}))

    @cached_property
    def _roles(self) -> list[list[str]]:
        """Of each gate's parameters, but for peepholes."""
        parameters = self._cell.parameters.values()
        return [[role for role, of in parameters if of == gate and role != "P"] for gate in self._cell.gates]

    @property
    def _peepholes(self) -> int:
        return sum(role == "P" for role, _ in self._cell.parameters.values())

    @property
    def _matrix(self) -> str:
        """The role of the first gate's matrix whose shape is asked."""
        if self._cell.gates[0] in general_notation(self._cell).joined:
            return "UW"
        return "W" if "W" in self._roles[0] else "U"

    @property
    def _matrix_latex(self) -> str:
        return general_notation(self._cell).latex(f"{self._matrix}_{self._cell.gates[0]}")

    def numbers(self) -> dict[str, float]:
        return self.given.model_dump(include={"inputs", "hidden", "length", "layers"})

    def public_data(self) -> dict[str, object]:
        return self.given.model_dump() | {"convention": self._cell.convention.model_dump()}

    def _shape(self) -> Iterator[Line]:
        width = {"UW": "hidden + inputs", "W": "inputs", "U": "hidden"}[self._matrix]
        rows, columns, oblong = Text("Rows", "行数"), Text("Columns", "列数"), self._matrix != "U"
        label = partial(Text("{side} of ${matrix}$", "${matrix}$ 的{side}").format, matrix=self._matrix_latex)
        wrong = {"count-transposed": width if oblong else None}
        yield Line("rows", "hidden", "count", label(side=rows), _SHAPE, wrong, rows)
        wrong = {"count-no-recurrent": "inputs" if self._matrix == "UW" else None}
        follows = f"if(rows == {width}, hidden, {width})" if oblong else width  # Exchanging the two is one mistake.
        yield Line("columns", follows, "count", label(side=columns), _SHAPE, wrong, columns)

    def _block(self, label: Text) -> Line:
        """The parameters of the first gate."""
        biases = sum(role in ("b", "bu") for role in self._roles[0])
        recurrent = "hidden * hidden" if self._matrix == "W" and "U" in self._roles[0] else ""

        def counted(vectors: int, beside: str = recurrent) -> str:
            return _sum("rows * columns", beside, *["hidden"] * vectors)

        wrong = {
            "count-no-bias": counted(0) if biases else None,
            "count-bias-convention": counted(2 if biases == 1 else 1),
            "count-no-recurrent": recurrent and counted(biases, ""),
        }
        return Line("block", counted(biases), "count", label, _COUNTS, wrong)

    @cached_property
    def _miscounts(self) -> dict[str, str]:
        """How many blocks of weights each mistake counts, in a cell of several that are alike."""
        blocks, gates = len(self._roles), len({*self._cell.gates} & {*self._cell.sigmoids})
        if not 1 < blocks == self._roles.count(self._roles[0]):
            return {}
        counts = {"count-one-gate": "1"} if gates != 1 else {}
        counts |= {"count-no-candidate": str(gates)} if 0 < gates < blocks else {}
        return counts | {"weights-per-step": f"{blocks} * length"}

    def _first_cell(self, label: Text) -> Line:
        first, peepholes = self._roles[0], _times(self._peepholes, "hidden")
        unlike = (_SIZES.get(role, "hidden") for roles in self._roles if roles != first for role in roles)
        gates = _sum(_times(self._roles.count(first), "block"), *unlike)
        wrong = {name: _sum(f"{times} * block", peepholes) for name, times in self._miscounts.items()}
        wrong["count-no-peepholes"] = peepholes and gates
        return Line("first", _sum(gates, peepholes), "count", label, _COUNTS, wrong)

    def _stack(self, first: str) -> Iterator[Line]:
        both, above = self.given.bidirectional, self.given.layers - 1
        widened = f"{first} + {{}} * hidden * (upper_inputs - inputs)".format
        if above:
            wrong = {"count-same-layers": "inputs", "count-one-direction": "hidden" if both else None}
            label = Text("Input size of the second layer", "第二层的输入维度")
            yield Line("upper_inputs", _times(1 + both, "hidden"), "count", label, _COUNTS, wrong)
            wrong = {name: widened(times) for name, times in self._miscounts.items()}
            label = Text("One cell of the second layer", "第二层的一个单元")
            on_input = sum("W" in roles for roles in self._roles)
            yield Line("upper", widened(on_input), "count", label, _COUNTS, wrong, repeats=first)
        one_way = _sum(first, _times(above, "upper"))
        wrong = {"count-one-direction": one_way if both else None}
        yield Line("total", _times(1 + both, f"({one_way})"), "count", _WHOLE, _COUNTS, wrong)

    def work(self) -> Iterator[Line]:
        several = self.given.layers > 1 or self.given.bidirectional
        label, one_block = _FIRST_CELL if several else _WHOLE, len(self._roles) == 1 and not self._peepholes
        yield from self._shape()
        if one_block:
            yield self._block(label)
        else:
            named = _THIS_GATE.format(gate=general_notation(self._cell).in_words(self._cell.gates[0]))
            yield self._block((_NO_PEEPHOLE if self._peepholes else _ONE_GATE) if self._miscounts else named)
            yield self._first_cell(label)
        if several:
            yield from self._stack("block" if one_block else "first")

    def statement(self, language: Language) -> Markup:
        given = self.given
        facts = {
            _NETWORK: True,
            _STACKED: given.layers > 1,
            _BIDIRECTIONAL: given.bidirectional,
            _BUILT_WITH: given.library != "course",
        }
        network = Text(*map("".join, zip(*(fact for fact, holds in facts.items() if holds), strict=True)))
        return (
            self.prose(network, language, cell=self._cell.title.render(language), library=_LIBRARIES[given.library].en)
            + equations(self._cell, language)
            + self.prose(_TASK.format(matrix=self._matrix_latex), language)
        )

    def solution(self, language: Language) -> Markup:
        return self.worked(self.lines, language) + self.prose(_LESSON, language)
