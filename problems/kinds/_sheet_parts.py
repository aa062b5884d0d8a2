"""What each asked step of a worksheet is called, in symbols and in words."""

import math
from functools import lru_cache

from problems.engine.names import shape
from problems.engine.notation import Notation
from problems.engine.worksheet import Step
from problems.kinds._sheet_html import step_heading
from problems.marking.paper import Paper
from problems.parts import Part
from problems.text import Text

NAMES = {
    "f": Text("forget gate", "遗忘门"),
    "i": Text("input gate", "输入门"),
    "g": Text("candidate", "候选记忆"),
    "o": Text("output gate", "输出门"),
    "z": Text("update gate", "更新门"),
    "r": Text("reset gate", "重置门"),
    "n": Text("candidate", "候选状态"),
    "c": Text("cell state", "细胞状态"),
    "h": Text("hidden state", "隐藏状态"),
    "y": Text("output", "输出"),
}
_ROLES = {
    "U": Text("recurrent weights of the {gate}", "{gate}的循环权重"),
    "W": Text("input weights of the {gate}", "{gate}的输入权重"),
    "b": Text("bias of the {gate}", "{gate}的偏置"),
    "bu": Text("recurrent bias of the {gate}", "{gate}的循环偏置"),
    "P": Text("peephole weights of the {gate}", "{gate}的窥孔权重"),
    "a": Text("pre-activation of the {gate}", "{gate}的加权和"),
}
_AT_STEP = Text("{what}, step {time}", "第 {time} 步的{what}")
_VECTOR_HELP = Text("{size} numbers, with commas between them", "{size} 个数，用逗号分隔")
_MATRIX_HELP = Text(
    "{rows} × {columns} numbers, row by row; end a row with a semicolon",
    "{rows} × {columns} 个数，逐行填写，行间用分号",
)


def _in_words(quantity: str) -> Text:
    if quantity.startswith("new_"):
        return Text("updated {what}", "更新后的{what}").format(what=_in_words(quantity.removeprefix("new_")))
    if quantity.startswith("d"):
        return Text("gradient for the {what}", "{what}的梯度").format(what=_in_words(quantity[1:]))
    if quantity == "V":
        return Text("output weights", "输出权重")
    role, _, gate = quantity.partition("_")
    return _ROLES[role].format(gate=NAMES[gate]) if gate else NAMES[quantity]


def _part(step: Step, notation: Notation, sizes: tuple[int, int, int]) -> Part:
    label, spoken = Text.same(f"${notation.label(step.quantity, step.time)}$"), _in_words(step.quantity)
    if step.time:
        spoken = _AT_STEP.format(what=spoken, time=step.time)
    form = shape(step.quantity, *sizes)
    size = math.prod(form)
    if size == 1:
        return Part(step.id, "number", label, spoken, step_heading(step))
    hint = _MATRIX_HELP.format(rows=form[0], columns=form[-1]) if size > max(form) else _VECTOR_HELP.format(size=size)
    return Part(step.id, "vector", label, spoken, step_heading(step), hint)


@lru_cache(maxsize=256)
def parts_of(paper: Paper, sizes: tuple[int, int, int]) -> list[Part]:
    return [_part(question.step, Notation(paper.sheet.cell), sizes) for question in paper.questions.values()]
