"""Options that several commands take."""

import json
from collections.abc import Iterable
from typing import Any

import click

import problems


def _settings(context: click.Context, parameter: click.Parameter, pairs: Iterable[str]) -> dict[str, Any]:
    """A value is read as JSON (2, true, ["a"]) or else taken as text."""
    values = {}
    for pair in pairs:
        name, equals, value = pair.partition("=")
        if not equals:
            raise click.BadParameter(f"write {pair!r} as NAME=VALUE")
        try:
            values[name] = json.loads(value)
        except ValueError:
            values[name] = value
    return values


def _convention(context: click.Context, parameter: click.Parameter, pairs: Iterable[str]) -> problems.Convention:
    with problems.located("convention"):
        return problems.Convention.model_validate(_settings(context, parameter, pairs))


convention_option = click.option(
    "--convention",
    "-c",
    multiple=True,
    callback=_convention,
    metavar="NAME=VALUE",
    help="layout, biases, update, reset, peepholes or symbols, such as reset=after.",
)
options_option = click.option(
    "--option",
    "-o",
    "options",
    multiple=True,
    callback=_settings,
    metavar="NAME=VALUE",
    help="An option of a kind of problem, such as steps=3.",
)
