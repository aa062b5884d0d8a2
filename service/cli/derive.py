import json
from itertools import groupby

import click

import problems
from service.cli._options import convention_option

_HEADINGS = {
    "local": "Local derivatives: one equation each, all its other inputs held fixed",
    "through-time": "Through one step, along every path",
    "loss": "The loss L = ½ Σ_t ‖e_t‖², with δq = ∂L/∂q. Terms of a step that does not exist are zero",
}

_FORMS = {"text": "text", "latex": "latex", "mathml": "mathml", "sympy": "expression"}
"""Each format, with the attribute of a gradient that holds it."""


def _line(gradient: problems.Gradient, form: str, width: int) -> str:
    written = str(getattr(gradient, _FORMS[form]))
    return written if form in ("latex", "mathml") else f"  {gradient.id:{width}}  {written}"


def _json_line(gradient: problems.Gradient) -> str:
    forms = {form: str(getattr(gradient, attribute)) for form, attribute in _FORMS.items()}
    return json.dumps({"id": gradient.id, "section": gradient.section, **forms}, ensure_ascii=False)


def _chosen(gradients: dict[str, problems.Gradient], name: str) -> list[problems.Gradient]:
    found = [each for each in gradients.values() if name in (each.id, each.id.partition(":")[0], each.section)]
    if not found:
        raise click.ClickException(f"this cell has no gradient {name!r}; it has {', '.join(gradients)}")
    return found


@click.command()
@click.argument("cell", type=click.Choice(problems.cell_names(), case_sensitive=False))
@click.argument("names", nargs=-1)
@convention_option
@click.option("--readout", is_flag=True, help="The loss is on y = V·h in place of h.")
@click.option("--scalar", is_flag=True, help="Write for a cell of size 1, without matrices.")
@click.option("--format", "form", type=click.Choice(list(_FORMS)), default="text", show_default=True)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON line for each gradient, in every format.")
def command(
    cell: str,
    names: tuple[str, ...],
    convention: problems.Convention,
    readout: bool,
    scalar: bool,
    form: str,
    as_json: bool,
) -> None:
    """Derive the gradients of a CELL from its equations.

    NAMES picks some: an id such as dW_f or dc/dc_prev, or a section (local, through-time, loss).
    """
    gradients = problems.derive(cell, convention, readout=readout, scalar=scalar)
    chosen = [each for name in names for each in _chosen(gradients, name)] or [*gradients.values()]
    width = max(len(each.id) for each in chosen)
    for section, members in groupby(chosen, key=lambda each: each.section):
        if form == "text" and not as_json:
            click.echo(_HEADINGS[section].encode())
        for each in members:
            click.echo((_json_line(each) if as_json else _line(each, form, width)).encode())
