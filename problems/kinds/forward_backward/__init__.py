"""A forward and a backward pass by hand for every cell: `lstm-forward`, `gru-backward`..."""

from functools import cache
from typing import Any

from problems.cells.files import cell_file
from problems.cells.mistakes import mistake_of
from problems.kinds.forward_backward.backward import Backward
from problems.kinds.forward_backward.forward import Forward
from problems.text import Text


@cache
def pass_of(cell: str, way: str) -> type[Any]:
    """A subclass of `Forward` or `Backward`."""
    base, file = Forward if way == "forward" else Backward, cell_file(cell)
    own = [mistake_of(rule) for rule in file.mistakes if rule.feedback]
    fields = {
        "kind": f"{cell}-{way}",
        "cell": cell,
        "title": base.title.format(cell=Text.of(file.title)),
        "summary": Text.of(getattr(file, way)) if getattr(file, way) else base.summary,
        "mistakes": (*base.mistakes, *own),
    }
    return type(f"{cell.title().replace('-', '')}{base.__name__}", (base,), fields)
