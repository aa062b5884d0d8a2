"""A slider for each number that a worksheet is given, and for each of its gates."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from markupsafe import Markup

from problems.lab.panels import beside_label, label_of, words_for
from problems.lab.setup import Exhibit
from problems.lab.wiring import HELD_AT, SWITCH, wiring_of
from problems.text import Language, Text
from problems.worksheet.entrywise import applies
from problems.worksheet.matrices import MATRIX_POWER, PICK, rows_and_columns

_ENTRY = Text("{what}, entry {row}", "{what}，第 {row} 项")
_PLACE = Text("{what}, row {row}, column {column}", "{what}，第 {row} 行第 {column} 列")
_AT_STEP = Text("{what}, step {time}", "第 {time} 步的{what}")


class Range(NamedTuple):
    low: float
    high: float
    step: float


class Slider(NamedTuple):
    name: str
    """For an address that keeps the setting."""
    address: int
    words: str


class Hold(NamedTuple):
    switch: int
    """The address of the number that is 1 while it is held."""
    addresses: Sequence[int | None]
    """Of its value by step, which the slider follows while it is free."""


@dataclass(frozen=True)
class SliderGroup:
    """The sliders of one quantity."""

    role: Literal["input", "gate", "weight", "start"]
    label: Markup
    words: str
    """Shown beside the label."""
    colour: str
    range: Range
    sliders: Sequence[Slider]
    columns: int = 1
    featured: bool = False
    gate: Hold | None = None


def _counts(exhibit: Exhibit) -> dict[str, Range]:
    """What means nothing unless it is a whole number: the place of a `pick`, and the power of a matrix."""
    found: dict[str, Range] = {}
    for _, formula in exhibit.notation.sheet.equations:
        for node in formula.walk():
            if applies(node, PICK, MATRIX_POWER):
                most = (
                    max(node.operands[0].shape[: 1 + (node.operands[0].shape[0] == 1)]) if applies(node, PICK) else 20
                )
                found |= {each.name: Range(1, most, 1) for each in node.operands[1].references}
    return found


def _range(values: Sequence[float], usual: float, *, is_short: bool) -> Range:
    """A short calculation is given counts and shares, which keep their sign."""
    largest = max(map(abs, values))
    if is_short and 0 < min(values) <= largest < 1:
        return Range(0, 1, 0.01)
    high = max(usual, math.ceil(2 * largest) if largest > usual else 0)
    if is_short and min(values) > 0 and all(value.is_integer() for value in values):
        return Range(1, max(high, 2 * largest), 1)
    return Range(-high, high, 0.05 * 10 ** math.floor(math.log10(max(high / 2, 1))))


class _Controls:
    def __init__(self, exhibit: Exhibit, addresses: Mapping[str, int], language: Language) -> None:
        self.exhibit, self.addresses, self.language = exhibit, addresses, language
        self.sheet, self.counts = exhibit.notation.sheet, _counts(exhibit)

    def colour(self, name: str) -> str:
        """A weight takes the colour of the step that reads it."""
        reader = next((s.quantity for s in self.sheet.steps.values() if name in s.inputs), "")
        return self.exhibit.notation.colour(reader) or ""

    def range(self, quantity: str, names: Sequence[str], usual: float) -> Range:
        values = np.ravel([self.exhibit.given[name] for name in names]).tolist()
        return self.counts.get(quantity) or _range(values, usual, is_short=bool(self.exhibit.captions))

    def entries(self, quantity: str) -> list[Text]:
        what, shape = words_for(self.exhibit, quantity), self.sheet.quantities[quantity].shape
        rows, columns = rows_and_columns(shape)
        form = (Text.same("{what}"), _ENTRY, _PLACE)[len(shape)]
        return [form.format(what=what, row=r + 1, column=c + 1) for r in range(rows) for c in range(columns)]

    def slider(self, name: str, entry: int, words: Text) -> Slider:
        return Slider(f"{self.exhibit.name}.{name}.{entry}", self.addresses[name] + entry, words.render(self.language))

    def series(self, quantity: str, names: Sequence[str]) -> Iterator[SliderGroup]:
        """A row of sliders through time, for each entry."""
        label, entries = label_of(self.exhibit, quantity, "t", self.language), self.entries(quantity)
        for entry, words in enumerate(entries):
            at_step = {name: _AT_STEP.format(what=words, time=self.sheet.given[name].time) for name in names}
            sliders = [self.slider(name, entry, each) for name, each in at_step.items()]
            beside = beside_label(self.exhibit, quantity, words, self.language)
            yield SliderGroup("input", label, beside, "", self.range(quantity, names, 2), sliders)

    def single(self, name: str) -> SliderGroup:
        exhibit, (quantity, time) = self.exhibit, self.sheet.given[name]
        words = self.entries(quantity)
        words = words if time is None else [_AT_STEP.format(what=each, time=time) for each in words]
        return SliderGroup(
            "weight" if time is None else "start",
            label_of(exhibit, quantity, "" if time is None else str(time), self.language),
            beside_label(exhibit, quantity, words_for(exhibit, quantity), self.language),
            self.colour(name) if time is None else exhibit.notation.colour(quantity) or "",
            self.range(quantity, [name], 4 if time is None else 1),
            [self.slider(name, entry, each) for entry, each in enumerate(words)],
            rows_and_columns(self.sheet.shape(name))[1],
            quantity in exhibit.featured,
        )

    def gate(self, name: str) -> SliderGroup:
        exhibit, words, timed = self.exhibit, words_for(self.exhibit, name), self.sheet.quantities[name].timed
        ids = [self.sheet.naming.step(name, time) for time in range(self.sheet.length + 1)] if timed else [name]
        return SliderGroup(
            "gate",
            label_of(exhibit, name, "t" if timed else "", self.language),
            beside_label(exhibit, name, words, self.language),
            exhibit.notation.colour(name) or "",
            Range(0, 1, 0.01),
            [Slider(f"{exhibit.name}.{name}", self.addresses[HELD_AT(name)], words.render(self.language))],
            featured=name in exhibit.featured,
            gate=Hold(self.addresses[SWITCH(name)], [*map(self.addresses.get, ids)]),
        )


def controls_of(exhibit: Exhibit, addresses: Mapping[str, int], language: Language) -> Iterator[SliderGroup]:
    """In the order of the equations. A value that nothing reads has none."""
    made = _Controls(exhibit, addresses, language)
    sheet = made.sheet
    yield from map(made.gate, wiring_of(sheet).gates)
    by_quantity: dict[str, list[str]] = {}
    for name in dict.fromkeys(name for step in sheet.steps.values() for name in step.inputs if name in sheet.given):
        by_quantity.setdefault(sheet.given[name].quantity, []).append(name)
    for quantity, names in by_quantity.items():
        names.sort(key=lambda name: sheet.given[name].time or 0)
        if names == sheet.ids_of(quantity) and len(names) == sheet.length and sheet.quantities[quantity].timed:
            yield from made.series(quantity, names)
        else:
            yield from map(made.single, names)
