"""A class signs in and sits a timed exam through the pages' own routes, over real HTTP. The clients share the cores."""

import asyncio
import json
import random
import re
import statistics
import sys
import time
from collections import Counter, defaultdict
from urllib.parse import urlencode

from sqlalchemy import select

from benchmarks.sites import Campus, campus, cpu_seconds, dialects, megabytes, postgresql_megabytes
from benchmarks.timing import ms, report
from service.attempts.models import Sitting, Submission, Variant
from tests.school import PASSWORD, Person
from tests.server import Server

KINDS = ("lstm-forward", "gru-backward", "derive-gradient", "concept", "concept-check")
WINDOW, SAVE_EVERY, CLOCK_EVERY = 20, 5, 30
"""Seconds. Everyone starts in the first window, works through the second, and hands in during the third."""


class Student:
    """One browser: a kept-alive connection, cookies and a CSRF token. Written bare, to leave the CPU to the server."""

    def __init__(self, person: Person, port: int, latencies: dict[str, list[float]], errors: Counter[str]) -> None:
        self.person, self.port, self.latencies, self.errors = person, port, latencies, errors
        self.cookies: dict[str, str] = {}
        self.token, self.last_used = "", -1e9
        self.saved: dict[int, dict[str, str]] = {}
        self.writer: asyncio.StreamWriter | None = None

    def hang_up(self) -> None:
        if self.writer:
            self.writer.close()

    async def call(self, name: str, method: str, path: str, body: dict | None = None, form: bool = False) -> str:
        began = time.monotonic()
        if began - self.last_used > SAVE_EVERY + 2 or self.writer.is_closing():
            self.hang_up()
            self.reader, self.writer = await asyncio.open_connection("127.0.0.1", self.port)
        data = b"" if body is None else (urlencode(body) if form else json.dumps(body)).encode()
        self.writer.write(
            f"{method} {path} HTTP/1.1\r\nHost: 127.0.0.1\r\nAccept-Language: en\r\nX-CSRFToken: {self.token}\r\n"
            f"Cookie: {'; '.join(map('='.join, self.cookies.items()))}\r\nContent-Length: {len(data)}\r\n"
            f"Content-Type: application/{'x-www-form-urlencoded' if form else 'json'}\r\n\r\n".encode()
            + data
        )
        head = (await asyncio.wait_for(self.reader.readuntil(b"\r\n\r\n"), 60)).decode()
        text = (await self.reader.readexactly(int(re.search(r"(?i)content-length: (\d+)", head)[1]))).decode()
        self.last_used = time.monotonic()
        self.latencies[name].append(self.last_used - began)
        if "connection: close" in head.lower():
            self.hang_up()
        self.cookies.update(re.findall(r"(?i)set-cookie: ([^=]+)=([^;]*)", head))
        if token := re.search(r'name="csrf-token" content="([^"]+)"', text[:1000]):
            self.token = token[1]
        if int(head[9:12]) >= 400:
            self.errors[f"{name}: {head[9:12]} {text[:80]}"] += 1
        return text

    async def sign_in(self, exam: int, turn: asyncio.Semaphore) -> None:
        async with turn:
            await self.call("Sign-in", "GET", "/sign-in")
            await self.call(
                "Sign-in", "POST", "/sign-in", {"email": self.person.email, "password": PASSWORD}, form=True
            )
            await self.call("Sign-in", "GET", f"/sets/{exam}/paper")
            self.last_used = -1e9

    async def sit(self, place: Campus, exam: int, zero: float, chance: random.Random) -> None:
        async def until(second: float) -> None:
            await asyncio.sleep(zero + second - time.monotonic())

        start, end = chance.uniform(0, WINDOW), chance.uniform(2 * WINDOW, 3 * WINDOW)
        await until(start)
        page = await self.call("Start, with the paper", "POST", f"/sets/{exam}/paper", {}, form=True)
        problems = list(map(int, re.findall(r'data-problem="(\d+)"', page)))
        versions = dict.fromkeys(problems, 0)

        async def save(problem: int, answers: dict[str, str]) -> None:
            body = {"answers": answers, "version": versions[problem]}
            versions[problem] = json.loads(await self.call("Autosave", "PUT", f"/problems/{problem}/draft", body))[
                "version"
            ]
            self.saved[problem] = answers

        for turn in range(1, int((end - start) / SAVE_EVERY) + 1):
            await until(start + turn * SAVE_EVERY)
            problem = problems[(turn - 1) % len(problems)]
            # Going over a problem again changes its text, so that every save writes.
            sheet = self.saved.get(problem) or self.answers(place, problem, chance)
            await save(
                problem,
                {part: f"{text} " if text[-1].isdigit() or " " in text else text for part, text in sheet.items()},
            )
            if turn * SAVE_EVERY % CLOCK_EVERY == 0:
                await self.call("Clock", "GET", f"/sets/{exam}/clock")
        await until(end)
        for problem in set(problems) - self.saved.keys():
            await save(problem, self.answers(place, problem, chance))
        await self.call("Hand in, with the receipt", "POST", f"/sets/{exam}/hand-in", {"versions": versions})

    def answers(self, place: Campus, problem_id: int, chance: random.Random) -> dict[str, str]:
        problem = place.school.problem(problem_id)
        sheet = problem.key() if chance.random() < 0.6 else chance.choice(problem.samples().wrong)
        return {part: text for part, text in sheet.items() if text}


def papers_intact(place: Campus, students: list[Student]) -> int:
    """How many have a score, and exactly one submission of each problem that holds just what was last saved."""
    with place.school.site.transaction() as db:
        stored = defaultdict(list)
        for problem, answers in db.execute(select(Variant.id, Submission.answers).join(Submission)):
            stored[problem].append(answers)
        scored = set(db.scalars(select(Sitting.member_id).where(Sitting.score.is_not(None))))
    return sum(
        student.person.member_id in scored
        and len(student.saved) == len(KINDS)
        and all(stored[problem] == [answers] for problem, answers in student.saved.items())
        for student in students
    )


async def exam_day(place: Campus, dialect: str, size: int) -> bool:
    latencies, errors = defaultdict(list), Counter()
    exam = place.school.problem_set(*({"kind": kind} for kind in KINDS), time_limit_minutes=60)
    with Server(place.settings) as server:
        students = [Student(place.school.student(), server.port, latencies, errors) for _ in range(size)]
        began, turn = time.monotonic(), asyncio.Semaphore(8)
        await asyncio.gather(*(student.sign_in(exam, turn) for student in students))
        signing_in = time.monotonic() - began
        del latencies["Sign-in"]
        zero, cpu, sizes = time.monotonic(), cpu_seconds(server), []
        sittings = (student.sit(place, exam, zero, random.Random(seed)) for seed, student in enumerate(students))
        running = asyncio.gather(*sittings, return_exceptions=True)
        while not running.done():
            sizes.append(await asyncio.to_thread(megabytes, server))
            await asyncio.wait([running], timeout=5)
        cpu, database = cpu_seconds(server) - cpu, postgresql_megabytes() if dialect == "postgresql" else 0
        errors.update(repr(failure) for failure in running.result() if failure)
        for student in students:
            student.hang_up()
    latencies["All"] = [each for some in latencies.values() for each in some]
    rows = [
        (name, len(times), ms(statistics.median(times)), ms(statistics.quantiles(times, n=100)[98]), ms(max(times)))
        for name, times in latencies.items()
    ]
    report(f"Exam day on {dialect}: {size:,} students", ("Request", "Count", "p50", "p99", "Slowest"), rows)
    intact, (pss, rss) = papers_intact(place, students), max(sizes)
    print(f"Errors: {errors.total()} {dict(errors.most_common(3)) or ''}. Papers stored whole and graded: {intact:,}.")
    print(f"Server: {cpu:.0f} s of CPU; {pss:.0f} MB PSS, {rss:.0f} MB summed RSS. PostgreSQL: {database:.0f} MB PSS.")
    print(f"Signing in took {signing_in:.0f} s.\n")
    return not errors and intact == size


def main() -> None:
    size, sound = int(sys.argv[1]) if sys.argv[1:] else 1000, True
    for dialect in dialects():
        with campus(dialect) as place:
            sound &= asyncio.run(exam_day(place, dialect, size))
    sys.exit(0 if sound else "Work was refused or lost.")


if __name__ == "__main__":
    main()
