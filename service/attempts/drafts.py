"""What a student has typed and not yet submitted."""

from collections.abc import Mapping
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

from sqlalchemy import bindparam, select, update

import problems
from service.attempts.models import Sitting, Variant
from service.attempts.papers import Work
from service.attempts.schemas import DraftIn, why_too_long
from service.people.accounts.models import TokenUse
from service.people.accounts.tokens import HOLDER_ID, as_offered
from service.people.courses.access import require_unlocked
from service.people.courses.models import Course, Member
from service.platform.db import Json
from service.platform.errors import ConflictError, InvalidError
from service.platform.i18n import _
from service.platform.site import Db, Site
from service.sets.models import ProblemSet, Question

MAX_PRACTICE_CHARACTERS = 10_000

_NOW = bindparam("now", type_=Sitting.deadline.type)
_PLAINLY_OPEN = (
    select(Sitting.id)
    .join(Sitting.member)
    .join(Member.course)
    .join(Sitting.problem_set)
    .join(Question, Question.set_id == ProblemSet.id)
    .where(Sitting.id == Variant.sitting_id, Question.id == Variant.question_id, ~Question.removed)
    .where(Member.user_id == HOLDER_ID, ~Member.dropped, ~Course.locked, ProblemSet.published)
    .where(Sitting.finished_at.is_(None), ProblemSet.opens_at.is_(None) | (ProblemSet.opens_at <= _NOW))
    .where(
        (Sitting.deadline >= _NOW)
        | (ProblemSet.time_limit_minutes.is_(None) & (ProblemSet.closes_at.is_(None) | (ProblemSet.closes_at >= _NOW)))
    )
    .with_for_update(of=(Member, Sitting), key_share=True)
)
_SAVE_IF_PLAINLY_OPEN = (
    update(Variant)
    .where(Variant.id == bindparam("variant"), Variant.draft_version == bindparam("version"), _PLAINLY_OPEN.exists())
    .values(draft=bindparam("answers"), draft_version=Variant.draft_version + 1)
    .returning(
        Variant.kind,
        Variant.given,
        select(Sitting.deadline).filter_by(id=Variant.sitting_id).scalar_subquery(),
        select(Member.user_id).filter_by(id=Variant.member_id).scalar_subquery(),
    )
)


class StaleDraftError(ConflictError):
    def __init__(self, variant: Variant) -> None:
        super().__init__(_("Newer work was saved from another tab or device."), "version")
        self.newer = {"problem": variant.id, "version": variant.draft_version, "answers": variant.draft}

    def details(self) -> Json:
        return self.newer


class ClosedDraftError(ConflictError):
    """It says what the server holds, so that a browser can tell whether its own copy is still needed."""

    def __init__(self, cause: str, variant: Variant) -> None:
        super().__init__(cause)
        self.held = {"version": variant.draft_version, "answers": variant.draft}

    def details(self) -> Json:
        return {"held": self.held}


def filled(answers: Mapping[str, str]) -> dict[str, str]:
    return {part: typed for part, typed in answers.items() if typed.strip()}


def require_taken(db: Db, work: Work, answers: Mapping[str, str]) -> None:
    if work.paper:
        work.paper.require_open(db.now)
    else:
        require_unlocked(work.member.course)
        if cause := why_too_long(answers, MAX_PRACTICE_CHARACTERS):
            raise InvalidError(cause, "answers")


def require_current(variant: Variant, answers: Mapping[str, str], version: int | None) -> None:
    if version not in (None, variant.draft_version) and variant.draft != filled(answers):
        raise StaleDraftError(variant)


def keep_draft(variant: Variant, answers: Mapping[str, str]) -> None:
    """The work must be locked, and open."""
    # Even an empty first draft is kept: until there is one, the last submission stands in for it.
    if variant.draft != filled(answers) or not variant.draft_version:
        variant.draft, variant.draft_version = filled(answers), variant.draft_version + 1
        if variant.sitting and variant.sitting.timed_out:
            # It came in the grace period, so the exam is to be handed in again.
            variant.sitting.finished_at = None


def save_draft(db: Db, work: Work, answers: Mapping[str, str], version: int | None) -> None:
    """Replace the draft, if `version` is the one that it was edited from. The work must be locked."""
    try:
        require_taken(db, work, answers)
    except ConflictError as closed:
        raise ClosedDraftError(closed.message, work.variant) from None
    require_current(work.variant, answers, version)
    work.variant.problem.check_parts(answers)
    keep_draft(work.variant, answers)


class Saved(NamedTuple):
    user_id: int
    deadline: datetime | None


@lru_cache(maxsize=1024)
def _known_parts(_site: Site, _variant_id: int) -> set[str]:
    """Filled by the first save. No correction changes a variant's parts, and no id is used twice."""
    return set()


def save_if_plainly_open(site: Site, token: str, use: TokenUse, variant_id: int, draft: DraftIn) -> Saved | None:
    """`save_draft` for the holder of a token, committed.

    This is most of a class's requests, so one statement serves where the set is open by its common times or the
    student's clock. It returns None for an extension, the grace period, practice and every refusal.
    """
    who = as_offered(token, use, site.clock())
    what = {"variant": variant_id, "version": draft.version, "answers": filled(draft.answers)}
    with site.engine.begin() as connection:
        if not (saved := connection.execute(_SAVE_IF_PLAINLY_OPEN, who | what).first()):
            return None
        kind, given, deadline, user_id = saved
        if not (known := _known_parts(site, variant_id)).issuperset(draft.answers):
            problem = problems.load({"kind": kind, "given": given})
            problem.check_parts(draft.answers)
            known.update(problem.parts)
    return Saved(user_id, deadline)
