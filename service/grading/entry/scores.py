"""Scores by hand for a whole class at once, from the grid or from a file."""

import re
from collections import defaultdict
from collections.abc import Sequence
from unicodedata import normalize

from sqlalchemy import select

from service.attempts.issuing import issue
from service.attempts.locking import lock_sittings
from service.attempts.models import Sitting, Variant
from service.attempts.papers import class_papers
from service.attempts.scoring import standings, tallies_of
from service.grading.corrections.overrides import ByHand, share_of, write_overrides
from service.grading.entry.schemas import ScoreChange
from service.people.courses.access import require_unlocked
from service.people.courses.models import Member
from service.platform.errors import ConflictError, InvalidError
from service.platform.i18n import _
from service.platform.rounding import round_half_up
from service.platform.site import Db
from service.platform.web.templating import points
from service.reports.gradebook.book import StudentRow, set_book
from service.reports.gradebook.schemas import StudentFilter
from service.sets.models import ProblemSet, Question

_NUMBER = re.compile(r"\+?(?:[0-9]{1,9}(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?0?[0-9]{1,2})?")
_ISSUED_AT_A_TIME = 25
"""Between commits, so that others write in between."""


def read_points(text: str) -> float | None:
    """No problem is worth over 1,000 points, so a comma is a decimal one, except that 1,000 could be either."""
    plain = normalize("NFKC", text).strip().removeprefix("'").replace("。", ".")
    if not plain:
        return None
    if plain == "1,000" or not _NUMBER.fullmatch(plain := plain.replace(",", ".")):
        raise InvalidError(_("“%(cell)s” is not a score. Write a number from 0 up, such as 7.5.", cell=text[:40]))
    return float(plain)


def look_alike(one: float | None, other: float | None) -> bool:
    """As pages and files show them."""
    return one == other or (one is not None and other is not None and round_half_up(one) == round_half_up(other))


class ScoreMovedError(ConflictError):
    def __init__(self, now: float | None) -> None:
        shown = "–" if now is None else points(now)
        super().__init__(_("A score has become %(now)s meanwhile. Save again to replace it.", now=shown))


class Scoreboard:
    """A set's scores for the students in a marker's care, as they were when it was made."""

    def __init__(self, db: Db, actor: Member, problem_set: ProblemSet, selection: StudentFilter | None = None) -> None:
        self._db, self._actor, self.problem_set = db, actor, problem_set
        self.book = set_book(db, actor, problem_set, selection or StudentFilter())
        self.rows: dict[int, StudentRow] = {row.id: row for row in self.book.students}
        self.questions: dict[int, Question] = {question.id: question for question in problem_set.questions}
        self._column = {column.id: index for index, column in enumerate(self.book.columns)}
        self._held: dict[int, set[int | None]] = defaultdict(set)
        self._pools = problem_set.pools
        if self._pools:
            self._read_held()

    def _read_held(self) -> None:
        issued = select(Variant.member_id, Variant.question_id).where(Variant.question_id.in_(self.questions))
        for member_id, question_id in self._db.connection().execute(issued):
            self._held[member_id].add(question_id)

    def score(self, member_id: int, question_id: int) -> float | None:
        return self.rows[member_id].scores[self._column[question_id]]

    def takes_score(self, member_id: int, question: Question) -> bool:
        """Not if it is void, or in a pool of which the student has been dealt others."""
        held = self._held[member_id]
        if question.void or question.pool not in self._pools or question.id in held:
            return not question.void
        return sum(self.questions[each].pool == question.pool for each in held if each) < self._pools[question.pool]

    def check(self, change: ScoreChange) -> None:
        """A pool's question counts as dealt from here on, so that a row cannot take more of them than a paper has."""
        question = self.questions.get(change.question_id)
        if question is None or change.member_id not in self.rows:
            raise ConflictError(_("This student or problem is no longer in the set."))
        if question.void:
            raise InvalidError(_("This problem is void, so everyone gets its points."))
        if not self.takes_score(change.member_id, question):
            raise InvalidError(_("This problem was not drawn for this student."))
        if change.after is not None:
            share_of(change.after, question.points)
        now = self.score(change.member_id, question.id)
        if not (look_alike(now, change.before) or look_alike(now, change.after)):
            raise ScoreMovedError(now)
        self._held[change.member_id].add(question.id)

    def _issue(self, changes: Sequence[ScoreChange]) -> None:
        db, wanted = self._db, defaultdict(set)
        self._held.clear()
        self._read_held()
        for each in changes:
            if each.after is not None and each.question_id not in self._held[each.member_id]:
                wanted[each.member_id].add(each.question_id)
        for count, paper in enumerate(class_papers(db, self.problem_set, Member.id.in_(wanted)), 1):
            issue(db, paper, wanted=wanted[paper.member.id])
            if count % _ISSUED_AT_A_TIME == 0 or count == len(wanted):
                db.commit()

    def save(self, changes: Sequence[ScoreChange]) -> int:
        """All of them or none, each having passed `check`. Returns how many scores or notes were written."""
        db, problem_set = self._db, self.problem_set
        require_unlocked(self._actor.course)
        self._issue(changes)
        theirs = Sitting.member_id.in_({each.member_id for each in changes})
        sittings = lock_sittings(db, Sitting.set_id == problem_set.id, theirs)
        found = standings(problem_set, tallies_of(db, sittings))
        problems = {
            (sitting.member_id, standing.question_id): (variant_id, standing)
            for sitting in sittings
            for variant_id, standing in found[sitting.id].items()
        }
        scores: dict[int, ByHand | None] = {}
        for change in changes:
            variant_id, standing = problems.get((change.member_id, change.question_id), (0, None))
            if standing is None:
                if change.after is not None:
                    raise ConflictError(_("This student or problem is no longer in the set."))
                continue
            now = None if standing.score is None else standing.score * standing.points
            if look_alike(now, change.after) and not look_alike(change.before, change.after):
                # Someone else, or this form sent twice, has done the same.
                continue
            if not look_alike(now, change.before):
                raise ScoreMovedError(now)
            if standing.set_by == "override" and look_alike(now, change.after):
                scores[variant_id] = ByHand(standing.score or 0, change.note, at_least=None)
            elif change.after is not None:
                scores[variant_id] = ByHand(share_of(change.after, standing.points), change.note)
            elif standing.set_by == "override":
                scores[variant_id] = None
        if scores:
            write_overrides(db, self._actor, sittings, scores)
        return len(scores)
