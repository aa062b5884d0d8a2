"""The registry. The kind `a-b` is the class in `a_b.py`, imported on first use; `_x.py` is shared code."""

from functools import cache
from importlib import import_module
from pkgutil import iter_modules

from problems.errors import BadProblemError, one_of
from problems.parts import Mistake
from problems.problem import AnyProblem, Problem
from problems.text import Text

_NO_SUCH_KIND = Text("{name!r} is not a kind of problem. {choose}", "没有 {name!r} 这种题型。{choose}")


@cache
def kind_names() -> tuple[str, ...]:
    return tuple(module.name.replace("_", "-") for module in iter_modules(__path__) if module.name[0] != "_")


@cache
def kind(name: str) -> type[AnyProblem]:
    if name not in kind_names():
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
