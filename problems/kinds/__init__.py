"""The registry. The kind `a-b` is the class in the module or package `a_b`, imported on first use.

Each cell has two more, such as `lstm-forward` and `lstm-backward`, from `forward_backward`.
"""

from functools import cache
from importlib import import_module
from pkgutil import iter_modules

from problems.cells.files import cell_file, cell_names
from problems.errors import BadProblemError, one_of
from problems.parts import Mistake
from problems.problem import AnyProblem, Problem
from problems.text import Text

_WAYS = ("forward", "backward")
_NO_SUCH_KIND = Text("{name!r} is not a kind of problem. {choose}", "没有 {name!r} 这种题型。{choose}")


@cache
def kind_names() -> tuple[str, ...]:
    of_cells = (f"{cell}-{way}" for cell in cell_names() if cell_file(cell).listed for way in _WAYS)
    return tuple(sorted((*_in_modules(), *of_cells)))


def _in_modules() -> list[str]:
    names = (module.name for module in iter_modules(__path__))
    return [name.replace("_", "-") for name in names if name[0] != "_" and name != "forward_backward"]


@cache
def kind(name: str) -> type[AnyProblem]:
    cell, _, way = name.rpartition("-")
    if way in _WAYS and cell in cell_names():
        from problems.kinds.forward_backward import pass_of

        return pass_of(cell, way)
    if name not in _in_modules():
        raise BadProblemError("kind", _NO_SUCH_KIND.format(name=name[:40], choose=one_of(kind_names())))
    module = import_module(f"{__name__}.{name.replace('-', '_')}")
    return next(
        member
        for member in vars(module).values()
        if isinstance(member, type) and issubclass(member, Problem) and getattr(member, "kind", None) == name
    )


def all_kinds() -> list[type[AnyProblem]]:
    return [kind(name) for name in kind_names()]


@cache
def known_mistakes() -> dict[str, Mistake]:
    return {mistake.id: mistake for each in all_kinds() for mistake in each.mistakes}
