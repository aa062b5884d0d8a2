"""Keeping the pages that a student sends, and showing them to those who may see them."""

from base64 import b64encode
from datetime import timedelta

from sqlalchemy import delete, select
from sqlalchemy.orm import undefer

from problems import AnyProblem
from service.attempts.actions import require_attempt_left
from service.attempts.drafts import keep_draft, require_taken
from service.attempts.grading import mark_sheet
from service.attempts.models import Submission, Variant
from service.attempts.papers import Work, find_work
from service.grading.uploads.answers import is_on_paper, page_names
from service.grading.uploads.converting import MOST_PAGES, pages_of, too_many_pages
from service.grading.uploads.models import WorkPage
from service.grading.uploads.schemas import UploadOut
from service.people.accounts.limits import Limit
from service.people.accounts.models import User
from service.people.courses.access import find_member, find_student, not_found, or_not_found
from service.platform.errors import ConflictError, InvalidError
from service.platform.i18n import _
from service.platform.site import Db
from service.sets.images import name_for

UPLOADS = Limit("uploads", 200, timedelta(hours=1))
MOST_KEPT_PAGES = 100
"""For one student's problem, over all its parts and attempts."""


def _file_parts(problem: AnyProblem) -> list[str]:
    return [part.id for part in problem.parts.values() if part.entry == "file"]


def _part_asked(problem: AnyProblem, wanted: str | None) -> str:
    asked = _file_parts(problem)
    if not asked:
        raise InvalidError(_("This problem asks for no photo or PDF."), "part")
    if wanted not in asked and (wanted or len(asked) > 1):
        raise InvalidError(_("Name one of these parts: %(parts)s.", parts=", ".join(asked)), "part")
    return wanted or asked[0]


def _require_open(db: Db, work: Work) -> None:
    if not work.paper:
        raise ConflictError(_("Nobody marks uploaded work in practice. Compare yours with the solution."))
    require_taken(db, work, {})
    if not work.paper.problem_set.is_exam:
        require_attempt_left(work)


def _stored_names(db: Db, variant: Variant) -> set[str]:
    return set(db.scalars(select(WorkPage.name).filter_by(variant_id=variant.id)))


def _store(db: Db, variant: Variant, pages: dict[str, bytes]) -> None:
    """A page that was taken out of the draft stays until room runs short, since another tab may still show it."""
    stored = _stored_names(db, variant)
    if len(stored | pages.keys()) > MOST_KEPT_PAGES:
        sheets = [variant.draft, *db.scalars(select(Submission.answers).filter_by(variant_id=variant.id))]
        used = {name for sheet in sheets for answer in sheet.values() for name in page_names(answer)}
        if len(used) > MOST_KEPT_PAGES:
            raise ConflictError(_("A problem keeps up to %(most)s pages over all attempts.", most=MOST_KEPT_PAGES))
        db.execute(delete(WorkPage).filter_by(variant_id=variant.id).where(WorkPage.name.not_in(used)))
    db.add_all(
        WorkPage(variant_id=variant.id, name=name, base64=b64encode(content).decode())
        for name, content in pages.items()
        if name not in stored
    )


def add_pages(db: Db, user: User, variant_id: int, part: str | None, content: bytes) -> UploadOut:
    """They join the draft at once, so they count even if the reply is lost. Sent again, they change nothing."""
    work = find_work(db, user, variant_id)
    part = _part_asked(work.variant.problem, part)
    _require_open(db, work)
    # This commits, so no connection or lock is held while the file is read.
    UPLOADS.spend(db, work.member.id)
    pages = {name_for(page, "jpeg"): page for page in pages_of(content)}
    work = find_work(db, user, variant_id, lock=True)
    _require_open(db, work)
    variant = work.variant
    draft = variant.submissions[-1].answers if variant.submissions and not variant.draft_version else variant.draft
    names = dict.fromkeys([*page_names(draft.get(part, "")), *pages])
    if len(names) > MOST_PAGES:
        raise too_many_pages()
    keep_draft(variant, {**draft, part: " ".join(names)})
    _store(db, variant, pages)
    return UploadOut(pages=list(pages), version=variant.draft_version, answers=variant.draft)


def check_pages(db: Db, submission: Submission) -> None:
    """A new submission may name only the student's own pages, or it could borrow the marks given to another's."""
    variant, answers = submission.variant, submission.answers
    answered = [part for part in _file_parts(variant.problem) if part in answers]
    if not answered or submission.source == "paper":
        return
    stored = _stored_names(db, variant)

    def is_own(part: str) -> bool:
        if is_on_paper(answers[part]):
            return any(each.answers.get(part) == answers[part] for each in variant.submissions[:-1])
        names = page_names(answers[part])
        return 0 < len(names) <= MOST_PAGES and stored.issuperset(names)

    if foreign := [part for part in answered if not is_own(part)]:
        if submission.source != "deadline":
            message = _("This part takes up to %(most)s pages that you have uploaded for it.", most=MOST_PAGES)
            raise InvalidError(message, f"answers.{foreign[0]}")
        # Nobody can be asked again, and the rest of the exam must be handed in.
        submission.answers = {part: typed for part, typed in answers.items() if part not in foreign}
        submission.take_marks(mark_sheet(db, variant.member.course_id, variant.problem, submission.answers))


def find_page(db: Db, user: User, variant_id: int, name: str) -> WorkPage:
    """For its author, and for the staff in whose care they are."""
    author = or_not_found(or_not_found(db.get(Variant, variant_id)).member)
    if author.user_id == user.id:
        find_work(db, user, variant_id, history=0)
    elif (actor := find_member(db, user, author.course_id)).is_staff:
        find_student(db, actor, author.id)
    else:
        raise not_found()
    key = {"variant_id": variant_id, "name": name}
    return or_not_found(db.get(WorkPage, key, options=[undefer(WorkPage.base64)]) if page_names(name) else None)
