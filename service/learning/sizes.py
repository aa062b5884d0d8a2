"""The options of a kind that a student may set, to make a problem larger or smaller."""

from dataclasses import replace
from functools import cache

import problems
from service.learning.practice import Recipe
from service.learning.schemas import SizeIn, SizeOut
from service.platform.errors import InvalidError
from service.platform.i18n import _, language

_MOST_BY_HAND = 8


@cache
def _fields(kind: str) -> dict[str, tuple[problems.Text, int, int, int]]:
    """Each with its label, its range and its default. The size of a worksheet is its author's."""
    chosen = problems.kind(kind)
    schemas = {} if chosen.topic == "own" else chosen.options_model.model_json_schema()["properties"]
    return {
        name: (setting.label, schema["minimum"], schema["maximum"], schema["default"])
        for name, schema in schemas.items()
        if name in SizeIn.model_fields and schema["maximum"] <= _MOST_BY_HAND
        for setting in chosen.options_model.model_fields[name].metadata
        if isinstance(setting, problems.Setting)
    }


def sizes_of(recipe: Recipe) -> list[SizeOut]:
    return [
        SizeOut(
            name=name, label=label.render(language()), least=least, most=most, usual=recipe.options.get(name, usual)
        )
        for name, (label, least, most, usual) in _fields(recipe.kind).items()
    ]


def resized(recipe: Recipe, size: SizeIn) -> Recipe:
    chosen, fields = size.model_dump(exclude_none=True), _fields(recipe.kind)
    for name, value in chosen.items():
        if name not in fields:
            raise InvalidError(_("This problem has no such size."), name)
        _label, least, most, _usual = fields[name]
        if not least <= value <= most:
            raise InvalidError(_("Choose a size from %(least)s to %(most)s.", least=least, most=most), name)
    return replace(recipe, options=recipe.options | chosen)


def is_smaller(recipe: Recipe, than: Recipe) -> bool:
    return any(own.usual < other.usual for own, other in zip(sizes_of(recipe), sizes_of(than), strict=True))
