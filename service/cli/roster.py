from typing import BinaryIO

import click
import orjson


@click.group()
def command() -> None:
    """Work with roster files."""


@command.command()
@click.argument("file", type=click.File("rb"))
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object for each person.")
@click.option("--sheet", help="The sheet to read, where a workbook holds several rosters.")
@click.option("--encoding", help="Of a text file, such as gb18030 or windows-1252.  [default: the likeliest]")
@click.option("--delimiter", type=click.Choice(["comma", "semicolon", "tab", "bar"]), help="[default: the likeliest]")
@click.option("--name", metavar="COLUMN", help="The column of whole names.")
@click.option("--first-name", metavar="COLUMN", help="The column of given names.")
@click.option("--last-name", metavar="COLUMN", help="The column of family names.")
@click.option("--email", metavar="COLUMN", help="The column of email addresses.")
@click.option("--student-id", metavar="COLUMN", help="The column of student IDs.")
@click.option("--section", metavar="COLUMN", help="The column of sections.")
def check(file: BinaryIO, as_json: bool, **choices: str) -> None:
    """Show the people in a CSV, TSV or xlsx file as an import would read them. Changes nothing.

    Columns are found by their headings. To choose one yourself, give its heading, its number from 1, or - for none.
    """
    from rich.cells import cell_len, set_cell_size

    from service.people.roster.reading import RosterFile
    from service.people.roster.spreadsheets import MAX_FILE_BYTES

    source = RosterFile(file.read(MAX_FILE_BYTES + 1), choices)
    roster = source.read()
    if as_json:
        click.echo(b"\n".join(orjson.dumps(person._asdict()) for person in roster.people))
    else:
        rows = [("Name", "Email", "Student ID", "Section"), *([cell or "-" for cell in row] for row in roster.people)]
        widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
        click.echo("\n".join("  ".join(map(set_cell_size, row, widths)).rstrip() for row in rows))
        click.echo(f"People: {len(roster.people)}")
    if source.layout.encoding:
        click.echo(f"Encoding: {source.layout.encoding}. If names look wrong, give another with --encoding.", err=True)
    if source.layout.unread:
        click.echo(f"Columns not read: {', '.join(map(repr, source.layout.unread))}", err=True)
    for note in roster.notes:
        click.echo(note, err=True)
