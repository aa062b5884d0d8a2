import json
from pathlib import Path
from tempfile import NamedTemporaryFile

import click

from problems import LANGUAGES, Language
from service.cli._site import open_site, port_option

HOST = "127.0.0.1"


@click.command()
@click.option("--data", type=click.Path(file_okay=False, path_type=Path), default="gatework-demo", show_default=True)
@port_option
@click.option(
    "--language",
    type=click.Choice(LANGUAGES),
    default="en",
    show_default=True,
    help="Of the made-up students' names and answers, on first use. Pages follow each reader's own language.",
)
def command(data: Path, port: int, language: Language) -> None:
    """Serve a sample course on this machine only."""
    from service.cli.sample_course import demo_accounts, open_demo
    from service.home.demo_pages import offer_one_click
    from service.serving.server import free_address, serve

    address = free_address(HOST, port)
    site, url, record = open_site(data), f"http://{HOST}:{port}", data / "demo.json"
    with site.transaction() as db:
        access = open_demo(db, json.loads(record.read_bytes()) if record.exists() else {}, language)
        accounts = demo_accounts(db, access)
    offer_one_click(site, accounts)
    access |= {"url": url, "webhook_secret": site.secret("webhook")}
    data.mkdir(mode=0o700, parents=True, exist_ok=True)
    # Whole or absent, since scripts wait for this file, and readable by its owner alone.
    with NamedTemporaryFile("w", encoding="utf-8", dir=data, delete=False) as file:
        json.dump(access, file, indent=2)
    Path(file.name).replace(record)

    def announce() -> None:
        for role in ("instructor", "student"):
            click.echo(f"Sign in as {access[f'{role}_email']} with the password {access[f'{role}_password']}")
        click.echo(f"API tokens and the webhook secret are in {record}")
        click.echo(f"Gatework is ready at {url}")

    serve(site, address, 2, announce)
