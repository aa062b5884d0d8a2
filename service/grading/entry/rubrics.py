"""A written part on paper is not typed out. Its marker types the numbers of the rubric points that it earns."""

import re
from unicodedata import normalize

from problems import AnyProblem, Mark, Part
from service.attempts.grading import fingerprint
from service.grading.review.rulings import signed_ruling
from service.grading.uploads.answers import is_on_paper
from service.people.courses.models import Member
from service.platform.errors import InvalidError
from service.platform.i18n import _
from service.platform.site import Db

_NUMBERS = re.compile(r"[0-9][0-9 ,.;、+?]*")


def as_typed(answer: str, mark: Mark) -> str:
    """What `as_answer` made this answer of. A question mark stands for points that a regrade has added since."""
    if not (is_on_paper(answer) and mark.points):
        return answer
    points = mark.points.values()
    earned = " ".join(str(number) for number, each in enumerate(points, 1) if each.earned and each.sure) or "0"
    return earned if all(each.sure for each in points) else f"{earned} ?"


def _earned(part: Part, typed: str) -> dict[str, bool]:
    plain, count = normalize("NFKC", typed).strip(), len(part.rubric)
    # Where no point has two digits, 13 is 1 and 3.
    numbers = set(re.findall(r"[0-9]" if count < 10 else r"[0-9]+", plain)) if _NUMBERS.fullmatch(plain) else {""}
    if numbers != {"0"} and not numbers <= set(map(str, range(1, count + 1))):
        raise InvalidError(_("Type the numbers of the points earned, from 1 to %(most)s, or 0 for none.", most=count))
    return {point.id: str(number) in numbers for number, point in enumerate(part.rubric, 1)}


def as_answer(db: Db, actor: Member, problem: AnyProblem, part: Part, typed: str, on_paper: str) -> str:
    """Numbers become a ruling, on an answer that points to the paper. Words are judged as they would be online."""
    if not part.rubric or (part.entry == "prose" and not _NUMBERS.fullmatch(normalize("NFKC", typed).strip())):
        return typed
    earned = _earned(part, typed)
    signed_ruling(db, actor, fingerprint(problem, part.id, on_paper)).points = earned
    return on_paper
