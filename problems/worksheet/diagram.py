"""A diagram laid out from the graph: one figure for each time step, flowing downwards. It holds no key."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import groupby, pairwise
from statistics import fmean
from typing import NamedTuple

from markupsafe import Markup, escape

from problems.text import Language, Text, with_minus
from problems.worksheet.arithmetic import Value
from problems.worksheet.graph import Step, Worksheet
from problems.worksheet.notation import Notation
from problems.worksheet.typesetting import symbol

BOX = 76, 62
_BESIDE = 14
_BELOW = 34
_LANE = 10
"""The width of a wire that passes a row."""
_MOST_FIGURES = 12
_MOST_BOXES = 24
_WIDEST_ROW = 7
_MAX_SHOWN = 8

_DESCRIPTION = Text("{heading}: what is worked out from what", "{heading}：各量之间的计算关系")
_OUTLINE = 'fill="none" stroke="currentColor"'
_DASHED = ' stroke-dasharray="4 3"'

Node = str | tuple[str, int]
"""An id, or the place where its wire passes a row."""
Asked = Mapping[str, Iterable[str]]
"""The parts, each with the ids that it is worked out from."""


class Wire(NamedTuple):
    """From one row to the next. One that only passes that row has no target and no arrowhead."""

    source: str
    target: str | None
    path: str
    arrowhead: str


class DiagramLayout(NamedTuple):
    boxes: dict[str, tuple[float, float]]
    """By id, the middle of each box's top edge."""
    wires: list[Wire]
    width: float
    height: float


def shortened(text: str) -> str:
    """As HTML, to fit a box."""
    text = " ".join(text[:100].split())
    if len(text) > _MAX_SHOWN:
        # A vector is cut between its entries, since half of a number reads as another number.
        start = text[: _MAX_SHOWN - 1]
        text = (start[: start.rfind(",") + 1] or start) + "…"
    return str(escape(text))


def flowing_into(sheet: Worksheet, step: Step, work: Collection[str]) -> list[str]:
    """Weights are left out, and beside a gradient the forward values too: they would bury the flow."""
    flowing = [name for name in step.inputs if name in sheet.steps or name in sheet.given]
    if sheet.length:
        flowing = [name for name in flowing if name in sheet.steps or sheet.given[name].time is not None]
    if not sheet.is_gradient(step):
        return [name for name in flowing if name in sheet.steps or len(sheet.shape(name)) < 2]
    found = []
    for term in step.terms:
        worked = [name for name in term.reads if name in work]
        found += [name for name in worked if sheet.is_gradient(sheet.steps[name])] or worked
    return list(dict.fromkeys(found)) or flowing


def _rows(reads: Mapping[str, Sequence[str]]) -> tuple[list[list[Node]], list[tuple[Node, Node]]]:
    """Each box lies below all that it reads, and an input just above its first reader."""
    depth: dict[str, int] = {}
    for name, sources in reads.items():
        depth[name] = 1 + max((depth.get(source, 0) for source in sources), default=0)
    for name in dict.fromkeys(source for sources in reads.values() for source in sources if source not in reads):
        depth[name] = min(depth[reader] for reader, sources in reads.items() if name in sources) - 1
    edges: dict[tuple[Node, Node], None] = {}
    for name, sources in reads.items():
        for source in sources:
            path: list[Node] = [source, *((source, row) for row in range(depth[source] + 1, depth[name])), name]
            edges |= dict.fromkeys(pairwise(path))
    rows: list[list[Node]] = [[] for _ in range(max(depth.values()) + 1)]
    for node in dict.fromkeys((*(end for edge in edges for end in edge), *reads)):
        rows[depth[node] if isinstance(node, str) else node[1]].append(node)
    return [row for row in rows if row], list(edges)


def _placed(rows: list[list[Node]], edges: Sequence[tuple[Node, Node]]) -> dict[Node, float]:
    """The middle of each node. Sweeps move each towards its neighbours in the next row, which uncrosses most wires."""
    across: dict[Node, float] = {}

    def spread(row: list[Node], wanted: Mapping[Node, float]) -> None:
        row.sort(key=wanted.__getitem__)
        edge = -1e9
        for node in row:
            half = (BOX[0] if isinstance(node, str) else _LANE) / 2 + _BESIDE / 2
            across[node] = max(wanted[node], edge + half)
            edge = across[node] + half
        shift = fmean(across[node] - wanted[node] for node in row)
        across.update({node: across[node] - shift for node in row})

    for row in rows:
        spread(row, dict.fromkeys(row, 0))
    for downwards in (True, False, True, False, True):
        for row in rows if downwards else rows[::-1]:
            near = {node: [across[e[not downwards]] for e in edges if e[downwards] == node] for node in row}
            far = {node: [across[e[downwards]] for e in edges if e[not downwards] == node] for node in row}
            spread(row, {node: fmean(near[node] or far[node] or [across[node]]) for node in row})
    left = min(x - (BOX[0] if isinstance(node, str) else _LANE) / 2 for node, x in across.items()) - 3
    return {node: x - left for node, x in across.items()}


def laid_out(reads: Mapping[str, Sequence[str]]) -> DiagramLayout | None:
    """For steps with the ids that flow into each. None where nothing flows, or too much."""
    rows, edges = _rows(reads)
    boxes = [node for row in rows for node in row if isinstance(node, str)]
    if not edges or len(boxes) > _MOST_BOXES or max(sum(isinstance(n, str) for n in row) for row in rows) > _WIDEST_ROW:
        return None
    across = _placed(rows, edges)
    top = {node: 3 + place * (BOX[1] + _BELOW) for place, row in enumerate(rows) for node in row}
    wires = []
    for source, target in edges:
        feeding = sorted((across[each] for each, end in edges if end == target))
        port = 14 * (feeding.index(across[source]) - (len(feeding) - 1) / 2) * min(1, 4 / len(feeding))
        x0, y0, x1, y1 = across[source], top[source] + BOX[1], across[target] + port, top[target]
        end = y1 - 6 if isinstance(target, str) else y1
        curve = f"M{x0:.0f},{y0}C{x0:.0f},{y0 + 16} {x1:.0f},{end - 16} {x1:.0f},{end}"
        carried = source if isinstance(source, str) else source[0]
        if isinstance(target, str):
            wires.append(Wire(carried, target, curve, f"M{x1:.0f},{y1}l-4,-7h8z"))
        else:
            wires.append(Wire(carried, None, f"{curve}v{BOX[1]}", ""))
    width, height = max(across.values()) + BOX[0] / 2 + 3, max(top.values()) + BOX[1] + 3
    return DiagramLayout({name: (across[name], top[name]) for name in boxes}, wires, width, height)


def opening_of_box(name: str, colour: str | None, reads: Iterable[str] | None) -> str:
    """What the page needs to mark a box and to light it. Only a step that is asked here `reads` anything."""
    asked = "" if reads is None else f' data-part="{escape(name)}" data-reads="{escape(" ".join(reads))}"'
    return f'<g class="{colour or ""}" data-name="{escape(name)}"{asked}>'


def framed(first: str, title: str, label: str, width: float, height: float, drawing: str) -> str:
    """A page sets the figure beside the part `first`."""
    return (
        f'<figure data-beside="{escape(first)}" class="mb-0 mw-100">'
        f'<figcaption class="fw-semibold mb-1">{title}</figcaption>'
        f'<svg class="cell-diagram mw-100 h-auto" width="{width:.0f}" viewBox="0 0 {width:.0f} {height}" role="img" '
        f'aria-label="{label}" fill="currentColor" text-anchor="middle">{drawing}</svg></figure>'
    )


def _box(notation: Notation, name: str, x: float, y: float, asked: Asked, *, own: bool) -> str:
    """Its value is left as a format field. Only a step that is asked here takes a status."""
    width, height = BOX
    frame = f'x="{x - width / 2:.0f}" y="{y:.0f}" width="{width}"'
    look = 'class="node" fill-opacity="0.06" stroke-width="1.5"' if name in asked and own else 'fill="none"'
    label = symbol(notation.of_id(name)).mathml.replace("%", "%%")
    filled = f' data-value-of="{escape(name)}"' if name in asked else ""
    return (
        f"{opening_of_box(name, notation.colour_of_id(name), asked.get(name) if own else None)}"
        f'<rect {look} {frame} height="{height}" rx="8" stroke="currentColor"{"" if own else _DASHED}/>'
        f'<foreignObject {frame} height="{height - 20}"><div class="d-flex h-100 justify-content-center '
        f'align-items-center"><math>{label}</math></div></foreignObject>'
        f'<text x="{x:.0f}" y="{y + height - 7:.0f}" font-size="14"{filled}>%({name})s</text></g>'
    )


def _figure(notation: Notation, reads: Mapping[str, Sequence[str]], asked: Asked, title: str, label: str) -> str:
    if not (layout := laid_out(reads)):
        return ""
    pieces = [f'<path d="{wire.path}" {_OUTLINE} stroke-width="1.3"/>' for wire in layout.wires]
    pieces.append(f'<path d="{"".join(wire.arrowhead for wire in layout.wires)}"/>')
    pieces += [_box(notation, name, x, y, asked, own=name in reads) for name, (x, y) in layout.boxes.items()]
    first = next(name for name in reads if name in asked)
    return framed(first, title, label, layout.width, layout.height, "".join(pieces))


@lru_cache(maxsize=128)
def _template(notation: Notation, work: tuple[Step, ...], parts: frozenset[str], language: Language) -> str:
    names, figures = {step.id for step in work}, list[str]()
    for heading, group in groupby(work, key=notation.heading):
        reads = {step.id: flowing_into(notation.sheet, step, names) for step in group}
        if len(figures) < _MOST_FIGURES and not parts.isdisjoint(reads):
            words = (escape(text.render(language)) for text in (heading, _DESCRIPTION.format(heading=heading)))
            figures.append(_figure(notation, reads, _read_by(parts, reads), *words))
    return "".join(figures)


def _read_by(parts: Collection[str], reads: Mapping[str, Sequence[str]]) -> Asked:
    """A step that is not asked is part of the work for those that read it."""
    found: dict[str, dict[str, None]] = {}
    for name, sources in reads.items():
        behind = (each for source in sources if source not in parts for each in found.get(source, ()))
        found[name] = dict.fromkeys((*sources, *behind))
    return {name: found.get(name, ()) for name in parts}


def diagram(
    notation: Notation,
    work: Sequence[Step],
    asked: Collection[str],
    printed: Mapping[str, Value],
    answers: Mapping[str, str],
    language: Language,
) -> Markup | None:
    """With the `printed` values and the student's answers in the boxes. None where nothing flows, or too much."""
    if not (template := _template(notation, tuple(work), frozenset(asked), language)):
        return None
    shown = defaultdict(str, {name: shortened(text) for name, text in answers.items()})
    for name, value in printed.items():
        if f"%({name})s" in template:
            shown[name] = shortened(with_minus(",".join(f"{entry:.4g}" for entry in value.flat[:_MAX_SHOWN])))
    return Markup(f'<div class="d-flex flex-wrap align-items-start gap-4">{template % shown}</div>')  # noqa: S704
