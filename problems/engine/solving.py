"""Every value of a network, under the ids of the public format.

The worksheet is imported on first use, so that `import problems` does not wait for SymPy.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from problems.engine.arithmetic import Value
from problems.engine.network import Network
from problems.errors import BadProblemError, located
from problems.text import Text

if TYPE_CHECKING:
    from problems.engine.worksheet import Step, Worksheet

MAX_DIGITS = 10_000

_DIGITS = Text(f"Ask for 1 to {MAX_DIGITS} digits.", f"位数须在 1 到 {MAX_DIGITS} 之间。")
_OVERFLOWS = Text(
    "The gradient explodes past 1e308. Ask for exact digits to see it.",
    "梯度爆炸，已超过 1e308。指定精确位数后才能算出。",
)

Watch = Callable[[Sequence["Step"]], Iterable["Step"]]
"""Wraps each pass over the steps, as a progress bar does."""


def _opened(network: Network | Mapping[str, Any]) -> tuple[Network, "Worksheet"]:
    from problems.engine.worksheet import worksheet_of

    if not isinstance(network, Network):
        with located():
            network = Network.model_validate(network)
    return network, worksheet_of(network)


def _in_floats(network: Network, sheet: "Worksheet") -> dict[str, Value]:
    given = sheet.given(network)
    try:
        with np.errstate(over="raise", invalid="raise", under="ignore"):
            return sheet.run(given)
    except FloatingPointError:
        raise BadProblemError("weights", _OVERFLOWS) from None


def solve(network: Network | Mapping[str, Any]) -> dict[str, Value]:
    """NumPy arrays: the gates and states of each step, and with targets the loss and its derivatives."""
    from problems.engine.unrolled import solve_if_small

    network, sheet = _opened(network)
    if small := solve_if_small(sheet, network):
        return small
    values = _in_floats(network, sheet)
    return {name: values[name] for name in sheet.public}


def _exactly(network: Network, sheet: "Worksheet", digits: int, watch: Watch) -> dict[str, Value]:
    from problems.engine.exact import exact_values

    if not 1 <= digits <= MAX_DIGITS:
        raise BadProblemError("digits", _DIGITS)
    return exact_values(sheet, network, digits, watch)


def solve_exactly(network: Network | Mapping[str, Any], digits: int, watch: Watch = iter) -> dict[str, Value]:
    """What `solve` gives, as arrays of `Decimal` that are right to `digits` significant digits."""
    network, sheet = _opened(network)
    values = _exactly(network, sheet, digits, watch)
    return {name: values[name] for name in sheet.public}


def worked_steps(network: Network | Mapping[str, Any], digits: int | None = None, watch: Watch = iter) -> Iterator[str]:
    """Lines of plain text: each step's formula, the numbers put in, and its value."""
    from problems.engine.working import as_text

    network, sheet = _opened(network)
    values = _in_floats(network, sheet) if digits is None else _exactly(network, sheet, digits, watch)
    return as_text(sheet, values, digits or 6)
