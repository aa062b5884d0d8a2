"""Signed requests: who sent them, and answering each once."""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from sqlalchemy import Connection, Insert, bindparam, select
from standardwebhooks import Webhook, WebhookVerificationError
from werkzeug.datastructures import Headers

import problems
from service.integrations.webhooks.models import Call
from service.people.courses.access import or_not_found
from service.platform.db import Json
from service.platform.errors import ConflictError, RefusalError, UnauthenticatedError
from service.platform.i18n import _
from service.platform.site import Site

_HEADERS = ("webhook-id", "webhook-timestamp", "webhook-signature")
_LONGEST_ID = 255
_EARLIER = select(Call.id, Call.body, Call.reply).where(
    Call.endpoint == bindparam("endpoint"), Call.webhook_id == bindparam("webhook_id")
)


class Signed(NamedTuple):
    endpoint: str
    webhook_id: str
    body: str


def verify(endpoint: str, secrets: Iterable[str], headers: Headers, body: bytes) -> Signed:
    signed = {name: headers.get(name, "") for name in _HEADERS}
    cause = "No matching signature found"
    for secret in secrets:
        try:
            Webhook(secret).verify(body, signed, json_parse=False)
            break
        except WebhookVerificationError as error:
            cause = str(error)
    else:
        raise UnauthenticatedError(cause, "webhook-signature")
    if len(signed["webhook-id"]) > _LONGEST_ID or not signed["webhook-id"].isprintable():
        raise RefusalError(_("Give at most %(most)s printable characters.", most=_LONGEST_ID), "webhook-id")
    try:
        return Signed(endpoint, signed["webhook-id"], body.decode())
    except UnicodeDecodeError:
        raise RefusalError(_("Send it as UTF-8."), "body") from None


def earlier_reply(connection: Connection, call: Signed) -> tuple[int, Json] | None:
    row = connection.execute(_EARLIER, {"endpoint": call.endpoint, "webhook_id": call.webhook_id}).first()
    if row and row.body != call.body:
        raise ConflictError(_("This id was already used with another body."), "webhook-id")
    return (row.id, row.reply) if row else None


@cache
def _insert_once(site: Site) -> Insert:
    return site.upsert(Call).on_conflict_do_nothing().returning(Call.id)


def record(site: Site, connection: Connection, call: Signed, reply: Json, **more: object) -> int | None:
    """The new row's id, or None if a repeat got there first."""
    outcome = {"reply": reply, "received_at": site.clock(), "grader_version": problems.GRADER_VERSION}
    call_id: int | None = connection.scalar(_insert_once(site), call._asdict() | outcome | more)
    return call_id


def grade_for_site(site: Site, connection: Connection, call: Signed) -> Json:
    """Repeats are rare, so they are looked for only once the call has been refused or its id is found taken."""
    try:
        request = problems.read_request(call.body)
        problem = problems.load(request.problem)
        result = problem.grade(request.answers).to_json(request.language)
    except problems.BadProblemError:
        if not (stored := earlier_reply(connection, call)):
            raise
    else:
        drawn = None if request.problem.given else problem.to_json()
        if call_id := record(site, connection, call, result, drawn=drawn):
            return {**result, "submission": call_id}
        stored = or_not_found(earlier_reply(connection, call))
    return {**stored[1], "submission": stored[0]}
