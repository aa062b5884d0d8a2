"""A print run: whose sheets it holds, issuing them, and reading them back."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from sqlalchemy import delete, exists, func, select

from service.attempts.issuing import issue
from service.attempts.locking import lock_owners
from service.attempts.models import Sitting, Variant
from service.attempts.papers import HAS_WORK, Paper, class_papers
from service.people.courses.access import in_care_of, require, require_unlocked
from service.people.courses.models import Member
from service.platform.errors import ConflictError
from service.platform.i18n import _
from service.platform.site import Db
from service.reports.printing.documents import Heading
from service.reports.printing.models import SpareSheet
from service.reports.printing.schemas import BATCH, PrintRunOut, Selection, SheetOut
from service.reports.printing.sheets import Sheet, code_of, printed
from service.reports.printing.spare_sheets import issue_spare_sheets, spare_code, spare_sheet, spare_sheets_of
from service.reports.printing.tracking import ProgressTracker
from service.sets.images import images_in
from service.sets.models import ProblemSet, Question


class PrintRun:
    def __init__(self, db: Db, actor: Member, problem_set: ProblemSet, selection: Selection) -> None:
        self._db, self._problem_set, self._selection = db, problem_set, selection
        listed = select(Member.section, Member.name, Member.id).where(in_care_of(actor), ~Member.dropped)
        if selection.section:
            listed = listed.where(Member.section == selection.section)
        students = db.connection().execute(listed).all() if selection.students else []
        in_order = sorted((section or "", name.casefold(), member_id) for section, name, member_id in students)
        self.batches = max(-(-len(in_order) // BATCH), 1)
        batch = [member_id for _section, _name, member_id in in_order[(selection.batch - 1) * BATCH :][:BATCH]]
        papers = {paper.member.id: paper for paper in class_papers(db, problem_set, Member.id.in_(batch))}
        self._papers = [papers[member_id] for member_id in batch if member_id in papers]
        self.heading = Heading(
            problem_set.wording["title"],
            problem_set.wording["instructions"],
            problem_set.time_limit_minutes,
            actor.course.title,
            lambda names: images_in(db, actor.course_id, [f"image:{name}" for name in names]),
        )

    @cached_property
    def _spares_given(self) -> dict[int | None, SpareSheet]:
        given = select(SpareSheet).where(SpareSheet.sitting_id.in_(self._sitting_ids()))
        return {spare.sitting_id: spare for spare in self._db.scalars(given)}

    def _spares(self) -> Sequence[SpareSheet]:
        return spare_sheets_of(self._db, self._problem_set, self._selection.spares)

    def _code(self, sitting: Sitting) -> str:
        spare = self._spares_given.get(sitting.id)
        return spare_code(spare) if spare else code_of(2 * sitting.id)

    def _sitting_ids(self) -> list[int]:
        return [paper.sitting.id for paper in self._papers if paper.sitting]

    def _unissued(self) -> list[Paper]:
        questions = [question.id for question in self._problem_set.questions]
        held = select(Variant.sitting_id).where(Variant.sitting_id.in_(self._sitting_ids()))
        held = held.where(Variant.question_id.in_(questions)).group_by(Variant.sitting_id)
        complete = set(self._db.scalars(held.having(func.count() >= self._problem_set.problem_count)))
        return [paper for paper in self._papers if not (paper.sitting and paper.sitting.id in complete)]

    def issue(self, track: ProgressTracker = iter) -> None:
        """Give each student their variants. It starts no clock, and what is already issued stays."""
        require_unlocked(self._problem_set.course)
        if not self._problem_set.questions:
            raise ConflictError(_("This set has no problems yet."))
        for paper in track(self._unissued()):
            issue(self._db, paper)
            # Student by student, so that others write in between.
            self._db.commit()
        issue_spare_sheets(self._db, self._problem_set, self._selection.spares)

    def listing(self) -> PrintRunOut:
        students = [
            SheetOut(
                member_id=paper.member.id,
                name=paper.member.name,
                student_id=paper.member.student_id,
                section=paper.member.section,
                code=self._code(paper.sitting) if paper.sitting else None,
            )
            for paper in self._papers
        ]
        spares = [
            SheetOut(member_id=None, name=None, student_id=None, section=None, code=spare_code(spare))
            for spare in self._spares()
        ]
        return PrintRunOut(batches=self.batches, sheets=students + spares)

    def require_sheets(self) -> None:
        if not (self._sitting_ids() or self._spares()):
            raise ConflictError(_("No sheet has been issued for this selection yet."))

    def sheets(self) -> list[Sheet]:
        """Those that have been issued."""
        self.require_sheets()
        held, problem_set = defaultdict(list), self._problem_set
        issued = select(Variant, Question).join(Variant.question).where(Variant.sitting_id.in_(self._sitting_ids()))
        in_order = issued.where(~Question.removed).order_by(Variant.place.nulls_last(), Question.position)
        for variant, question in self._db.execute(in_order):
            held[variant.sitting_id].append(printed(problem_set, question, variant.problem))
        sheets = [
            Sheet(self._code(each.sitting), each.member, held[each.sitting.id]) for each in self._papers if each.sitting
        ]
        return sheets + [spare_sheet(problem_set, each) for each in self._spares()]


def withdraw(db: Db, actor: Member, problem_set: ProblemSet) -> int:
    """Discard the sheets that exist only on paper, so that an edited set is printed afresh, under new codes."""
    require(actor, "instructor")
    require_unlocked(actor.course)
    locked = lock_owners(db, Sitting.set_id == problem_set.id, ~HAS_WORK)
    written_on = exists().where(SpareSheet.sitting_id == Sitting.id)
    unseen = [
        paper.sitting.id
        for paper in class_papers(db, problem_set, in_care_of(actor), ~HAS_WORK, ~written_on)
        if paper.sitting and paper.member.id in locked and not paper.on_show(db.now)
    ]
    db.execute(delete(Sitting).where(Sitting.id.in_(unseen)))
    unused = delete(SpareSheet).filter_by(set_id=problem_set.id, sitting_id=None)
    spares = db.scalars(unused.returning(SpareSheet.id)).all()
    return len(unseen) + len(spares)
