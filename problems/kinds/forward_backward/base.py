"""What forward and backward passes share: a network, and the options that size it."""

from functools import cached_property, lru_cache
from typing import Annotated, Any, ClassVar, Self, TypeVar

from pydantic import Field, model_validator

from problems.cells.cell import Cell, Sizes, cell
from problems.cells.network import Network
from problems.cells.notation import CellNotation, notation_of
from problems.convention import Convention
from problems.errors import BadProblemError
from problems.marking.task import BY_HAND
from problems.problem import BuiltInOptions, Setting
from problems.stepwise import CarriedCredit, StepwiseProblem
from problems.text import Text
from problems.worksheet.arithmetic import Shape, Value, as_value
from problems.worksheet.graph import Worksheet

MAX_UNITS = 32
MAX_STEPS = 50

_TOO_LARGE = Text(
    "A problem has at most {limit} {unit}; this has {size}.", "一道题最多有 {limit} 个{unit}，这里有 {size} 个。"
)
_OTHER_CELL = Text("{kind} needs the cell {cell!r}, not {other!r}.", "{kind} 的单元须为 {cell!r}，而不是 {other!r}。")


class PassOptions(BuiltInOptions):
    steps: Annotated[int, Field(strict=True, ge=1, le=BY_HAND), Setting(Text("Time steps", "时间步数"))] = 2
    hidden: Annotated[int, Field(strict=True, ge=1, le=4), Setting(Text("Hidden size", "隐藏层维度"))] = 1
    inputs: Annotated[int, Field(strict=True, ge=1, le=4), Setting(Text("Input size", "输入维度"))] = 1
    readout: Annotated[
        int,
        Field(strict=True, ge=0, le=4),
        Setting(
            Text("Outputs of a readout", "输出层维度"),
            Text("The size of y = V·h. With 0, the output is h itself.", "y = V·h 的维度。填 0 表示直接以 h 为输出。"),
        ),
    ] = 0
    carried_credit: CarriedCredit = 1

    @property
    def sizes(self) -> Sizes:
        return Sizes(self.hidden, self.inputs, self.readout or self.hidden)


class PassGiven(Network):
    carried_credit: CarriedCredit = 1

    @model_validator(mode="after")
    def _fit_for_a_page(self) -> Self:
        for field, size, limit, unit in (
            ("weights", self.hidden, MAX_UNITS, Text("hidden units", "隐藏单元")),
            ("x", self.inputs, MAX_UNITS, Text("inputs", "输入")),
            ("x", self.steps, MAX_STEPS, Text("steps", "时间步")),
            ("readout", self.outputs, MAX_UNITS, Text("outputs", "输出")),
        ):
            if size > limit:
                raise BadProblemError(field, _TOO_LARGE.format(limit=limit, unit=unit, size=size))
        return self


@lru_cache(maxsize=256)
def _given_shapes(sheet: Worksheet) -> dict[str, Shape]:
    return {name: sheet.shape(name) for name in sheet.given}


GivenT = TypeVar("GivenT", bound=PassGiven)
OptionsT = TypeVar("OptionsT", bound=PassOptions)


class Pass(StepwiseProblem[GivenT, OptionsT]):
    cell: ClassVar[str]
    correctable = ("tolerance", "carried_credit")

    def __init__(self, given: GivenT) -> None:
        if given.cell != self.cell:
            raise BadProblemError("cell", _OTHER_CELL.format(kind=self.kind, cell=self.cell, other=given.cell))
        super().__init__(given)

    @classmethod
    def cell_for(cls, options: OptionsT, convention: Convention) -> Cell:
        return cell(cls.cell, convention, readout=bool(options.readout))

    @classmethod
    def marking_fields(cls, options: OptionsT) -> dict[str, Any]:
        """The options that a variant keeps, where they are not the defaults."""
        return options.model_dump(include=set(cls.correctable), exclude_defaults=True)

    @cached_property
    def notation(self) -> CellNotation:
        return notation_of(self.given.chosen_cell(), self.task.sheet)

    def called(self, name: str) -> Text:
        step = self.task.sheet.steps[name]
        return Text.same(self.notation.plain(step.quantity, str(step.time or "")))

    def given_values(self) -> dict[str, Value]:
        shapes = _given_shapes(self.task.sheet)
        return {name: as_value(rows, shapes[name]) for name, rows in self.given.given_values(shapes).items()}

    def public_data(self) -> dict[str, Any]:
        return self.given.model_dump(mode="json", exclude_unset=True, exclude=set(self.correctable))
