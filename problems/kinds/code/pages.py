"""The statement, the stubs and the solution, in words and in Python."""

from collections.abc import Iterator, Sequence

from markupsafe import Markup

from problems.kinds.code.arrays import Array, Cache, Data, Group, Weights, spelled
from problems.kinds.code.interfaces import Function, FunctionLayout
from problems.kinds.code.options import Library
from problems.kinds.code.unit import SIZES, Unit
from problems.text import Language, Text
from problems.typeset import markdown
from problems.worksheet import typesetting
from problems.worksheet.arithmetic import Shape
from problems.worksheet.graph import Step

_TASK = Text("Implement these equations in {library}.", "请用 {library} 实现下列方程。")
_COLUMNS = Text(
    "They are written for one example, with column vectors. N is the size of the batch, and T the number of steps.",
    "方程针对单个样本，向量均为列向量。N 是批量大小，T 是时间步数。",
)
_LETTERS = Text("D is the size of an input, and H that of a state.", "D 是输入的维数，H 是状态的维数。")
_OUTPUT_LETTER = Text("Y is the size of an output.", "Y 是输出的维数。")
_PARAMETERS = Text("| Parameter | Shape | Holds, in order |", "| 参数 | 形状 | 依次存放 |")
_TRANSPOSED = Text("{names}, transposed", "{names} 的转置")
_SUMMARIES = {
    "step-forward": Text("One step, forward.", "单个时间步的前向传播。"),
    "step-backward": Text("One step, backward.", "单个时间步的反向传播。"),
    "forward": Text("The whole forward pass.", "完整的前向传播。"),
    "backward": Text("The whole backward pass.", "完整的反向传播。"),
}
_TAKES, _RETURNS = Text("Takes, in order", "参数（按顺序）"), Text("Returns", "返回")
_READS, _SETS = Text("Reads the attributes", "读取属性"), Text("Sets the attributes", "设置属性")
_CACHE = Text("whatever your backward function needs", "反向函数所需的任何内容")
_FROM_ZERO = Text("The state {name} starts from zeros.", "状态 {name} 的初值为零。")
_SUMMED = Text("A parameter's gradient is summed over the batch.", "参数的梯度要在批量上求和。")
_AVERAGED = Text("A parameter's gradient is averaged over the batch.", "参数的梯度要在批量上取平均。")
_BACKWARD = Text(
    "The backward pass of one step. `dnext_` marks an upstream gradient, and `da_` that at a weighted sum.",
    "单个时间步的反向传播如下。`dnext_` 表示上游梯度，`da_` 表示加权和处的梯度。",
)
_THROUGH_TIME = Text(
    "Over a sequence, pass each state on to the next step. Going back, start from the last step, add the gradient "
    "that each state carries back to its upstream gradient, and add up the steps' shares of each parameter's.",
    "处理序列时，把各状态传给下一步。反向时从最后一步开始，把各状态回传的梯度加到它的上游梯度上，并把各步对参数梯度的贡献累加起来。",
)
_FORWARD = Text("The forward pass:", "前向传播：")


def _sizes(unit: Unit, shape: Shape) -> list[str]:
    letters = dict(zip(SIZES, "HDY", strict=True)) if unit.cell else {}
    return [letters.get(size, str(size)) for size in shape]


def _axes(unit: Unit, array: Array) -> list[str]:
    if isinstance(array, Data):
        axes = [each for axis in array.axes for each in (_sizes(unit, array.shape) if axis == "D" else [axis])]
        return [f"{axes[0]} * {axes[1]}", *axes[2:]] if array.merged else axes
    axes = _sizes(unit, unit.shape(array.quantities[0]))
    if array.blocks[1:]:
        axes[0] = f"{len(array.blocks)} * {axes[0]}"
    if array.blocks[0][1:]:
        axes[1] = " + ".join(_sizes(unit, [unit.shape(name)[1] for name in array.blocks[0]]))  # type: ignore[arg-type]
    return axes[::-1] if array.form == "transposed" else axes + ["1"] * (array.form == "column")


def _shape(unit: Unit, array: Array) -> str:
    axes = _axes(unit, array)
    return f"({', '.join(axes)}{',' * (len(axes) == 1)})"


def _parameters(functions: Sequence[Function]) -> list[Weights]:
    return list(dict.fromkeys(each for function in functions for each in function.inputs if isinstance(each, Weights)))


def _holds(array: Weights, language: Language) -> str:
    names = ", ".join(array.quantities)
    return _TRANSPOSED.render(language).format(names=names) if array.form == "transposed" else names


def _documentation(unit: Unit, function: Function, language: Language) -> Iterator[str]:
    def listed(title: Text, trees: Sequence[Array | Group | Cache]) -> Iterator[str]:
        yield from ("", f"{title.render(language)}:") if trees else ()
        for tree in trees:
            yield from described(tree, "    ")

    def described(tree: Array | Group | Cache, indent: str) -> Iterator[str]:
        if isinstance(tree, Cache):
            yield f"{indent}{tree.name}: {_CACHE.render(language)}"
        elif isinstance(tree, Group):
            yield from [f"{indent}{tree.name}: {tree.form}"] * bool(tree.name)
            for member in tree.members:
                yield from described(member, indent + "    " * bool(tree.name))
        else:
            blocks = f"  {', '.join(tree.quantities)}" if tree.quantities[1:] else ""
            yield f"{indent}{tree.name}: {_shape(unit, tree)}{blocks}"

    yield _SUMMARIES[function.role].render(language)
    if function.is_backward:
        yield (_AVERAGED if function.averages else _SUMMED).render(language)
    else:
        passed = {name for each in function.inputs for name in each.quantities}
        yield from (_FROM_ZERO.render(language).format(name=name) for name in unit.states if name not in passed)
    yield from listed(_TAKES, function.arguments)
    yield from listed(_READS, function.sets)
    yield from listed(_RETURNS, [function.returns])
    yield from listed(_SETS, function.leaves)


def _stub(unit: Unit, function: Function, language: Language) -> list[str]:
    owner, _, name = function.name.rpartition(".")
    arguments = ", ".join(["self"] * bool(owner) + [each.name for each in function.arguments])
    first, *rest = _documentation(unit, function, language)
    body = [f'"""{first}', *rest, '"""', "raise NotImplementedError", f"# return {spelled(function.returns)}"]
    return [f"def {name}({arguments}):", *_indented(body)]


def _indented(lines: Sequence[str]) -> list[str]:
    return [f"    {line}".rstrip() for line in lines]


def _constructor(unit: Unit, function: Function, library: Library) -> list[str]:
    made = "torch.nn.Parameter(torch.zeros({}))" if library == "torch" else "np.zeros({})"
    body = ["super().__init__()"] * (library == "torch") + ["D, H = input_size, hidden_size"]
    body += (f"self.{each.name} = {made.format(_shape(unit, each))}" for each in function.sets)
    return ["def __init__(self, input_size, hidden_size):", *_indented(body)]


def stubs(unit: Unit, functions: Sequence[Function], library: Library, language: Language) -> list[str]:
    cells = {"": ["import torch" if library == "torch" else "import numpy as np"]}
    for function in functions:
        owner, stub = function.name.rpartition(".")[0], _stub(unit, function, language)
        if owner and function.sets:
            heading = f"class {owner}{'(torch.nn.Module)' * (library == 'torch')}:"
            cells[owner] = [heading, *_indented(_constructor(unit, function, library))]
        cells[owner or function.name] = [*cells[owner], "", *_indented(stub)] if owner else stub
    return ["\n".join(lines) for lines in cells.values()]


def task(library: Library, language: Language) -> str:
    return _TASK.render(language).format(library="PyTorch" if library == "torch" else "NumPy")


def equations_in_latex(unit: Unit) -> str:
    notation = unit.task.notation
    return "\n\n".join(
        f"$${notation.of_reference(left)} = {notation.formula_latex(right)}$$" for left, right in unit.equations
    )


def equations(unit: Unit, language: Language) -> Markup:
    legend = typesetting.legend((right for _, right in unit.equations), language)
    return typesetting.equations(unit.task.notation, unit.equations) + legend


def layout_text(layout: FunctionLayout, functions: Sequence[Function], language: Language) -> str:
    unit = layout.unit
    notes = [_COLUMNS, *[_LETTERS] * bool(unit.cell), *[_OUTPUT_LETTER] * (layout.interface.readout != "none")]
    rows = [
        f"| `{each.name}` | `{_shape(unit, each)}` | `{_holds(each, language)}` |" for each in _parameters(functions)
    ]
    table = [_PARAMETERS.render(language), "|---|---|---|", *rows] if rows else []
    return "\n".join([("" if language == "zh" else " ").join(each.render(language) for each in notes), "", *table])


def functions_text(unit: Unit, functions: Sequence[Function], language: Language) -> str:
    blocks = ("\n".join([each.name, *_indented(list(_documentation(unit, each, language)))]) for each in functions)
    return "\n\n".join(f"```\n{block}\n```" for block in blocks)


def _as_text(unit: Unit, steps: Sequence[Step]) -> str:
    notation, lines = unit.task.notation, []
    for step in steps:
        relative = {0: "t-1", 1: "t"} if unit.states else {}
        time = "" if step.time is None else relative.get(step.time, str(step.time))
        terms = (term.formula if unit.states else term.formula.at(term.time) for term in step.terms)
        lines.append(f"{notation.plain(step.quantity, time)} = {' + '.join(map(notation.formula_text, terms))}")
    return "```\n{}\n```".format("\n".join(lines))


def solution(unit: Unit, functions: Sequence[Function], language: Language) -> Markup:
    """Equations and no code, which would be passed on."""
    blocks = [_FORWARD.render(language), _as_text(unit, unit.forward_steps)]
    if any(each.is_backward for each in functions):
        blocks += [_BACKWARD.render(language), _as_text(unit, unit.backward_steps)]
    return markdown("\n\n".join(blocks + [_THROUGH_TIME.render(language)] * bool(unit.states)))
