"""The `gatework` command. `gatework NAME` is `command` in `NAME.py`, imported only when it runs."""

import gc
import io
import sys
from importlib import import_module
from pkgutil import iter_modules
from typing import Any

import click

from problems import BadProblemError
from service.platform.errors import RefusalError


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name for module in iter_modules(__path__) if not (module.ispkg or module.name.startswith("_"))]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = import_module(f"{__name__}.{cmd_name}").command
        command.name = cmd_name
        return command

    def invoke(self, ctx: click.Context) -> Any:
        # Imports and requests make many objects and few cycles, so the default collects far too often.
        gc.set_threshold(20_000)
        # Windows would write to a pipe or a file in its local code page.
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors=stream.errors)
        try:
            return super().invoke(ctx)
        except (BadProblemError, RefusalError) as error:
            raise click.ClickException(str(error)) from None


@click.group(cls=_Commands)
@click.version_option(package_name="gatework")
def main() -> None:
    """Generate, solve and grade recurrent-network problems, and run a course on them."""
