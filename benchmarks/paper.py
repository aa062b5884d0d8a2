"""The score grid and a file of scores against an empty page, with 400 and 4,000 students, and uploads by their size."""

import csv
import gc
import resource
import tempfile
from collections.abc import Callable
from io import BytesIO, StringIO
from itertools import cycle
from pathlib import Path

from PIL import Image

from benchmarks.population import populate
from benchmarks.sites import signed_in
from benchmarks.timing import ms, report, side_by_side
from service.app import create_app
from service.grading.entry.score_file import ScoreFile
from service.grading.uploads.converting import pages_of
from service.people.courses.models import Member
from service.platform.settings import Settings
from service.platform.site import Site
from service.sets.models import ProblemSet

EMPTY = "empty page"


def _all_scored(download: bytes, points: float) -> bytes:
    """The set's own file, with every score replaced and no total."""
    header, *rows = csv.reader(StringIO(download.decode("utf-8-sig")))
    csv.writer(file := StringIO()).writerows([header, *(row[:4] + [points] * (len(row) - 7) for row in rows)])
    return file.getvalue().encode()


def _jobs(site: Site, students: int) -> dict[str, Callable[[], object]]:
    course = populate(site, students, 1)
    client, scores = signed_in(create_app(site), course.instructor_user_id), f"/sets/{course.set_ids[0]}/scores"
    download = client.get(f"{scores}.csv").data
    files = cycle([_all_scored(download, 1), _all_scored(download, 2)])

    def get(path: str) -> None:
        assert client.get(path).status_code == 200

    def take(file: bytes) -> None:
        with site.transaction() as db:
            actor = db.query(Member).filter_by(user_id=course.instructor_user_id).one()
            read = ScoreFile(db, actor, db.get_one(ProblemSet, course.set_ids[0]), file, None)
            read.board.save(read.changes)

    take(next(files))
    return {
        EMPTY: lambda: get("/"),
        "the grid": lambda: get(f"{scores}/grid"),
        "a file that changes every score": lambda: take(next(files)),
    }


def _uploads() -> None:
    photo = Image.effect_noise((4032, 3024), 40).convert("RGB")
    files = {}
    for name, picture, kind, options in (
        ("a 12-megapixel photo", photo, "jpeg", {"quality": 97}),
        ("the same, as a browser sends it", photo.resize((2400, 1800)), "jpeg", {"quality": 85}),
        ("a scan of five pages", photo.resize((1240, 1754)), "pdf", {}),
    ):
        more = {"save_all": True, "append_images": [picture] * 4} if kind == "pdf" else {}
        picture.save(file := BytesIO(), kind, **options, **more)
        files[name] = file.getvalue()
    rows = []
    for name, content in files.items():
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        kept = sum(map(len, pages_of(content)))
        seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
        rows.append((name, f"{len(content) / 1e6:.1f} MB", f"{kept / 1e6:.1f} MB", ms(seconds)))
    report("Uploads of noise, which compresses worst", ("File", "Sent", "Kept", "CPU"), rows)


def main() -> None:
    for students in (400, 4000):
        with tempfile.TemporaryDirectory() as folder:
            site = Site(Settings(data=Path(folder), database_url=None))
            jobs = _jobs(site, students)
            jobs["the grid"]()
            gc.collect()
            gc.freeze()
            times = side_by_side(jobs, rounds=3) | side_by_side({EMPTY: jobs[EMPTY]}, calls=10)
            site.engine.dispose()
        rows = [(name, ms(seconds), f"{seconds / times[EMPTY]:.1f}×") for name, seconds in times.items()]
        report(f"{students:,} students", ("Call", "CPU", "Empty pages"), rows)
    _uploads()


if __name__ == "__main__":
    main()
