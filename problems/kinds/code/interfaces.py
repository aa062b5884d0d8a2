"""Each course's functions: their names, what they take and what they return."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from problems.kinds.code.arrays import Array, Cache, Data, Group, Tree, Weights, arrays_in
from problems.kinds.code.options import Axes, InterfaceName, Library, Orientation, Packing, Role
from problems.kinds.code.unit import Readout, Unit, upstream


def last(state: str) -> str:
    """A state after the whole sequence."""
    return f"{state}[T]"


@dataclass(frozen=True)
class Function:
    name: str
    """`Class.method` for a method."""
    role: Role
    arguments: tuple[Tree, ...]
    returns: Tree
    sets: tuple[Weights, ...] = ()
    """Attributes that the object is given first."""
    leaves: tuple[Weights, ...] = ()
    """Attributes in which it leaves gradients."""
    averages: bool = False
    """The gradients of its parameters are means over the batch."""
    any_form: bool = False
    """Editions of the course differ in the axes of one entry, or in whether the first two are one."""

    @property
    def is_backward(self) -> bool:
        return self.role.endswith("backward")

    @cached_property
    def inputs(self) -> list[Array]:
        return [*arrays_in(*self.arguments), *self.sets]

    @cached_property
    def outputs(self) -> list[Array]:
        return [*arrays_in(self.returns), *self.leaves]


@dataclass(frozen=True, eq=False)
class FunctionLayout:
    unit: Unit
    interface: "Interface"
    stem: str
    axes: Axes
    packing: Packing
    gate_order: tuple[str, ...]
    orientation: Orientation

    @cached_property
    def functions(self) -> dict[Role, Function]:
        return {each.role: each for each in self.interface.functions(self)}

    def data(self, name: str, quantity: str, of: str = "", *, timed: bool = False) -> Data:
        """`of` has the shape of the quantity."""
        batched = any(self.unit.sheet.quantities[each].timed for each in self.unit.given)
        axes = self.axes if timed else self.axes.replace("T", "")
        return Data(name, quantity, self.unit.shape(of or quantity), axes if batched else axes.replace("N", ""))

    def _array(self, name: str, *blocks: tuple[str, ...]) -> Weights:
        if len(self.unit.shape(blocks[0][0])) == 2:
            return Weights(name, blocks, "transposed" if self.orientation == "in-out" else "plain")
        return Weights(name, blocks, "column" if self.axes == "DNT" and self.unit.cell else "plain")

    @cached_property
    def weights(self) -> tuple[Weights, ...]:
        """Those of the cell itself."""
        have, names = self.unit.parameters, self.interface.names
        if not self.unit.cell:
            return tuple(self._array(name, (name,)) for name in have)
        if self.packing == "fused":
            rows = {role: [(n,) for gate in self.gate_order if (n := f"{role}_{gate}") in have] for role in _ROLES}
            return tuple(self._array(names[role][0], *blocks) for role, blocks in rows.items() if blocks)
        found = []
        for gate in self.gate_order:
            letter = self.interface.letters.get(gate, gate)
            blocks = {role: (f"{role}_{gate}",) for role in _ROLES if f"{role}_{gate}" in have}
            if self.packing == "concatenated" and {"U", "W"} <= blocks.keys():
                found.append(self._array(f"W{letter}", blocks.pop("U") + blocks.pop("W")))
            found += (self._array(names[role][1].format(letter), row) for role, row in blocks.items())
        return tuple(found)

    def readout(self, matrix: str, bias: str) -> tuple[Weights, ...]:
        return self._array(matrix, ("W_y",)), self._array(bias, ("b_y",))

    @property
    def gradients(self) -> tuple[Weights, ...]:
        return tuple(each.gradient() for each in self.weights if each.quantities[0] in self.unit.differentiated)


_ROLES = ("W", "U", "b", "bu", "P")


def _returning(*members: Tree) -> Tree:
    return Group("", "tuple", members) if members[1:] else members[0]


def _whole_sheet(layout: FunctionLayout) -> Iterator[Function]:
    """A worksheet that is no recurrence."""
    unit = layout.unit

    def given(name: str, prefix: str = "") -> Data:
        shown = f"{name}_given" if name in unit.outputs else name
        return layout.data(prefix + shown, prefix + name, name, timed=bool(unit.given[name][1:]))

    def output(shown: str, quantity: str, name: str) -> Data:
        return layout.data(shown, quantity, name, timed=bool(unit.ids[name][1:]))

    outputs = (output(name, name, name) for name in unit.outputs)
    arguments: tuple[Tree, ...] = (*map(given, unit.inputs), *layout.weights)
    yield Function(f"{layout.stem}_forward", "forward", arguments, _returning(*outputs, Cache()))
    upstreams = (output(f"d{name}", upstream(name), name) for name in unit.outputs)
    varied = (given(name, "d") for name in unit.inputs if name in unit.differentiated)
    gradients: tuple[Tree, ...] = (*varied, *layout.gradients)
    if gradients:
        yield Function(f"{layout.stem}_backward", "backward", (*upstreams, Cache()), _returning(*gradients))


def _cs231n(layout: FunctionLayout) -> Iterator[Function]:
    unit, data, stem = layout.unit, layout.data, layout.stem
    if not unit.states:
        yield from _whole_sheet(layout)
        return
    varied = [name for name in unit.inputs if name in unit.differentiated]
    yield Function(
        f"{stem}_step_forward",
        "step-forward",
        (*(data(x, x) for x in unit.inputs), *(data(f"prev_{s}", s) for s in unit.states), *layout.weights),
        _returning(*(data(f"next_{name}", name) for name in unit.outputs), Cache()),
    )
    before = (data(f"dprev_{state}", f"d{state}") for state in unit.states)
    yield Function(
        f"{stem}_step_backward",
        "step-backward",
        (*(data(upstream(name), upstream(name)) for name in unit.outputs), Cache()),
        _returning(*(data(f"d{x}", f"d{x}") for x in varied), *before, *layout.gradients),
    )
    # The course keeps an LSTM's cell state to itself, and starts it from zero.
    started, shown = (unit.states[:1],) * 2 if unit.cell else (unit.states, unit.outputs)
    yield Function(
        f"{stem}_forward",
        "forward",
        (*(data(x, x, timed=True) for x in unit.inputs), *(data(f"{s}0", s) for s in started), *layout.weights),
        _returning(*(data(name, name, timed=True) for name in shown), Cache()),
    )
    initial = (data(f"d{state}0", f"d{state}") for state in started)
    yield Function(
        f"{stem}_backward",
        "backward",
        (*(data(f"d{name}", upstream(name), timed=True) for name in shown), Cache()),
        _returning(*(data(f"d{x}", f"d{x}", timed=True) for x in varied), *initial, *layout.gradients),
    )


def _coursera(layout: FunctionLayout) -> Iterator[Function]:
    data, stem = layout.data, layout.stem
    states = {("a" if state == "h" else state): state for state in layout.unit.states}
    readout = layout.readout("Wy" if layout.unit.gates else "Wya", "by")
    parameters = Group("parameters", "dict", layout.weights + readout)

    def gradients(*own: Data) -> Group:
        return Group("gradients", "dict", own + layout.gradients)

    yield Function(
        f"{stem}_cell_forward",
        "step-forward",
        (data("xt", "x"), *(data(f"{a}_prev", s) for a, s in states.items()), parameters),
        _returning(*(data(f"{a}_next", s) for a, s in states.items()), data("yt_pred", "y"), Cache()),
    )
    yield Function(
        f"{stem}_cell_backward",
        "step-backward",
        (*(data(f"d{a}_next", upstream(s)) for a, s in states.items()), Cache()),
        gradients(data("dxt", "dx"), *(data(f"d{a}_prev", f"d{s}") for a, s in states.items())),
    )
    hidden, *others = (data(a, s, timed=True) for a, s in states.items())
    yield Function(
        f"{stem}_forward",
        "forward",
        (data("x", "x", timed=True), data("a0", "h"), parameters),
        _returning(hidden, data("y", "y", timed=True), *others, Cache("caches")),
    )
    yield Function(
        f"{stem}_backward",
        "backward",
        (data("da", upstream("h"), timed=True), Cache("caches", holds_inputs=True)),
        gradients(data("dx", "dx", timed=True), data("da0", "dh")),
    )


def _class_name(layout: FunctionLayout) -> str:
    return "".join(
        word.upper() if word in ("rnn", "lstm", "gru", "mgu") else word.title() for word in layout.stem.split("_")
    )


def _pytorch(layout: FunctionLayout) -> Iterator[Function]:
    data, name, states = layout.data, _class_name(layout), layout.unit.states

    def state(*members: Data) -> Tree:
        return Group("hx", "tuple", members) if members[1:] else members[0]

    def of_one_layer(shown: str, quantity: str, of: str) -> Data:
        plain = data(shown, quantity, of)
        return replace(plain, axes="1" + plain.axes)

    yield Function(
        f"{name}Cell.forward",
        "step-forward",
        (data("input", "x"), state(*(data(f"{s}_0", s) for s in states))),
        state(*(data(f"{s}_1", s) for s in states)),
        layout.weights,
    )
    yield Function(
        f"{name}.forward",
        "forward",
        (data("input", "x", timed=True), state(*(of_one_layer(f"{s}_0", s, s) for s in states))),
        _returning(data("output", "h", timed=True), state(*(of_one_layer(f"{s}_n", last(s), s) for s in states))),
        tuple(replace(each, name=f"{each.name}_l0") for each in layout.weights),
    )


def _cmu(layout: FunctionLayout) -> Iterator[Function]:
    """Its plain RNN takes a batch, and is handed its values again. Its gated cells take one example, and keep them."""
    name, states, gated = f"{_class_name(layout)}Cell", layout.unit.states, bool(layout.unit.gates)

    def data(shown: str, quantity: str) -> Data:
        return replace(layout.data(shown, quantity), axes="D") if gated else layout.data(shown, quantity)

    before, after = [data(f"{s}_prev_t", s) for s in states], [data(f"{s}_t", s) for s in states]
    arguments = (data("x", "x"), *before)
    yield Function(f"{name}.forward", "step-forward", arguments, _returning(*after), layout.weights, any_form=gated)
    deltas = tuple(data("delta" if s == "h" else f"delta_{s}", upstream(s)) for s in states)
    yield Function(
        f"{name}.backward",
        "step-backward",
        deltas if gated else (*deltas, *after, data("h_prev_l", "x"), *before),
        _returning(data("dx", "dx"), *(data(f"d{s}_prev_t", f"d{s}") for s in states)),
        leaves=layout.gradients,
        averages=not gated,
        any_form=gated,
    )


def _d2l(layout: FunctionLayout) -> Iterator[Function]:
    data, states = layout.data, layout.unit.states
    yield Function(
        layout.stem,
        "forward",
        (
            data("inputs", "x", timed=True),
            Group("state", "tuple", tuple(data(f"{s.upper()}0", s) for s in states)),
            Group("params", "list", layout.weights + layout.readout("W_hq", "b_q")),
        ),
        _returning(
            replace(data("outputs", "y", timed=True), merged=layout.axes == "TND"),
            Group("", "tuple", tuple(data(s.upper(), last(s), s) for s in states)),
        ),
        any_form=True,
    )


@dataclass(frozen=True, eq=False)
class Interface:
    functions: Callable[[FunctionLayout], Iterator[Function]]
    axes: Axes
    packing: Packing
    orientation: Orientation
    orders: tuple[str, ...]
    """Of the cells whose gates are these. Another keeps its own."""
    names: Mapping[str, tuple[str, str]]
    """For each role, the name of the fused array and that of one gate's."""
    convention: Mapping[str, Any]
    letters: Mapping[str, str] = field(default_factory=dict)
    readout: Readout = "none"
    library: Library = "numpy"
    by_position: bool = False
    """The weights are passed in order, and not by name."""


def _names(fused: str, per_gate: str) -> dict[str, tuple[str, str]]:
    return dict(zip(_ROLES, zip(fused.split(), per_gate.split(), strict=True), strict=True))


_AS_PYTORCH = {"biases": 2, "reset": "after", "update": "keeps-old"}

INTERFACES: dict[InterfaceName, Interface] = {
    "cs231n": Interface(
        _cs231n,
        *("NTD", "fused", "in-out", ("ifog",)),
        _names("Wx Wh b bh p", "Wx_{} Wh_{} b_{} bh_{} p_{}"),
        {"biases": 1},
        by_position=True,
    ),
    "coursera": Interface(
        _coursera,
        *("DNT", "concatenated", "out-in", ("figo",)),
        _names("Wax Waa ba baa p", "W{}x W{}a b{} b{}a p{}"),
        {"biases": 1},
        letters={"g": "c", "n": "c"},
        readout="softmax",
    ),
    "pytorch": Interface(
        _pytorch,
        *("TND", "fused", "out-in", ("ifgo", "rzn")),
        _names("weight_ih weight_hh bias_ih bias_hh weight_ch", "weight_i{} weight_h{} bias_i{} bias_h{} weight_c{}"),
        _AS_PYTORCH,
        library="torch",
    ),
    "cmu": Interface(
        _cmu,
        *("NTD", "per-gate", "out-in", ("ifgo", "rzn")),
        _names("W_ih W_hh b_ih b_hh p", "W{}x W{}h b{}x b{}h p{}"),
        _AS_PYTORCH,
    ),
    "d2l": Interface(
        _d2l,
        *("TND", "per-gate", "in-out", ("ifog", "zrn")),
        _names("W_xh W_hh b_h b_hh p", "W_x{} W_h{} b_{} b_h{} p_{}"),
        {"biases": 1, "reset": "before", "update": "keeps-old"},
        letters={"g": "c", "n": "h"},
        readout="linear",
        library="torch",
        by_position=True,
    ),
}
