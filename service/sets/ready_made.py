"""Sets that follow the course: the files in `ready_made_sets/`."""

from functools import cache
from pathlib import Path

from problems import Text
from service.people.courses.access import or_not_found, require
from service.people.courses.models import Course, Member
from service.platform.i18n import language
from service.platform.site import Db
from service.sets.actions import create_set
from service.sets.files import read_set_file
from service.sets.models import ProblemSet
from service.sets.schemas import ReadyMadeOut, SetIn
from service.sets.yaml_text import read_yaml


@cache
def _files() -> dict[str, str]:
    """`3-forward.yaml` is the set `forward`, and the third in order."""
    paths = sorted((Path(__file__).parent / "ready_made_sets").glob("*.yaml"))
    return {path.stem.partition("-")[2]: path.read_text("utf-8") for path in paths}


def ready_made_sets(actor: Member) -> list[ReadyMadeOut]:
    require(actor, "instructor")
    sets = {name: read_yaml(text).data for name, text in _files().items()}
    return [
        ReadyMadeOut(
            name=name,
            title=Text.of(data["title"]).render(language()),
            instructions=Text.of(data["instructions"]).render(language()),
            time_limit_minutes=data.get("time_limit_minutes"),
            kinds=[question["kind"] for question in data["questions"]],
        )
        for name, data in sets.items()
    ]


def ready_made_set(name: str, course: Course) -> SetIn:
    return read_set_file(or_not_found(_files().get(name)).encode(), course.zone, course.notation).as_new_set()


def add_ready_made(db: Db, actor: Member, name: str) -> ProblemSet:
    """As a draft."""
    require(actor, "instructor")
    return create_set(db, actor, ready_made_set(name, actor.course))
