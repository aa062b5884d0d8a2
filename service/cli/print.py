import secrets
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import click

import problems
from service.cli._options import convention_option, options_option
from service.cli._progress import tracked
from service.cli._sets import is_set_id, language_option, read_recipe, refuse_given, stored_set, writing
from service.cli._site import data_option

if TYPE_CHECKING:
    from service.reports.printing.documents import Heading
    from service.reports.printing.sheets import Sheet

MAX_COUNT = 5000


def _write(out: Path, suffix: str, heading: "Heading", sheets: Sequence["Sheet"], language: problems.Language) -> None:
    from service.reports.printing.documents import render
    from service.reports.printing.schemas import Document

    for document in get_args(Document):
        path = out / f"{document}{suffix}.html"
        with writing(path), path.open("w", encoding="utf-8") as file:
            file.writelines(render(document, heading, tracked(sheets, f"Writing {document}"), language))


def _print_stored(source: str, data: Path, out: Path, language: problems.Language, **chosen: object) -> None:
    from service.platform.schemas import validate
    from service.reports.printing.actions import PrintRun
    from service.reports.printing.schemas import Selection

    selection = validate(Selection, chosen)
    with stored_set(source, data) as (db, actor, problem_set):
        batches = PrintRun(db, actor, problem_set, selection).batches
        for batch in range(1, batches + 1):
            spares = selection.spares if batch == batches else 0
            run = PrintRun(db, actor, problem_set, selection.model_copy(update={"batch": batch, "spares": spares}))
            if not actor.course.locked:
                run.issue(partial(tracked, description="Issuing variants"))
            _write(out, f"-{batch}" if batches > 1 else "", run.heading, run.sheets(), language)


@click.command()
@click.argument("source")
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    default="printed",
    show_default=True,
    help="The folder for sheets.html, keys.html and solutions.html.",
)
@language_option
@click.option("--section", help="For a stored set: only this section's students.")
@click.option("--spares", default=0, help="For a stored set: sheets with no name, after the students'.")
@data_option
@click.option(
    "--count", type=click.IntRange(1, MAX_COUNT), default=1, show_default=True, help="For a file or a kind: sheets."
)
@click.option(
    "--seed",
    type=click.IntRange(0),
    help="For a file or a kind: the same seed gives the same sheets. [default: random]",
)
@options_option
@convention_option
def command(
    source: str,
    out: Path,
    language: problems.Language,
    section: str | None,
    spares: int,
    data: Path,
    count: int,
    seed: int | None,
    options: dict[str, Any],
    convention: problems.Convention,
) -> None:
    """Write coded sheets, their keys and their worked solutions as HTML to print.

    SOURCE is a set's id, which gives each student their own stored variant; or a set's YAML file or a kind of problem,
    which need no database.
    """
    if is_set_id(source):
        refuse_given("count", "seed", reason="does not go with a stored set, which has a sheet for each student")
        _print_stored(source, data, out, language, section=section, spares=spares)
        return
    from service.reports.printing.documents import Heading
    from service.reports.printing.sheets import seeded_sheets

    refuse_given("section", "spares", reason="goes with a set's id; use --count")
    recipe = read_recipe(source, options, convention, language)
    if seed is None:
        seed = secrets.randbits(48)
        click.echo(f"--seed {seed} gives these sheets again.")
    sheets = seeded_sheets(recipe, convention, seed, count, partial(tracked, description="Drawing problems"))
    title, instructions = (problems.Text.of(each).render(language) for each in (recipe.title, recipe.instructions))
    _write(out, "", Heading(title, instructions, recipe.time_limit_minutes), sheets, language)
