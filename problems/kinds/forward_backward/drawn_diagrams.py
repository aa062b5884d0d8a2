"""A classic cell as books draw it, once for each step, holding what is given and what the student has typed."""

from collections.abc import Mapping
from functools import lru_cache

from markupsafe import Markup

from problems.cells.cell import ANY_SIZE, Cell
from problems.cells.network import Network
from problems.cells.notation import plain_text
from problems.cells.pages import general_notation
from problems.text import Language, Text, with_minus
from problems.worksheet.diagram import framed, opening_of_box, shortened
from problems.worksheet.graph import Worksheet
from problems.worksheet.notation import STEP

_WIDTH = 448
_HALF_BOX = 35, 23
_RADIUS = 11
_MAX_SHOWN = 8
_DESCRIPTION = Text(
    "The {cell} cell at step {time}, with the given values and your answers",
    "第 {time} 步的 {cell} 单元，标有已知的数值和你的答案",
)
_ARROWHEADS = {(1, 0): "l-7,-4v8z", (-1, 0): "l7,-4v8z", (0, 1): "l-4,-7h8z", (0, -1): "l-4,7h8z"}
_OUTLINE = 'fill="none" stroke="currentColor"'


def _wire(*points: tuple[int, int], heavy: bool = False) -> str:
    """A line along the axes that ends in an arrowhead. The path of the memory is heavy."""
    (x0, y0), (x1, y1) = points[-2:]
    dx, dy = (x1 > x0) - (x1 < x0), (y1 > y0) - (y1 < y0)
    path = " ".join(f"{x},{y}" for x, y in (*points[:-1], (x1 - 6 * dx, y1 - 6 * dy)))
    return (
        f'<polyline points="{path}" {_OUTLINE} stroke-width="{3 if heavy else 1.3}" stroke-linejoin="round"/>'
        f'<path d="M{x1},{y1}{_ARROWHEADS[dx, dy]}"/>'
    )


def _junction(x: int, y: int) -> str:
    return f'<circle cx="{x}" cy="{y}" r="3"/>'


def _operator(x: int, y: int, sign: str) -> str:
    mark = {"+": "m-6,0h12m-6,-6v12", "×": "m-4.5,-4.5l9,9m0,-9l-9,9"}[sign]
    return f'<g {_OUTLINE} stroke-width="1.5"><circle cx="{x}" cy="{y}" r="{_RADIUS}"/><path d="M{x},{y}{mark}"/></g>'


def _pill(x: int, y: int, words: str) -> str:
    shape = f'<rect x="{x - 22}" y="{y - 10}" width="44" height="20" rx="10" {_OUTLINE}/>'
    return f'{shape}<text x="{x}" y="{y + 5}" font-size="14">{words}</text>'


def _label(cell: Cell, quantity: str, time: int, x: int, y: int) -> str:
    """In the course's symbols. A tilde is drawn, since fonts set the combining one badly on italics."""
    notation = general_notation(cell)
    stem, below = map(plain_text, notation.labels[quantity])
    letter, above = stem.replace("\N{COMBINING TILDE}", ""), ""
    if notation.time_above:
        above = plain_text(notation.time_above % time).removeprefix("^")
    else:
        below = ",".join(filter(None, (below, str(time))))
    pieces = f'<tspan class="fst-italic">{letter}</tspan><tspan dx="1" dy="3" font-size="11">{below}</tspan>'
    if above:
        pieces += f'<tspan dx="{-3 if below else 1}" dy="{-8 if below else -4}" font-size="10">{above}</tspan>'
    tilde = f'<path d="M{x + 2},{y - (13 if letter.isupper() or letter == "h" else 10)}q2,-3 4,-1t4,-1" {_OUTLINE}/>'
    text = f'<text x="{x}" y="{y}" text-anchor="start" font-family="serif" font-size="16">{pieces}</text>'
    return text if letter == stem else text + tilde


def _reads(cell: Cell, quantity: str, time: int) -> list[str]:
    formula = next(right for left, right in cell.equations(ANY_SIZE) if left.name == quantity)
    return [f"{each.name}{time + each.index.offset}" for each in formula.references if each.index]


def _box(cell: Cell, x: int, y: int, quantity: str, time: int, *, asked: bool, note: str = "") -> str:
    """A labelled value, left as a format field. Only a step that is asked here takes a status."""
    name, (across, down) = f"{quantity}{time}", _HALF_BOX
    look = 'class="node" fill-opacity="0.06" stroke-width="1.5"' if asked else 'fill="none" stroke-dasharray="4 3"'
    filled = f' data-value-of="{name}"' if time and quantity != "x" else ""
    pieces = [
        f'<rect {look} x="{x - across}" y="{y - down}" width="{2 * across}" height="{2 * down}" rx="8" '
        'stroke="currentColor"/>',
        _label(cell, quantity, time, x - across + 8, y - 5),
        f'<text x="{x}" y="{y + 16}" font-size="14"{filled}>{{{name}}}</text>',
    ]
    if note:
        pieces.append(f'<text x="{x + across - 7}" y="{y - 6}" text-anchor="end" font-size="12">{note}</text>')
    opening = opening_of_box(
        name, general_notation(cell).colour(quantity), _reads(cell, quantity, time) if asked else None
    )
    return f"{opening}{''.join(pieces)}</g>"


def _gate(cell: Cell, x: int, gate: str, time: int) -> str:
    return _box(cell, x, 185, gate, time, asked=True, note="σ" if gate in cell.sigmoids else "tanh")


def _lstm(cell: Cell, time: int) -> list[str]:
    columns = {"f": 102, "i": 180, "g": 258, "o": 336}
    pieces = [
        _box(cell, 37, 30, "c", time - 1, asked=False),
        _wire((72, 30), (91, 30), heavy=True),
        _operator(102, 30, "×"),
        _wire((113, 30), (208, 30), heavy=True),
        _operator(219, 30, "+"),
        _wire((230, 30), (301, 30), heavy=True),
        _box(cell, 336, 30, "c", time, asked=True),
        _wire((371, 30), (446, 30), heavy=True),
        _wire((102, 162), (102, 41)),
        _wire((180, 162), (180, 105), (208, 105)),
        _wire((258, 162), (258, 105), (230, 105)),
        _operator(219, 105, "×"),
        _wire((219, 94), (219, 41)),
        _wire((336, 53), (336, 70)),
        _pill(336, 80, "tanh"),
        _wire((336, 90), (336, 111)),
        _operator(336, 122, "×"),
        _wire((336, 162), (336, 133)),
        _wire((347, 122), (376, 122)),
        _box(cell, 411, 122, "h", time, asked=True),
        _box(cell, 37, 236, "h", time - 1, asked=False),
        _wire((72, 236), (336, 236), (336, 208)),
        _box(cell, 141, 282, "x", time, asked=False),
        _wire((141, 259), (141, 237)),
    ]
    for gate, x in columns.items():
        pieces.append(_gate(cell, x, gate, time))
        if gate != "o":
            pieces += [_junction(x, 236), _wire((x, 236), (x, 208))]
    return pieces


def _to_reset(cell: Cell) -> list[str]:
    if cell.convention.reset == "before":
        return [_wire((37, 53), (37, 236), (266, 236), (266, 196))]
    labels = general_notation(cell).labels
    product = "·".join(labels[name].stem[0] for name in ("U_n", "h"))
    return [_wire((37, 53), (37, 236), (244, 236)), _pill(266, 236, product), _wire((266, 226), (266, 196))]


def _gru(cell: Cell, time: int) -> list[str]:
    rest = "1 − " + general_notation(cell).plain("z").replace("_", "")
    if cell.convention.update == "keeps-old":
        shares = [_wire((112, 162), (112, 41)), _wire((112, 115), (198, 115)), _pill(220, 115, rest)]
        shares.append(_wire((242, 115), (325, 115)))
    else:
        shares = [_wire((112, 162), (112, 88)), _pill(112, 78, rest), _wire((112, 68), (112, 41))]
        shares.append(_wire((112, 115), (325, 115)))
    return [
        _box(cell, 37, 30, "h", time - 1, asked=False),
        _wire((72, 30), (101, 30), heavy=True),
        _operator(112, 30, "×"),
        _wire((123, 30), (325, 30), heavy=True),
        _operator(336, 30, "+"),
        _wire((347, 30), (376, 30), heavy=True),
        _box(cell, 411, 30, "h", time, asked=True),
        *shares,
        _junction(112, 115),
        _operator(336, 115, "×"),
        _wire((336, 162), (336, 126)),
        _wire((336, 104), (336, 41)),
        _gate(cell, 112, "z", time),
        _gate(cell, 196, "r", time),
        _gate(cell, 336, "n", time),
        _wire((231, 185), (255, 185)),
        _operator(266, 185, "×"),
        _wire((277, 185), (301, 185)),
        *_to_reset(cell),
        _box(cell, 37, 276, "x", time, asked=False),
        _wire((72, 276), (336, 276), (336, 208)),
        *(_junction(x, y) + _wire((x, y), (x, 208)) for x, y in ((98, 236), (182, 236), (126, 276), (210, 276))),
    ]


def _rnn(cell: Cell, time: int) -> list[str]:
    return [
        _box(cell, 37, 30, "h", time - 1, asked=False),
        _wire((72, 30), (159, 30), heavy=True),
        _operator(170, 30, "+"),
        _wire((181, 30), (256, 30), heavy=True),
        _pill(278, 30, "tanh"),
        _wire((300, 30), (376, 30), heavy=True),
        _box(cell, 411, 30, "h", time, asked=True),
        _box(cell, 170, 100, "x", time, asked=False),
        _wire((170, 77), (170, 41)),
    ]


DRAWN = {"lstm": (_lstm, 308), "gru": (_gru, 302), "rnn": (_rnn, 126)}
"""Each with its height."""


@lru_cache(maxsize=1024)
def _template(cell: Cell, time: int, language: Language) -> str:
    draw, height = DRAWN[cell.name]
    caption = STEP.render(language).format(time=time)
    description = _DESCRIPTION.render(language).format(cell=cell.name.upper(), time=time)
    return framed(f"{cell.quantities[0]}{time}", caption, description, _WIDTH, height, "".join(draw(cell, time)))


def diagrams(cell: Cell, sheet: Worksheet, network: Network, answers: Mapping[str, str], language: Language) -> Markup:
    shown = {name: shortened(answers[name]) if name in answers else "" for name in sheet.steps}
    for name, vector in network.given_values(name for name in sheet.given if name not in cell.parameters).items():
        shown[name] = shortened(with_minus(",".join(f"{entry:g}" for entry in vector[:_MAX_SHOWN])))
    figures = "".join(_template(cell, t, language).format_map(shown) for t in range(1, sheet.length + 1))
    return Markup(f'<div class="d-flex flex-wrap gap-4">{figures}</div>')  # noqa: S704 - answers are escaped above
