"""The files that a student downloads: the client, and a notebook or a script to start from."""

import inspect
import json
from functools import cache
from importlib import import_module
from textwrap import dedent

from problems import run_code
from service.platform.i18n import _, language
from service.platform.web.templating import absolute_url
from service.programs import client
from service.programs.actions import Program

CLIENT = "gatework_client"


@cache
def client_source() -> str:
    """One file: the library's runner, then the part that talks to the site."""
    runner, connection = inspect.getsource(import_module(run_code.__module__)), inspect.getsource(client)
    return f"{runner}\n\n" + connection.replace("from problems import run_code\n", "")


def _comment(text: str) -> str:
    return "\n".join(f"# {line}".rstrip() for line in text.replace("\0", "").splitlines())


def ending(variant_id: int, token: str) -> list[str]:
    """The pieces of code that follow a starter's functions: they connect to the site, check and submit."""
    client_url = absolute_url("programs.client")
    problem_url = absolute_url("programs_api.check_code", variant_id=variant_id).removesuffix("/check")
    code = f"""
        import os
        import urllib.request

        if not os.path.exists("{CLIENT}.py"):
            urllib.request.urlretrieve({client_url!r}, "{CLIENT}.py")
        import {CLIENT}

        problem = {CLIENT}.Problem({problem_url!r}, {token!r}, {language()!r})"""
    warning = _("The token below submits to this one problem in your name. Remove it before you share this file.")
    return [
        _comment(warning) + dedent(code),
        _comment(_("Check your functions. This uses no attempt.")) + "\nproblem.check()",
        # Commented out, or running the whole file would use an attempt each time.
        _comment(_("When you are ready, remove the # below to submit.")) + "\n# problem.submit()",
    ]


def notebook(problem: Program, last_pieces: list[str]) -> bytes:
    """In nbformat 4.4, the last version whose cells need no ids."""
    text = f"# {problem.heading.render(language())}\n\n{problem.task_text(language())}"
    sources = [*problem.stubs(language()), *last_pieces]
    cells: list[dict[str, object]] = [{"cell_type": "markdown", "metadata": {}, "source": text}]
    cells += (
        {"cell_type": "code", "metadata": {}, "source": s, "outputs": [], "execution_count": None} for s in sources
    )
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    document = {"nbformat": 4, "nbformat_minor": 4, "metadata": {"kernelspec": kernel}, "cells": cells}
    return json.dumps(document, indent=1).encode()


def script(problem: Program, last_pieces: list[str]) -> bytes:
    # Python reads an encoding from the first two lines, so no instructor's words go there.
    text = _comment(f"Gatework\n\n{problem.heading.render(language())}\n\n{problem.task_text(language())}")
    indented = "\n".join(f"    {line}".rstrip() for line in "\n\n".join(last_pieces).splitlines())
    return "\n\n\n".join([text, *problem.stubs(language()), f'if __name__ == "__main__":\n{indented}\n']).encode()
