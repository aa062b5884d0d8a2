"""What `print` and `export` work on: a set in the database, a set's YAML file, or one kind of problem."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

import problems
from service.cli._site import database_errors, has_no_site, open_site

if TYPE_CHECKING:
    from service.people.courses.models import Member
    from service.platform.site import Db
    from service.sets.models import ProblemSet
    from service.sets.schemas import SetIn

language_option = click.option("--language", type=click.Choice(problems.LANGUAGES), default="en", show_default=True)


def refuse_given(*names: str, reason: str) -> None:
    """An option that this source would ignore is an error."""
    context = click.get_current_context()
    for parameter in context.command.params:
        if parameter.name in names and context.get_parameter_source(parameter.name) is ParameterSource.COMMANDLINE:
            raise click.UsageError(f"{parameter.opts[0]} {reason}.")


def is_set_id(source: str) -> bool:
    return source.isascii() and source.isdigit()


@contextmanager
def stored_set(source: str, data: Path) -> Iterator[tuple["Db", "Member", "ProblemSet"]]:
    """Whoever runs the command acts as the course's instructor."""
    from sqlalchemy import select

    from service.people.courses.models import Member
    from service.platform.db import MAX_ID
    from service.sets.models import ProblemSet

    refuse_given("options", "convention", reason="does not go with a stored set, which follows its course")
    if has_no_site(data):
        raise click.ClickException(f"There is no database in {data}. Give its folder with --data.")
    site = open_site(data)
    try:
        with database_errors(), site.transaction() as db:
            problem_set = db.get(ProblemSet, int(source)) if len(source) <= 10 and int(source) <= MAX_ID else None
            if problem_set is None:
                raise click.ClickException(f"There is no set {source}. A set's id is in its address: /sets/ID.")
            staff = select(Member).filter_by(course_id=problem_set.course_id, role="instructor").limit(1)
            yield db, db.scalars(staff).one(), problem_set
    finally:
        site.engine.dispose()


def read_recipe(
    source: str, options: dict[str, Any], convention: problems.Convention, language: problems.Language
) -> "SetIn":
    from zoneinfo import ZoneInfo

    from service.sets.files import MAX_FILE_BYTES, read_set_file
    from service.sets.schemas import QuestionIn, SetIn

    if source in problems.kind_names():
        title = problems.kind(source).title.render(language)
        return SetIn(title=title, questions=[QuestionIn(kind=source, options=options)])
    refuse_given("options", reason="goes with a kind; a file holds its own options")
    try:
        with Path(source).open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise click.ClickException(
            f"{source} is not a set's id, a kind (`gatework generate` lists them) or a file: {error.strerror}."
        ) from None
    recipe = read_set_file(content, ZoneInfo("UTC"), convention).as_new_set()
    if not recipe.questions:
        raise click.ClickException(f"{source} has no questions.")
    return recipe


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield
    except OSError as error:
        raise click.ClickException(f"Cannot write {path}: {error.strerror}.") from None
    click.echo(f"Wrote {path}")
