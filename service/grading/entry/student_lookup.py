"""Which student is meant, by an ID, an email or a name that may have been through a spreadsheet."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import TypeVar
from unicodedata import normalize

from service.people.courses.models import Member
from service.reports.gradebook.book import StudentRow

_ROUNDED = re.compile(r"\d(?:[.,](\d+))?e\+?0?\d{1,2}")
_DIGITS_KEPT = 15
"""Of a number, by a spreadsheet."""

StudentT = TypeVar("StudentT", bound=Member | StudentRow)


def _plain(text: str | None) -> str:
    """Without the apostrophe and backslashes that keep our own CSV files from holding formulas."""
    return "".join(normalize("NFKC", text or "").casefold().split()).lstrip("'").replace("\\", "")


def _without_zeros(text: str | None) -> str:
    return _plain(text).lstrip("0") or _plain(text)


def _rounds_to(student_id: str | None, cell: str) -> bool:
    """Whether a spreadsheet could have made this cell of the ID, by taking it for a number."""
    plain = _plain(student_id)
    if not (plain.isdecimal() or _ROUNDED.fullmatch(plain)):
        return False
    if rounded := _ROUNDED.fullmatch(cell):
        digits = min(len(rounded[1] or "") + 1, _DIGITS_KEPT)
    elif cell.isdecimal():
        digits = _DIGITS_KEPT
    else:
        return False
    stored, shown = (float(text.replace(",", ".")) for text in (plain, cell))
    return math.isclose(stored, shown, rel_tol=10 ** (1 - digits))


class Register(dict[tuple[str, str], list[StudentT]]):
    """A class, by everything that can name one of its students."""

    def __init__(self, students: Iterable[StudentT]) -> None:
        found = defaultdict(list)
        for each in students:
            keys = {"id": _without_zeros(each.student_id), "email": _plain(each.email), "name": _plain(each.name)}
            for key in keys.items():
                found[key].append(each)
        super().__init__({key: named for key, named in found.items() if key[1]})

    def by_any(self, text: str) -> Sequence[StudentT]:
        return self.by_cells(student_id=text) or self.by_cells(email=text) or self.by_cells(name=text)

    def by_cells(self, student_id: str = "", email: str = "", name: str = "", section: str = "") -> Sequence[StudentT]:
        """Nobody, if the cells speak of different people. A name counts only alone, or to tell two apart."""
        by_id, by_email = self.get(("id", _without_zeros(student_id)), []), self.get(("email", _plain(email)), [])
        by_name = self.get(("name", _plain(name)), [])
        if student_id:
            others = by_email or by_name
            found = [each for each in by_id if not others or each in others]
            found = found or [each for each in others if _rounds_to(each.student_id, _plain(student_id))]
            # One who joined by a link has no ID here.
            found = found or [each for each in by_email if not (by_id or each.student_id)]
        else:
            found = by_email if email else by_name
        for field, cell in (("student_id", student_id), ("email", email), ("name", name), ("section", section)):
            found = [each for each in found if _plain(getattr(each, field)) == _plain(cell)] or found
        return found
