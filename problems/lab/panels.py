"""What the lab draws of one worksheet. It holds addresses and no numbers, since the browser works those out."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from markupsafe import Markup

from problems.answers.expression import Index
from problems.lab.setup import Exhibit
from problems.lab.wiring import SIZE_OF, wiring_of
from problems.text import Language, Text
from problems.typeset import markdown
from problems.worksheet import typesetting
from problems.worksheet.diagram import BOX, DiagramLayout, flowing_into, laid_out
from problems.worksheet.graph import Worksheet
from problems.worksheet.matrices import rows_and_columns
from problems.worksheet.notation import index_text

_Reads = tuple[tuple[str, tuple[str, ...]], ...]


@dataclass(frozen=True)
class Track:
    """One quantity through time."""

    label: Markup
    words: str
    colour: str
    addresses: Sequence[int | None]
    """By step, from 0. A quantity with no time has one."""
    size: int = 1
    columns: int = 1
    is_gate: bool = False


@dataclass(frozen=True)
class Figure:
    layout: DiagramLayout
    boxes: Mapping[str, Track]
    times: Sequence[int]
    """The steps that flow this way."""
    is_backward: bool
    box = BOX


def label_of(exhibit: Exhibit, name: str, time: str, language: Language) -> Markup:
    if caption := exhibit.captions.get(name):
        return markdown(caption.render(language), inline=True)
    return typesetting.symbol(exhibit.notation.latex(name, time), exhibit.notation.colour(name)).html


def words_for(exhibit: Exhibit, name: str) -> Text:
    return exhibit.captions.get(name) or exhibit.notation.in_words(name)


def beside_label(exhibit: Exhibit, name: str, words: Text, language: Language) -> str:
    """The words, unless the label says as much."""
    return "" if exhibit.captions or words == Text.same(name) else words.render(language)


@lru_cache(maxsize=256)
def _flows(sheet: Worksheet) -> list[tuple[DiagramLayout, dict[str, tuple[str, int | None]], list[int], bool]]:
    """Each layout with the quantity and the distance in time of its boxes, its steps, and whether it is backward."""
    places: dict[str, tuple[str, int | None]] = {}
    times: dict[tuple[bool, _Reads], list[int]] = {}

    def box(name: str, now: int) -> str:
        quantity, time = sheet.place(name)
        place = quantity, None if time is None else time - now
        places[str(place)] = place
        return str(place)

    for backward in (False, True):
        for now in range(1, sheet.length + 1) or [0]:
            steps = (s for s in sheet.steps.values() if (s.time or 0) == now and sheet.is_gradient(s) == backward)
            reads = ((s.id, flowing_into(sheet, s, sheet.steps)) for s in steps)
            if flow := tuple((box(name, now), tuple(box(each, now) for each in read)) for name, read in reads):
                times.setdefault((backward, flow), []).append(now)
    layouts = ((laid_out(dict(flow)), steps, backward) for (backward, flow), steps in times.items())
    return [(layout, places, steps, backward) for layout, steps, backward in layouts if layout]


class Panel:
    def __init__(self, exhibit: Exhibit, addresses: Mapping[str, int], language: Language) -> None:
        self._exhibit, self._addresses, self._language = exhibit, addresses, language
        self._notation, self._sheet = exhibit.notation, exhibit.notation.sheet
        self._wiring = wiring = wiring_of(self._sheet)
        self.title, self.steps = exhibit.title.render(language), self._sheet.length
        self.values = [*map(self._track, dict.fromkeys(step.quantity for step in self._sheet.steps.values()))]
        self.gates = [self._track(gate) for gate in wiring.gates if self._sheet.quantities[gate].timed]
        self.states = [*map(self._track, wiring.states or self._timed())]
        self.gradients = [*self._gradients()]
        # Those of a short calculation are in names that no reader has seen.
        self.figures = [] if exhibit.captions else [*self._figures()]
        self.equations = None if exhibit.captions else typesetting.equations(self._notation, self._sheet.equations)

    @property
    def parameters(self) -> int | None:
        """Their number, where it is known that all that has no time is one."""
        timeless = (name for name, given in self._sheet.given.items() if given.time is None)
        return sum(math.prod(self._sheet.shape(name)) for name in timeless) if self._exhibit.shares_inputs else None

    def _timed(self) -> list[str]:
        steps = (step for step in self._sheet.steps.values() if step.time and not self._sheet.is_gradient(step))
        return [*dict.fromkeys(step.quantity for step in steps)]

    def _track(self, name: str, later: int | None = 0) -> Track:
        quantity, exhibit, step = self._sheet.quantities[name], self._exhibit, self._sheet.naming.step
        time = index_text(Index("t", later or 0)) if quantity.timed else ""
        ids = [step(name, now + (later or 0)) for now in range(self.steps + 1)] if time else [name]
        return Track(
            label_of(exhibit, name, time, self._language),
            beside_label(exhibit, name, words_for(exhibit, name), self._language),
            self._notation.colour(name) or "",
            [*map(self._addresses.get, ids)],
            math.prod(quantity.shape),
            rows_and_columns(quantity.shape)[1],
            name in self._wiring.gates,
        )

    def _gradients(self) -> Iterator[Track]:
        notation, step = self._notation, self._sheet.naming.step
        for state in self._wiring.states:
            if (probed := self._wiring.probed) and SIZE_OF(state) in self._wiring.sheet.quantities:
                total = r"\Sigma " if self._sheet.shape(probed) else ""
                ratio = rf"\partial {total}{notation.of_id(probed)} / \partial {notation.latex(state, 't')}"
                bar = "‖" if self._sheet.quantities[state].shape else "|"
                yield Track(
                    bar + typesetting.symbol(ratio, notation.colour(state)).html + bar,
                    notation.in_words(state).render(self._language),
                    notation.colour(state) or "",
                    [self._addresses.get(step(SIZE_OF(state), time)) for time in range(self.steps + 1)],
                )

    def _figures(self) -> Iterator[Figure]:
        for layout, places, times, backward in _flows(self._sheet):
            yield Figure(layout, {box: self._track(*places[box]) for box in layout.boxes}, times, backward)
