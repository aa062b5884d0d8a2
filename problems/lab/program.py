"""Worksheets as one program for the browser: every number has an address, and every term is a traced formula."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from problems.lab.setup import Exhibit
from problems.lab.tracing import TooLargeError, traced
from problems.lab.wiring import HELD_AT, SWITCH, wiring_of
from problems.worksheet.expression import Expression

MAX_WORK = 3_000_000
"""Operations in one run."""
_HALF_OPEN = 0.5


class BrowserProgram:
    """Raises `TooLargeError`."""

    def __init__(self, exhibits: Sequence[Exhibit]) -> None:
        self.given: list[float] = []
        self._shared: dict[str, int] = {}
        self.addresses: Mapping[Exhibit, dict[str, int]] = {each: self._give(each) for each in exhibits}
        """Of the first entry of each id. A matrix follows row by row."""
        self._size, self._work = len(self.given), 0
        self._formulas: dict[Expression, int] = {}
        self._terms: list[list[int]] = []
        for exhibit in exhibits:
            self._add_steps(exhibit)

    def _give(self, exhibit: Exhibit) -> dict[str, int]:
        source, addresses = exhibit.notation.sheet, {}
        values = source.start(exhibit.given)
        for gate in wiring_of(source).gates:
            values |= {SWITCH(gate): gate in exhibit.held, HELD_AT(gate): exhibit.held.get(gate, _HALF_OPEN)}
        for name, value in values.items():
            is_shared = exhibit.shares_inputs and name in source.ids_of("x")
            addresses[name] = self._shared.setdefault(name, len(self.given)) if is_shared else len(self.given)
            if addresses[name] == len(self.given):
                self.given += np.ravel(value).astype(float).tolist()
        return addresses

    def _add_steps(self, exhibit: Exhibit) -> None:
        sheet, addresses = wiring_of(exhibit.notation.sheet).sheet, self.addresses[exhibit]
        for step in sheet.steps.values():
            addresses[step.id] = self._size
            self._size += math.prod(sheet.shape(step.id))
            for formula, _, reads in step.terms:
                self._work += len(traced(formula)["lines"])
                if self._work > MAX_WORK:
                    raise TooLargeError
                number = self._formulas.setdefault(formula, len(self._formulas))
                self._terms.append([number, addresses[step.id], *(addresses[name] for name in reads)])

    def to_json(self) -> dict[str, Any]:
        """A term is its formula's number, the address that it is added to, and those that it reads."""
        formulas = [*map(traced, self._formulas)]
        return {"given": self.given, "size": self._size, "formulas": formulas, "terms": self._terms}
