"""What an instructor chooses, and what a variant stores."""

from typing import Annotated, Any, Literal

from pydantic import Field

from problems.cells.choosing import CellOption
from problems.cells.files import CellName
from problems.convention import Convention
from problems.instructor_question import Prompt, Title
from problems.problem import BuiltInOptions, Model, Setting
from problems.stepwise import CarriedCredit
from problems.text import Text

InterfaceName = Literal["cs231n", "coursera", "pytorch", "cmu", "d2l"]
Role = Literal["step-forward", "step-backward", "forward", "backward"]
Axes = Literal["NTD", "TND", "DNT"]
Packing = Literal["fused", "per-gate", "concatenated"]
Orientation = Literal["in-out", "out-in"]
Library = Literal["numpy", "torch"]

_AS_THE_COURSE = Text("Leave empty to follow the interface.", "留空则沿用所选接口的做法。")


class CodeGiven(Model):
    title: Title = ""
    prompt: Prompt = ""
    seed: Annotated[str, Field(max_length=64)]
    """With a label, it fixes the inputs."""
    cell: CellName = "lstm"
    worksheet: dict[str, Any] | None = None
    convention: Convention = Convention.model_construct()
    interface: InterfaceName
    functions: Annotated[tuple[Role, ...], Field(min_length=1, max_length=4)]
    axes: Axes
    packing: Packing
    gate_order: tuple[str, ...]
    orientation: Orientation
    library: Library
    carried_credit: CarriedCredit = 1


class CodeOptions(BuiltInOptions):
    title: Title = ""
    prompt: Prompt = ""
    cell: Annotated[CellOption, Setting(Text("Cell", "单元类型"), choices=CellOption.__metadata__[0].choices)] = "lstm"
    worksheet: Annotated[
        dict[str, Any] | None,
        Setting(
            Text("Your own equations", "自定方程"),
            Text("The options of a worksheet, in place of a cell.", "一张计算表的选项，用来代替单元类型。"),
        ),
    ] = None
    interface: Annotated[
        InterfaceName,
        Setting(
            Text("Interface", "接口"),
            Text("Whose names, arguments and shapes the code has.", "代码采用哪门课程的函数名、参数和形状。"),
            {
                "cs231n": Text.same("Stanford CS231n"),
                "coursera": Text("Coursera, Sequence Models", "Coursera《序列模型》"),
                "pytorch": Text("PyTorch modules", "PyTorch 模块"),
                "cmu": Text.same("CMU 11-785"),
                "d2l": Text("Dive into Deep Learning", "《动手学深度学习》"),
            },
        ),
    ] = "cs231n"
    functions: Annotated[
        tuple[Role, ...],
        Setting(
            Text("Functions to write", "要实现的函数"),
            Text("Leave empty for all that the interface has.", "留空则要求该接口的全部函数。"),
            {
                "step-forward": Text("One step, forward", "单步前向"),
                "step-backward": Text("One step, backward", "单步反向"),
                "forward": Text("The whole sequence, forward", "整个序列的前向"),
                "backward": Text("The whole sequence, backward", "整个序列的反向"),
            },
        ),
    ] = ()
    own_gate_order: Annotated[
        bool,
        Setting(
            Text("Give each student their own gate order", "每位学生的门顺序各不相同"),
            Text("A public solution then does not fit.", "这样网上公开的答案就无法直接套用。"),
        ),
    ] = False
    gate_order: Annotated[
        str,
        Field(max_length=100),
        Setting(Text("Gate order", "门的顺序"), Text("Such as i f g o.", "例如 i f g o。")),
    ] = ""
    axes: Annotated[
        Axes | None,
        Setting(
            Text("Order of axes", "各轴的顺序"),
            _AS_THE_COURSE,
            {
                "NTD": Text("Batch, time, features", "批量、时间、特征"),
                "TND": Text("Time, batch, features", "时间、批量、特征"),
                "DNT": Text("Features, batch, time", "特征、批量、时间"),
            },
        ),
    ] = None
    packing: Annotated[
        Packing | None,
        Setting(
            Text("Weights", "权重的存放方式"),
            _AS_THE_COURSE,
            {
                "fused": Text("All gates in one matrix", "所有门合在一个矩阵中"),
                "per-gate": Text("Two matrices for each gate", "每个门两个矩阵"),
                "concatenated": Text("One matrix on [h, x] for each gate", "每个门一个作用于 [h, x] 的矩阵"),
            },
        ),
    ] = None
    orientation: Annotated[
        Orientation | None,
        Setting(
            Text("Shape of a weight matrix", "权重矩阵的形状"),
            _AS_THE_COURSE,
            {"in-out": Text("Inputs × outputs", "输入 × 输出"), "out-in": Text("Outputs × inputs", "输出 × 输入")},
        ),
    ] = None
    biases: Annotated[
        Annotated[int, Field(ge=0, le=2)] | None,
        Setting(Text("Biases of each gate", "每个门的偏置个数"), _AS_THE_COURSE),
    ] = None
    library: Annotated[
        Library | None,
        Setting(
            Text("Arrays", "数组类型"),
            _AS_THE_COURSE,
            {"numpy": Text("NumPy arrays", "NumPy 数组"), "torch": Text("PyTorch tensors", "PyTorch 张量")},
        ),
    ] = None
    carried_credit: CarriedCredit = 1
