"""The statement and worked solution of `derive-gradient`."""

from functools import cache

from markupsafe import Markup

from problems.cells.files import shared
from problems.kinds.derive_gradient.calculus import LOSS, TARGET, memory_of, now
from problems.kinds.derive_gradient.keys import Keys
from problems.kinds.derive_gradient.questions import StepDerivative, routes
from problems.text import Language, Text
from problems.typeset import markdown
from problems.worksheet.entrywise import SIGMOID, TANH, applies
from problems.worksheet.expression import ATOM, Expression, Reference
from problems.worksheet.typesetting import in_colour
from problems.worksheet.writing import GAP, LATEX, Writer, breakable

_CELL = Text(
    "In this cell ({title}), every weight, input and state is a single number.",
    "在这个单元（{title}）中，权重、输入和状态都是标量。",
)
_TARGET = Text("The target is ${target}$.", "目标值记为 ${target}$。")
_TWO_STEPS = Text(
    "The cell runs for two steps, $t = 1, 2$, with the same weights.",
    "该单元运行两个时间步（$t = 1, 2$），各步共用同一组权重。",
)
_TWO_LOSSES = Text("The loss is $L = L_1 + L_2$.", "总损失为 $L = L_1 + L_2$。")
_FIND = Text("Write ${gradient}$ as a formula.", "请用公式写出 ${gradient}$。")
_FIND_IN_STEPS = Text(
    "Find each derivative below, then use the chain rule to write ${gradient}$ as a formula.",
    "请先求出下面的各个导数，再用链式法则写出 ${gradient}$ 的公式。",
)
_HELD = Text(
    "Hold fixed whatever else comes from the step before, and follow every path within the step.",
    "求导时，把来自上一时间步的其他量视为常数，本时间步内的每条路径都要计入。",
)
_HELD_ON_THE_WAY = Text(
    "Each derivative on the way covers one step: hold fixed whatever else comes from the step before it.",
    "中间步骤的每个导数只涉及一个时间步：把来自上一时间步的其他量视为常数。",
)
_IMMEDIATE = Text(
    r"$\partial^{+}$ marks the share of a weight's use in step 2 alone.",
    r"$\partial^{+}$ 表示只计该参数在第 2 步中的直接作用。",
)
_MEMORY_PATH = Text(
    "Between the two steps, follow only the {state} ${memory}$: step 2 treats ${others}$ as constant.",
    "两个时间步之间只沿{state} ${memory}$ 求导：第 2 步把 ${others}$ 视为常数。",
)
_EVERY_PATH = Text("The whole gradient counts every path.", "完整的梯度要计入所有路径。")
_SLOPES = Text(
    r"If $s = \sigma(a)$, its derivative is $s(1 - s)$. If $s = \tanh(a)$, it is $1 - s^2$.",
    r"若 $s = \sigma(a)$，则其导数为 $s(1 - s)$；若 $s = \tanh(a)$，则其导数为 $1 - s^2$。",
)
_FROM = Text("For ${gradient}$, differentiate:", "求 ${gradient}$ 时，对下列式子求导：")
_GIVES = Text("which gives", "得")
_CHAIN = Text(
    "By the chain rule, multiply along each path and add the paths:", "根据链式法则，沿每条路径相乘，再把各条路径相加："
)
_BREAKABLE = breakable(LATEX)


def link_label(keys: Keys, link: StepDerivative) -> str:
    immediate = "^{+}" if link.time == 2 and not link.by.index else ""
    latex = keys.names.latex
    return rf"\partial{immediate} {latex(link.of, link.time)}/\partial {latex(link.by, link.time)}"


def whole_label(keys: Keys) -> str:
    first, last = keys.question.paths[-1][0], keys.question.paths[-1][-1]
    of = "L" if first.of == LOSS else keys.names.latex(first.of, first.time)
    # By a state, the whole gradient differs from a link of the same name, which holds the other states fixed.
    d = "d" if first.of == last.by else r"\partial"
    return rf"{d} {of}/{d} {keys.names.latex(last.by, last.time)}"


def _wrapping(latex: str) -> str:
    """As many short formulas, since a browser breaks no line inside one."""
    first, *rest = latex.split(GAP)
    return " ".join(f"${piece}$" for piece in (first, *("{}" + piece for piece in rest)))


def _equations(keys: Keys, name: Reference, time: int | None) -> list[str]:
    write = Writer(_BREAKABLE, lambda each: (keys.names.latex(each, time), ATOM))
    return [_wrapping(f"{write(left)}{GAP} = {write(right)}") for left, right in keys.names.printed(name)]


def _result(keys: Keys, label: str, formula: Expression) -> str:
    write = Writer(_BREAKABLE, lambda each: (keys.box.labels[each.name], ATOM))
    return _wrapping(f"{label}{GAP} = {write(formula)}" if label else f"= {write(formula)}")


def _memory_path(keys: Keys) -> Text:
    cell = keys.question.cell
    labels = {state: keys.names.latex(now(state), 1) for state in cell.states}
    state = Text.of((shared().names | cell.file.names).get(memory := memory_of(cell), {"en": "state", "zh": "状态"}))
    return _MEMORY_PATH.format(state=state, memory=labels.pop(memory), others=", ".join(labels.values()))


def _sentences(language: Language, *texts: Text | None) -> str:
    return (" " if language == "en" else "").join(text.render(language) for text in texts if text)


@cache
def statement(keys: Keys, language: Language) -> Markup:
    question = keys.question
    two_steps, has_loss = question.level == "two-steps", LOSS in keys.names.equations
    opening = _sentences(
        language,
        _CELL.format(title=Text.of(question.cell.file.title)),
        _TWO_STEPS if two_steps else None,
        _TARGET.format(target=keys.names.latex(TARGET, None)) if has_loss else None,
        _TWO_LOSSES if has_loss and two_steps else None,
    )
    equations = [line for name in keys.names.equations for line in _equations(keys, name, None)]
    task = _sentences(
        language,
        (_FIND if question.level == "local" else _FIND_IN_STEPS).format(gradient=whole_label(keys)),
        _HELD_ON_THE_WAY if two_steps else _HELD,
        _IMMEDIATE if question.omission == "one-step-only" else None,
        (_memory_path(keys) if question.memory_path_only else _EVERY_PATH) if two_steps else None,
    )
    return in_colour(markdown("\n\n".join((opening, "\\\n".join(equations), task))), keys.names.colours)


def _between(keys: Keys, link: StepDerivative) -> list[Reference]:
    """The equations on a path from `by` to `of`, outermost first."""
    passed = {name for route in routes(keys.question.cell, link.of, link.by) for name in route[:-1]}
    return [name for name in reversed(keys.names.equations) if name in passed]


@cache
def solution(keys: Keys, language: Language) -> Markup:
    question = keys.question
    used = {link: _between(keys, link) for link in question.links}
    formulas = (keys.names.equations[name] for names in used.values() for name in names)
    activations = any(applies(node, SIGMOID, TANH) for formula in formulas for node in formula.walk())
    paragraphs = [_SLOPES.render(language)] if activations else []
    for link, names in used.items():
        label = link_label(keys, link)
        result = _result(keys, label, keys.links[link].formula)
        lines = [
            _FROM.format(gradient=label).render(language),
            *(line for name in names for line in reversed(_equations(keys, name, link.time))),
        ]
        paragraphs.append("\\\n".join((*lines, f"{_GIVES.render(language)} {result}")))
    if question.level != "local":
        paths = ((GAP + LATEX.times).join(f"({link_label(keys, link)})" for link in path) for path in question.paths)
        rule = _wrapping(f"{whole_label(keys)}{GAP} = {_BREAKABLE.plus.join(paths)}")
        lines = [_CHAIN.render(language), rule, _result(keys, "", keys.whole.formula)]
        paragraphs.append("\\\n".join(lines))
    return in_colour(markdown("\n\n".join(paragraphs)), keys.names.colours)
