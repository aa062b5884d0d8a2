"""A textbook's symbols for a cell, from `_books.yaml`."""

import re
from functools import cache

from pydantic import Field

from problems.answers.equations import Label
from problems.cells.files import FOLDER, cell_file, read_yaml, shared
from problems.problem import Model

_SUBSCRIPTED = re.compile(r"(.+)_(?:\{([^{}]*)\}|(\w))")


class Symbols(Model):
    symbols: dict[str, str] = Field(default_factory=dict)
    subscripts: dict[str, str] = Field(default_factory=dict)
    parameters: dict[str, str] = Field(default_factory=dict)
    halves: dict[str, str] = Field(default_factory=dict)


class Textbook(Symbols):
    time_above: str = ""
    families: dict[str, Symbols] = Field(default_factory=dict)


@cache
def books() -> dict[str, Textbook]:
    return {name: Textbook.model_validate(entry) for name, entry in read_yaml(FOLDER / "_books.yaml").items()}


@cache
def book_for(book: str, cell: str, quantities: tuple[str, ...]) -> Textbook:
    """The course's symbols, then the cell's, the book's and its family's. None takes a letter that the cell uses."""
    file, chosen = cell_file(cell), books()[book]
    own = Symbols(symbols=shared().symbols | file.symbols, subscripts=file.subscripts)
    layers = books()["course"], own, chosen, chosen.families.get(file.family or cell, Symbols())
    merged = {
        field: {name: latex for layer in layers for name, latex in getattr(layer, field).items()}
        for field in Symbols.model_fields
    }
    renamed = {name for layer in layers[2:] for name in layer.symbols}
    taken = {own.symbols.get(name, name) for name in quantities if name not in renamed}
    free = {name: latex for name, latex in merged["symbols"].items() if latex not in taken}
    return Textbook.model_validate(merged | {"symbols": own.symbols | free, "time_above": chosen.time_above})


def as_label(latex: str, gate: str = "") -> Label:
    """With `gate` in the place of GATE."""
    latex = re.sub(r"[_^]\{\}", "", latex.replace("GATE", re.sub(r"\\[A-Za-z]+$", r"\g<0> ", gate)))
    parts = _SUBSCRIPTED.fullmatch(latex)
    return Label(parts[1], parts[2] or parts[3]) if parts else Label(latex, "")
