"""Each command in a fresh process: its start-up, and how time and memory grow with the job."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import click
import psutil
from sqlalchemy import select, update

import problems
from benchmarks.population import KINDS, add_class, populate
from benchmarks.sites import campus, megabytes
from benchmarks.timing import report
from service import cli
from service.attempts.models import Sitting
from service.sets.models import ProblemSet
from tests.server import GATEWORK, ROOT, Server, environment, wait_until

# A child's peak memory starts at its parent's, so each command is started from a process that has loaded nothing.
_METER = """
import resource, subprocess, sys, time
began = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
print(time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1000)
"""


def measure(*command: object, given: str = "") -> tuple[float, float]:
    """Seconds and megabytes."""
    variables = os.environ | {"GATEWORK_DATABASE_URL": ""}
    line = [sys.executable, "-c", _METER, *map(str, command)]
    seconds, size = subprocess.check_output(line, input=given, text=True, cwd=ROOT, env=variables).split()
    return float(seconds), float(size)


def sheets(count: int) -> str:
    drawn = problems.generate("lstm-forward", 5, count)
    return "".join(json.dumps({"problem": each.to_json(), "answers": each.key()}) + "\n" for each in drawn)


def network(steps: int) -> str:
    given = problems.generate("lstm-backward", 5)[0].to_json()["given"]
    return json.dumps(
        {name: given[name] for name in ("cell", "weights")} | {"x": [[0.3]] * steps, "targets": [[0.1]] * steps}
    )


class Timed(NamedTuple):
    command: str
    job: str
    seconds: float
    megabytes: float


def run(command: str, job: str, *arguments: object, given: str = "") -> Timed:
    return Timed(command, job, *measure(*GATEWORK, *command.split(), *arguments, given=given))


def without_a_site() -> Iterator[Timed]:
    yield run("--help", "")
    yield run("derive", "LSTM", "lstm")
    for steps in (2, 100, 1000):
        yield run("solve", f"{steps:,} steps", "-", "--json", given=network(steps))
    for count in (1, 1000, 10_000):
        yield run("generate", f"{count:,} variants", "lstm-forward", "--seed", 1, "--count", count, "--json")
        yield run("grade", f"{count:,} sheets", given=sheets(count))
    for count in (1, 10):
        questions = "".join(f"- kind: {kind}\n" for kind in KINDS * count)
        yield run("set check", f"{len(KINDS) * count} problems", "-", given=f"title: Week 1\nquestions:\n{questions}")
    for count in (400, 4000):
        people = "".join(f"Person {n},{n:08},p{n}@example.edu\n" for n in range(count))
        yield run("roster check", f"{count:,} people", "-", "--json", given=f"Name,Student ID,Email\n{people}")


def on_a_site(students: int) -> Iterator[Timed]:
    with TemporaryDirectory() as name, campus("sqlite") as place:
        folder, data, size = Path(name), ("--data", place.settings.data), f"{students:,} students"
        [set_id] = populate(place.school.site, students, sets=1, distinct=400).set_ids
        pool = ("--format", "moodle", "--count", students // 20, "--out", folder / "pool.xml")
        yield run("invite", size, *data)
        yield run("secret", size, "webhook", *data)
        yield run("print", size, set_id, "--out", folder, *data)
        yield run("export", f"{students // 20} variants of {len(KINDS)}", set_id, *pool, *data)
        yield run("backup", size, folder / "backup", *data)
        yield run("restore", size, folder / "backup", "--data", folder / "restored")


def handing_in(students: int) -> Timed:
    """From the worker's start until it has marked every exam whose time ran out while it was away."""
    with campus("sqlite") as place:
        site = place.school.site
        exam = place.school.problem_set(*({"kind": kind} for kind in KINDS), time_limit_minutes=60)
        with site.transaction() as db:
            add_class(db, [db.get_one(ProblemSet, exam)], students, distinct=100)
            db.execute(update(Sitting).values(deadline=db.now - timedelta(minutes=5)))

        def all_marked() -> bool:
            with site.transaction() as db:
                return not db.scalar(select(Sitting.id).filter_by(finished_at=None).limit(1))

        began = time.perf_counter()
        with subprocess.Popen([*GATEWORK, "worker"], cwd=ROOT, env=environment(place.settings)) as worker:
            try:
                wait_until(all_marked)
                size = psutil.Process(worker.pid).memory_info().rss / 1e6
                return Timed("worker", f"{students:,} overdue exams", time.perf_counter() - began, size)
            finally:
                worker.terminate()


def starting(command: str) -> Timed:
    with campus("sqlite") as place:
        began = time.perf_counter()
        with Server(place.settings, command) as server:
            return Timed(command, "until healthy (PSS)", time.perf_counter() - began, megabytes(server)[0])


def commands_in(group: click.Group) -> Iterator[str]:
    context = click.Context(group)
    for name in group.list_commands(context):
        inner = group.get_command(context, name)
        yield from (f"{name} {each}" for each in commands_in(inner)) if isinstance(inner, click.Group) else [name]


def main() -> None:
    imports = min(measure(sys.executable, "-c", "import numpy, sympy, pydantic.main, click") for _ in range(3))
    timed = [*without_a_site(), *on_a_site(400), *on_a_site(4000), handing_in(100), handing_in(1000)]
    timed += map(starting, ("serve", "demo"))
    floor = Timed("python", "importing NumPy, SymPy, pydantic and click", *imports)
    rows = [
        (command, job, f"{seconds:.2f} s", f"{seconds / floor.seconds:.1f}×", f"{size:.0f} MB")
        for command, job, seconds, size in (floor, *sorted(timed, key=lambda each: each.command))
    ]
    report("Commands", ("Command", "Job", "Wall time", "Against the imports", "Peak memory"), rows)
    if untimed := set(commands_in(cli.main)) - {each.command for each in timed}:
        sys.exit(f"Not timed: {', '.join(sorted(untimed))}")


if __name__ == "__main__":
    main()
