"""Links and gradebook columns in the LMS, and the sets that they stand for."""

import secrets
from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy import delete, select

from service.attempts.locking import lock_owners
from service.attempts.models import Sitting
from service.integrations.lti import calls, keys
from service.integrations.lti.calls import PlatformError, read
from service.integrations.lti.contexts import find_connection, inherit_set, lock_context, original_of
from service.integrations.lti.grades import owe
from service.integrations.lti.messages import (
    CLAIM,
    COLUMN_SCOPE,
    LINKING,
    SET_PARAMETER,
    Launch,
    LinkRequest,
    LmsColumn,
)
from service.integrations.lti.models import Context, LineItem, SetKey
from service.integrations.lti.platforms import addresses, require_enabled
from service.people.courses.models import Member
from service.platform.db import Json
from service.platform.errors import ConflictError, InvalidError
from service.platform.i18n import _
from service.platform.site import Db
from service.sets.models import ProblemSet

_TIME_TO_SAVE = timedelta(minutes=2)
"""The LMS makes a picked link's column only once the instructor has saved its form."""


def key_of(launch: Launch) -> str | None:
    """A link that was made without picking a set can be given one if it has a column. Otherwise it opens the course."""
    return launch.set_key or (f"link:{launch.link_id}" if launch.column_url else None)


def note_column(db: Db, context: Context, key: SetKey, url: str) -> LineItem:
    """A column that is new, or now stands for another set, is owed every score earned so far."""
    item = db.scalar(select(LineItem).filter_by(context_id=context.id, url=url))
    if item and item.set_id == key.set_id:
        return item
    db.execute(delete(LineItem).filter_by(context_id=context.id, url=url))
    item = LineItem(context=context, set_id=key.set_id, url=url, points=key.points)
    db.add(item)
    context.sync_due_at = db.now
    # A submission in progress must either end before the scores are listed, or see the column.
    lock_owners(db, Sitting.set_id == key.set_id)
    owe(db, LineItem.id == item.id)
    return item


def linked_set(db: Db, context: Context, actor: Member, launch: Launch) -> ProblemSet | None:
    """The set that a link opens. An instructor who opens a link imported from another course of theirs gets a copy."""
    which = (context.id, key_of(launch))
    key = db.get(SetKey, which)
    if key is None and actor.role == "instructor" and (original := original_of(db, context.platform, launch)):
        inherit_set(db, context, actor, original)
        key = db.get(SetKey, which)
    if key and launch.column_url:
        note_column(db, context, key, launch.column_url)
    return key.problem_set if key else None


def point_link_at(db: Db, context: Context, launch: Launch, problem_set: ProblemSet) -> None:
    db.add(SetKey(context_id=context.id, key=key_of(launch), problem_set=problem_set, points=problem_set.points))
    db.flush()


def _key_for(db: Db, context: Context, problem_set: ProblemSet) -> SetKey:
    # A link's own id would not survive a course copy.
    portable = select(SetKey).filter_by(set_id=problem_set.id).where(~SetKey.key.startswith("link:"))
    key = db.scalar(portable.limit(1)) or SetKey(
        context_id=context.id, key=secrets.token_hex(8), problem_set=problem_set
    )
    key.points = problem_set.points
    db.add(key)
    return key


def _column_for(key: SetKey) -> Json:
    # A column must be worth something, and an empty draft is not.
    key.points = key.points or 100
    return {"label": key.problem_set.title, "scoreMaximum": key.points, "resourceId": key.key}


def _content_item(key: SetKey, request: LinkRequest) -> Json:
    item = {"type": "ltiResourceLink", "title": key.problem_set.title, "url": addresses().launch_url}
    column = {} if request.accept_lineitem is False else {"lineItem": _column_for(key)}
    return {**item, "custom": {SET_PARAMETER: key.key}, **column}


def answer_link_request(db: Db, context: Context, request: LinkRequest, chosen: Sequence[ProblemSet]) -> str:
    """The signed message that hands the chosen sets to the LMS. With none, it cancels."""
    if chosen and "ltiResourceLink" not in request.accept_types:
        raise InvalidError(_("The LMS takes no links here. Add Gatework as an assignment or an activity."))
    if len(chosen) > 1 and not request.accept_multiple:
        raise InvalidError(_("Choose one problem set."))
    context.sync_due_at = db.now + _TIME_TO_SAVE
    claims = {
        "iss": context.platform.client_id,
        "aud": context.platform.issuer,
        "nonce": secrets.token_urlsafe(24),
        CLAIM + "message_type": "LtiDeepLinkingResponse",
        CLAIM + "version": "1.3.0",
        CLAIM + "deployment_id": context.deployment_id,
        LINKING + "content_items": [_content_item(_key_for(db, context, each), request) for each in chosen],
    }
    return keys.sign(db, claims if request.data is None else {**claims, LINKING + "data": request.data})


def add_column(db: Db, actor: Member, problem_set: ProblemSet) -> None:
    """For a set that students reach through a link to the whole course."""
    context = find_connection(db, actor)
    require_enabled(context.platform)
    if not (context.columns_url and COLUMN_SCOPE in context.scopes):
        raise ConflictError(_("This LMS does not let Gatework add columns."))
    if db.scalar(select(LineItem.id).filter_by(set_id=problem_set.id).limit(1)):
        raise ConflictError(_("This set has a column already."))
    key = _key_for(db, context, problem_set)
    try:
        wanted = _column_for(key)
        reply = calls.ask(db, context.platform, COLUMN_SCOPE, "POST", context.columns_url, calls.COLUMN, wanted)
        column = read(reply, LmsColumn)
    except PlatformError as error:
        raise ConflictError(_("The LMS did not add the column: %(cause)s", cause=error)) from None
    lock_context(db, Context.id == context.id)
    note_column(db, context, key, column.url)
