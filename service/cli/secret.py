from pathlib import Path
from typing import Literal

import click

from service.cli._site import data_option, open_expected_site


@click.command()
@click.argument("name", type=click.Choice(["webhook", "metrics"]))
@data_option
def command(name: Literal["webhook", "metrics"], data: Path) -> None:
    """Print the site's secret for signing webhooks or for reading metrics."""
    click.echo(open_expected_site(data).secret(name))
