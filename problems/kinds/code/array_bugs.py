"""Bugs in how arrays are sliced, joined, reshaped and returned."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import combinations, permutations

import numpy as np

from problems.kinds.code import words
from problems.kinds.code.arrays import Array, Data, Weights
from problems.kinds.code.interfaces import Function, FunctionLayout
from problems.kinds.code.simulation import Bug
from problems.kinds.code.unit import Values, upstream
from problems.marking.mechanical_words import EXCHANGED, OTHER_QUANTITY
from problems.marking.mistakes import MISTAKES
from problems.parts import Mistake
from problems.text import Text
from problems.worksheet.arithmetic import Value
from problems.worksheet.entrywise import applies
from problems.worksheet.matrices import SOFTMAX

Change = Callable[..., Values]
"""Takes values, and perhaps the arguments, and gives the values as the bug has them."""
_MOST_GATES_PERMUTED = 4


def habit(mistake: Mistake, **habits: object) -> Bug:
    forward = ("reads", "visits", "stale", "crossed", "returns")
    return Bug(mistake, habits=habits, is_backward=not any(name in forward for name in habits))


def each_of(names: Sequence[str], change: Callable[[Value], Value]) -> Change:
    return lambda values, *_: values | {name: change(values[name]) for name in names}


def renaming(sources: Mapping[str, str]) -> Change:
    return lambda values, *_: values | {name: values[source] for name, source in sources.items()}


def groups(arrays: Sequence[Array]) -> Iterator[tuple[Text, list[str]]]:
    """All the arrays, and each alone: what to call them, and their quantities."""
    for group in dict.fromkeys((tuple(arrays), *((each,) for each in arrays))):
        if group:
            yield words.listing(each.name for each in group), [name for each in group for name in each.quantities]


def _repacked(arrays: Sequence[Array], change: Callable[[Value], Value]) -> Change:
    def changed(values: Values, *_: Values) -> Values:
        return values | {n: v for each in arrays for n, v in each.unpack(change(each.pack(values)), values).items()}

    return changed


def _misplaced(function: Function, mistake: Mistake, read: Change, write: Change, joined: Mistake) -> Iterator[Bug]:
    """Parameters taken from the wrong places, and their gradients put back in those."""
    if not function.is_backward:
        yield habit(mistake, reads=read)
        return
    yield habit(joined, reads_back=read, returns_back=write)
    yield habit(joined, returns_back=write)
    yield habit(mistake, reads_back=read)
    yield Bug(mistake, habits={"reads": read, "reads_back": read, "returns_back": write}, is_backward=True)
    yield Bug(mistake, habits={"reads": read}, is_backward=True)


def _gate_orders(layout: FunctionLayout, function: Function) -> Iterator[Bug]:
    unit, wanted = layout.unit, layout.gate_order
    for order in permutations(wanted) if len(wanted) <= _MOST_GATES_PERMUTED else ():
        moved = {gate: source for gate, source in zip(order, wanted, strict=True) if gate != source}
        own = ((name, unit.gate_of(name)) for name in unit.parameters)
        sources = {name: name.removesuffix(gate) + moved[gate] for name, gate in own if gate in moved and gate}
        if not (sources and {*sources.values()} <= {*unit.parameters}):
            continue
        read, write = renaming(sources), renaming({f"d{source}": f"d{name}" for name, source in sources.items()})
        if layout.packing == "fused":
            orders = {"found": ", ".join(order), "wanted": ", ".join(wanted)}
            joined = words.filled(words.GATE_ORDER, words.GRADIENT_ORDER, **orders)
            yield from _misplaced(function, words.filled(words.GATE_ORDER, **orders), read, write, joined)
            for array in () if function.is_backward else layout.weights:
                mistake = words.filled(words.GATE_ORDER, words.ONE_ARRAY_SLICED, name=array.name, **orders)
                yield habit(mistake, reads=renaming({n: sources[n] for n in array.quantities if n in sources}))
        elif len(moved) == 2:
            one, other = moved
            mistake = words.filled(MISTAKES["wrong-gate-weights"], words.WEIGHTS_EXCHANGED, one=one, other=other)
            yield from _misplaced(function, mistake, read, write, mistake)


def _interleaved(layout: FunctionLayout, function: Function) -> Iterator[Bug]:
    fused = [each.quantities for each in layout.weights if each.blocks[1:]]

    def read(values: Values) -> Values:
        rows = ((names, np.concatenate([values[name] for name in names])) for names in fused)
        return values | {name: each[place :: len(names)] for names, each in rows for place, name in enumerate(names)}

    def write(values: Values, _: Values) -> Values:
        found = dict(values)
        for names in ([f"d{name}" for name in each] for each in fused):
            rows = np.concatenate(np.stack([values[name] for name in names], 1))
            found.update(zip(names, np.split(rows, len(names)), strict=True))
        return found

    if fused:
        mistake = words.filled(words.GATE_ORDER, words.INTERLEAVED, count=len(layout.gate_order))
        yield from _misplaced(function, mistake, read, write, mistake)


def _concatenations(layout: FunctionLayout, function: Function) -> Iterator[Bug]:
    if joined := [each for each in layout.weights if each.blocks[0][1:]]:
        yield from _crossed(function, joined, words.JOINED_WRONGLY)
        return
    # Code may join the matrices for itself, so that one product serves both.
    unit = layout.unit
    gates = [g for g in (unit.cell.gates if unit.cell else ()) if {f"U_{g}", f"W_{g}"} <= {*unit.parameters}]
    for roles in ("UW", "WU") if gates else ():
        blocks = tuple(tuple(f"{role}_{gate}" for role in roles) for gate in gates)
        yield from _crossed(function, [Weights("", blocks)], words.JOINED_UNLIKE)


def _crossed(function: Function, joined: Sequence[Weights], said: Text) -> Iterator[Bug]:
    def crossed(array: Weights) -> Weights:
        return Weights(array.name, tuple(row[::-1] for row in array.blocks), array.form)

    def read(values: Values) -> Values:
        return values | {n: v for each in joined for n, v in crossed(each).unpack(each.pack(values), values).items()}

    def write(values: Values, _: Values) -> Values:
        gradients = (each.gradient() for each in joined)
        return values | {n: v for each in gradients for n, v in each.unpack(crossed(each).pack(values), values).items()}

    mistake = words.filled(MISTAKES["swapped-concat"], said)
    yield from _misplaced(function, mistake, read, write, mistake)


def _reshapes(layout: FunctionLayout, function: Function, forward: Function, values: Values) -> Iterator[Bug]:
    def taken(order: Sequence[int]) -> Callable[[Value], Value]:
        return lambda array: array.reshape([array.shape[axis] for axis in order]).transpose(np.argsort(order))

    def given(order: Sequence[int]) -> Callable[[Value], Value]:
        return lambda array: array.transpose(order).reshape(array.shape)

    back = "_back" * function.is_backward
    read = dict.fromkeys([*forward.inputs, *function.inputs])
    matrices = tuple(each for each in layout.weights if len(layout.unit.shape(each.quantities[0])) == 2)
    for arrays, name, change in (
        *(((each,), "reads", taken) for each in read),
        *([(matrices, "reads", taken)] if matrices[1:] else ()),
        *(((each,), "returns", given) for each in function.outputs),
    ):
        axes = len(arrays[0].axes.replace("1", "")) if isinstance(arrays[0], Data) else np.ndim(arrays[0].pack(values))
        mistake = words.filled(words.RESHAPED, name=words.listing(each.name for each in arrays))
        # Reshaped, a square matrix stays as it is, which is a transpose left out.
        arrays = tuple(each for each in arrays if isinstance(each, Data) or len(set(each.pack(values).shape)) > 1)
        for order in list(permutations(range(axes)))[1:] if arrays else ():
            yield habit(mistake, **{name + back: _repacked(arrays, change(order))})


def _arguments(layout: FunctionLayout, function: Function) -> Iterator[Bug]:
    reads = "reads_back" if function.is_backward else "reads"
    data = [each for each in function.inputs if isinstance(each, Data)]
    for array in data:
        carried = {upstream("c"): "no-cell-carry"} if layout.unit.cell else {}
        name = carried.get(array.quantity, "zero-initial-state" if array.quantity in layout.unit.states else "")
        mistake = words.filled(MISTAKES[name] if name else words.UPSTREAM, words.IGNORED, name=array.name)
        if name or function.is_backward:
            yield habit(mistake, **{reads: each_of([array.quantity], np.zeros_like)})
    yield from _confusions(data, reads)


def _confusions(arrays: Sequence[Data], where: str) -> Iterator[Bug]:
    for one, other in combinations(arrays, 2):
        if (one.shape, one.axes) == (other.shape, other.axes):
            exchange = renaming({one.quantity: other.quantity, other.quantity: one.quantity})
            yield habit(words.filled(EXCHANGED, one=one.name, other=other.name), **{where: exchange})
            for wanted, found in ((one, other), (other, one)):
                mistake = words.filled(OTHER_QUANTITY, one=wanted.name, other=found.name)
                yield habit(mistake, **{where: renaming({wanted.quantity: found.quantity})})


def _results(layout: FunctionLayout, function: Function) -> Iterator[Bug]:
    returns = "returns_back" if function.is_backward else "returns"
    yield from _confusions([each for each in function.outputs if isinstance(each, Data)], returns)
    for name, quantities in groups(function.outputs):
        yield habit(words.filled(words.NEVER_FILLED, name=name), **{returns: each_of(quantities, np.zeros_like)})
    if not function.is_backward:
        return
    gradients = layout.gradients
    biases = [each for each in gradients if len(layout.unit.shape(each.quantities[0])) < 2]

    def scaled(quantities: Sequence[str], power: int) -> Change:
        def change(values: Values, arguments: Values) -> Values:
            factor = max(each.shape[-1] for each in arguments.values()) ** power
            return values | {each: values[each] * factor for each in quantities}

        return change

    for name, quantities in (*groups(gradients), *groups(biases), *groups([g for g in gradients if g not in biases])):
        said, power = (words.NOT_AVERAGED, 1) if function.averages else (None, -1)
        yield habit(words.filled(words.BATCH_SUM, said, name=name), returns_back=scaled(quantities, power))
    for name, quantities in groups([each for each in function.outputs if isinstance(each, Data)]):
        yield habit(
            words.filled(words.BATCH_SUM, words.DIVIDED_BY_BATCH, name=name), returns_back=scaled(quantities, -1)
        )
    for name, quantities in (*groups(biases), *groups([g for g in gradients if g not in biases])):
        for example in (0, -1):
            mistake = words.filled(words.BATCH_SUM, words.ONE_EXAMPLE_ONLY, name=name)
            yield habit(mistake, one_example=dict.fromkeys(quantities, example))
    matrices = [each for each in layout.weights if each.gradient() in gradients and each.gradient() not in biases]
    for name, quantities in groups(matrices):
        other = words.listing(each.gradient().name for each in matrices if each.quantities[0] in quantities)
        mistake = words.filled(words.GRADIENT_FOR_WEIGHT, one=name, other=other)
        yield habit(mistake, rereads={each: f"d{each}" for each in quantities})


def _readouts(layout: FunctionLayout, function: Function) -> Iterator[Bug]:
    def softmax_over(axes: tuple[int, ...]) -> Change:
        def change(found: Values, given: Values) -> Values:
            powers = np.exp(given["W_y"][..., 0] @ found["h"] + given["b_y"])
            return found | {"y": powers / powers.sum(axes, keepdims=True)}

        return change

    def by_example(array: Value) -> Value:
        length, size, batch = array.shape
        return array.transpose(2, 0, 1).reshape(length, batch, size).transpose(0, 2, 1)

    unit = layout.unit
    for array in (each for each in function.outputs if isinstance(each, Data) and each.quantity == "y" and unit.cell):
        if any(applies(right, SOFTMAX) for _, right in unit.equations):
            for axis, axes in ((words.THE_BATCH, (-1,)), (words.ALL_ENTRIES, (-2, -1))):
                yield habit(words.filled(words.WRONG_AXIS, name=array.name, axis=axis), returns=softmax_over(axes))
        if array.merged:
            yield habit(
                words.filled(words.RESHAPED, words.BY_EXAMPLE, name=array.name), returns=each_of(["y"], by_example)
            )


def array_bugs(layout: FunctionLayout, function: Function, forward: Function, values: Values) -> Iterator[Bug]:
    """`values` has an example of each argument and each result."""
    yield from _gate_orders(layout, function)
    yield from _concatenations(layout, function)
    yield from _interleaved(layout, function)
    yield from _results(layout, function)
    yield from _arguments(layout, function)
    yield from _readouts(layout, function)
    yield from _reshapes(layout, function, forward, values)
