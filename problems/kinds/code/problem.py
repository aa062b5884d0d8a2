"""The kind `code`."""

import hashlib
import json
import keyword
import re
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Any, Self

import numpy as np
from markupsafe import Markup
from numpy.random import Generator
from pydantic import ValidationError

from problems.cells.cell import cell
from problems.cells.choosing import either_cell
from problems.cells.files import cell_file
from problems.code_runner import MAX_ENTRIES, encode_array
from problems.convention import Convention
from problems.errors import BadProblemError, UnreadableError, located, one_of
from problems.kinds.code import pages, words
from problems.kinds.code.evidence import Evidence
from problems.kinds.code.interfaces import INTERFACES, Function, FunctionLayout
from problems.kinds.code.marking import Asked, fault_mark, mark_functions
from problems.kinds.code.options import CodeGiven, CodeOptions, Role
from problems.kinds.code.plans import plan, right_loops
from problems.kinds.code.probes import MAIN, MARKED, Probes, forward_of
from problems.kinds.code.reports import MAX_CHARACTERS, Report, Sourced, read_report
from problems.kinds.code.simulation import Program
from problems.kinds.code.unit import OTHER_SIZES, SIZES, Unit, unit_of_cell, unit_of_worksheet
from problems.kinds.worksheet.compiling import drawing
from problems.kinds.worksheet.options import WorksheetOptions
from problems.marking.mechanical_words import MECHANICAL
from problems.marking.mistakes import MISTAKES
from problems.marks import BLANK, Mark, Result
from problems.parts import Mistake, Part
from problems.problem import Samples
from problems.programs import ProgramProblem
from problems.text import Language, Text
from problems.typeset import markdown

_LAYOUT = {"cell", "worksheet", "convention", "interface", "axes", "packing", "gate_order", "orientation"}
_FORMAT = 2
"""Of the inputs, so that a client can tell that it is too old."""

_WORKSHEET_INTERFACE = Text("A worksheet takes the interface cs231n.", "计算表只能使用 cs231n 接口。")
_GATES = Text("Name each of these gates once: {gates}.", "请把这些门各写一次：{gates}。")
_NO_ORDER = Text(
    "Gates have an order only where there are several, and they are fused or passed by position.",
    "只有存在多个门，且它们合在一个矩阵中或按位置传入时，才有顺序可言。",
)
_NEEDS_FORWARD = Text(
    "A backward function takes its forward function's cache, so ask for that too.",
    "反向函数要用到前向函数的 cache，因此请同时要求前向函数。",
)
_NOT_A_NAME = Text("{name} cannot be a name in Python.", "{name} 不能用作 Python 中的名称。")
_NO_VALUE = Text(
    "The equations have no value on some inputs, or too large a one.", "这些方程在某些输入上没有取值，或取值过大。"
)
_OTHER_PROBLEM = Text(
    "These outputs were made from the inputs of another problem.", "这些输出是根据另一道题的输入算出的。"
)
_TOO_LARGE = Text("The outputs of these functions are too large to send.", "这些函数的输出太大，无法提交。")


def _units(given: CodeGiven) -> list[Unit]:
    if given.worksheet is None:
        chosen, readout = cell(given.cell, given.convention), INTERFACES[given.interface].readout
        return [unit_of_cell(chosen, readout, sizes) for sizes in (SIZES, OTHER_SIZES)]
    if given.interface != "cs231n":
        raise BadProblemError("interface", _WORKSHEET_INTERFACE)
    with located("worksheet"):
        made = drawing(WorksheetOptions.model_validate(given.worksheet))
    return [unit_of_worksheet(made)]


@lru_cache(maxsize=256)
def _layouts(written: str) -> list[FunctionLayout]:
    """At each size."""
    given = CodeGiven.model_validate(json.loads(written) | {"seed": "", "functions": ["forward"], "library": "numpy"})
    units, stem = _units(given), given.cell.replace("-", "_") if given.worksheet is None else "cell"
    gates = units[0].cell.gates if units[0].cell else ()
    if sorted(given.gate_order) != sorted(gates):
        raise BadProblemError("gate_order", _GATES.format(gates=" ".join(gates)))
    options = INTERFACES[given.interface], stem, given.axes, given.packing, given.gate_order, given.orientation
    layouts = [FunctionLayout(unit, *options) for unit in units]
    if given.worksheet is not None:
        _check_worksheet(layouts[0])
    return layouts


def _check_worksheet(layout: FunctionLayout) -> None:
    for role, function in layout.functions.items():
        for array in function.inputs:
            if keyword.iskeyword(array.name) or not array.name.isidentifier() or array.name == "cache":
                raise BadProblemError("worksheet.values", _NOT_A_NAME.format(name=array.name))
        with np.errstate(all="ignore"):
            found = Program(layout.unit)(layout.unit, function, Probes([layout], role, "")[MAIN].values)
        arrays = [each.pack(found) for each in function.outputs]
        if not all((abs(each) < np.finfo("f4").max).all() for each in arrays):
            raise BadProblemError("worksheet.equations", _NO_VALUE)
        if (
            2 * max(each.size for each in arrays) > MAX_ENTRIES
            or 50 * sum(each.size for each in arrays) > MAX_CHARACTERS
        ):
            raise BadProblemError("worksheet.values", _TOO_LARGE)


def _layouts_of(given: CodeGiven) -> list[FunctionLayout]:
    return _layouts(given.model_dump_json(include=_LAYOUT))


def _gate_order(rng: Generator, options: CodeOptions, gates: tuple[str, ...], packing: str) -> tuple[str, ...]:
    interface = INTERFACES[options.interface]
    if options.own_gate_order:
        if not (gates[1:] and (packing == "fused" or interface.by_position)):
            raise BadProblemError("own_gate_order", _NO_ORDER)
        public = {gates, *(tuple(order) for each in INTERFACES.values() for order in each.orders)}
        while (order := tuple(rng.permutation(gates).tolist())) in public:
            continue
        return order
    if written := re.findall(r"\w+", options.gate_order):
        return tuple(written if written[1:] or written[0] in gates else written[0])
    return next((tuple(order) for order in interface.orders if sorted(order) == sorted(gates)), gates)


def _given(rng: Generator, options: CodeOptions, course: Convention) -> CodeGiven:
    interface, name = INTERFACES[options.interface], options.cell or either_cell(rng)
    own = options.convention.model_dump(exclude_unset=True) if options.convention else {}
    own |= {} if options.biases is None else {"biases": options.biases}
    # Solutions to a course's homework must fit, whatever the notation of the course that sets it.
    convention = {"update": course.update, "reset": course.reset, **interface.convention, **own}
    gates = cell_file(name).gates if options.worksheet is None else ()
    packing = options.packing or (interface.packing if gates[1:] else "fused")
    given = CodeGiven(
        **options.model_dump(include={"title", "prompt", "worksheet", "interface", "carried_credit"}),
        seed=rng.bytes(16).hex(),
        cell=name,
        convention=Convention.model_validate(convention),
        functions=("forward",),
        axes=options.axes or interface.axes,
        packing=packing,
        gate_order=_gate_order(rng, options, gates, packing),
        orientation=options.orientation or (interface.orientation if gates else "out-in"),
        library=options.library or interface.library,
    )
    return given.model_copy(update={"functions": options.functions or tuple(_layouts_of(given)[0].functions)})


class CodeProblem(ProgramProblem[CodeGiven, CodeOptions]):
    kind = "code"
    title = Text("Implement a cell in code", "用代码实现循环单元")
    summary = Text(
        "Students write the forward and backward functions in their own notebook. The marker names the bug.",
        "学生在自己的 notebook 中编写前向和反向函数，系统判分并指出错在哪里。",
    )
    topic = "gradients"
    given_model = CodeGiven
    options_model = CodeOptions
    mistakes = (*MISTAKES.values(), *MECHANICAL, *words.OF_CODE)
    correctable = ("carried_credit",)

    def __init__(self, given: CodeGiven) -> None:
        super().__init__(given)
        self._layouts = _layouts_of(given)
        self._unit, offered = self._layouts[0].unit, self._layouts[0].functions
        if not offered.keys() >= {*given.functions}:
            raise BadProblemError("functions", one_of(offered))
        if not {*given.functions} >= {*map(forward_of, given.functions)}:
            raise BadProblemError("functions", _NEEDS_FORWARD)
        self._functions = [each for role, each in offered.items() if role in given.functions]

    @classmethod
    def draw(cls, rng: Generator, options: CodeOptions, convention: Convention, count: int) -> Sequence[Self]:
        return [cls(_given(rng, options, convention)) for _ in range(count)]

    def _probes(self, label: str) -> dict[Role, Probes]:
        roles = dict.fromkeys(forward_of(each.role) for each in self._functions)
        return {role: Probes(self._layouts, role, f"{self.given.seed} {label}") for role in roles}

    def _stamp(self, label: str) -> str:
        return hashlib.sha256(f"{self.given.seed} {label}".encode()).hexdigest()[:16]

    def inputs(self, label: str) -> dict[str, Any]:
        return {
            "format": _FORMAT,
            "inputs": label,
            "stamp": self._stamp(label),
            "library": self.given.library,
            "functions": list(self.parts),
            **plan(self._probes(label), [each.role for each in self._functions]),
        }

    def ask(self) -> Sequence[Part]:
        return [
            Part(each.name, "program", Text.same(f"`{each.name}`"), Text.same(each.name)) for each in self._functions
        ]

    def read(self, part: Part, typed: str) -> Report:
        if (report := read_report(typed)).stamp != self._stamp(report.inputs):
            raise UnreadableError(_OTHER_PROBLEM)
        return report

    def label_of(self, typed: str) -> str:
        return read_report(typed).inputs

    def displayed(self, typed: str) -> str:
        try:
            return Sourced.model_validate_json(typed).source
        except ValidationError:
            return ""

    def _evidence(self, reports: Mapping[str, Report]) -> dict[Role, Evidence]:
        probes = {label: self._probes(label) for label in {each.inputs for each in reports.values()}}
        sent = ((each.role, reports[each.name]) for each in self._functions if each.name in reports)
        return {role: Evidence(role, report, probes[report.inputs][forward_of(role)]) for role, report in sent}

    @property
    def _asked(self) -> Asked:
        names = {each.role: each.name for each in self._functions}
        return Asked(
            names, self.given.carried_credit, lambda label, role: right_loops(self._probes(label), [*names], role)
        )

    def mark(self, values: Mapping[str, Report]) -> Mapping[str, Mark]:
        return mark_functions(self._evidence(values), self._asked)

    def grade_if_quick(self, answers: Mapping[str, str]) -> Result | None:
        evidence = self._evidence({name: read_report(typed) for name, typed in answers.items()})
        with np.errstate(all="ignore"):
            if any(not trial.fault and trial.wrong for each in evidence.values() for trial in each.marked):
                return None
        return self.total(dict.fromkeys(self.parts, BLANK) | mark_functions(evidence, self._asked))

    def faults(self, answers: Mapping[str, str]) -> dict[str, Mark]:
        evidence = self._evidence({name: read_report(typed) for name, typed in answers.items()}).values()
        with np.errstate(all="ignore"):
            return {each.function.name: mark for each in evidence if (mark := fault_mark(each))}

    def _answers(self, change: Callable[[Any], Any] = np.asarray) -> dict[str, str]:
        probes = self._probes("")

        def outcome(function: Function, name: str) -> dict[str, Any]:
            probe = probes[forward_of(function.role)][name]
            function, unit = probe.layout.functions[function.role], probe.layout.unit
            found = Program(unit)(unit, function, probe.values)
            return {"values": {each.name: encode_array(change(each.pack(found))) for each in function.outputs}}

        def report(function: Function) -> str:
            names = (*MARKED, *probes[forward_of(function.role)].edges)
            outcomes = {name: outcome(function, name) for name in names}
            return json.dumps({"inputs": "", "stamp": self._stamp(""), "probes": outcomes})

        with np.errstate(all="ignore"):
            return {each.name: report(each) for each in self._functions}

    def key(self) -> dict[str, str]:
        """For the inputs of `public_data`, which a course never marks."""
        return self._answers()

    def samples(self) -> Samples:
        first = next(iter(self.parts))
        return Samples([], [self.key() | {first: self._answers(np.zeros_like)[first]}], [{first: "return 0"}])

    def named_mistakes(self) -> dict[str, Mistake]:
        return {each.mistake.id: each.mistake for each in self._unit.curated} | super().named_mistakes()

    @cached_property
    def _prompt(self) -> Text:
        return Text.of(self.given.prompt)

    def _opening(self, language: Language) -> str:
        return f"{self._prompt.render(language)}\n\n{pages.task(self.given.library, language)}".strip()

    def statement(self, language: Language) -> Markup:
        layout = pages.layout_text(self._layouts[0], self._functions, language)
        rest = markdown(f"{layout}\n\n{pages.functions_text(self._unit, self._functions, language)}")
        return markdown(self._opening(language)) + pages.equations(self._unit, language) + rest

    def task_text(self, language: Language) -> str:
        layout = pages.layout_text(self._layouts[0], self._functions, language)
        return "\n\n".join([self._opening(language), pages.equations_in_latex(self._unit), layout])

    def stubs(self, language: Language) -> list[str]:
        return pages.stubs(self._unit, self._functions, self.given.library, language)

    def solution(self, language: Language) -> Markup:
        return pages.solution(self._unit, self._functions, language)
