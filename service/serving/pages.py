import logging
import secrets
import time

from flask import Flask, Response, g, request, request_finished, request_started
from flask.typing import ResponseReturnValue
from prometheus_client import CONTENT_TYPE_LATEST
from sqlalchemy import literal, select

from service.platform.web.blueprints import page_blueprint, public
from service.platform.web.context import db, site
from service.serving.metrics import REQUEST_SECONDS, exposition

blueprint = page_blueprint("operations")
log = logging.getLogger("service.requests")

_SLOW_SECONDS = 2


@blueprint.get("/healthz")
@public
def health() -> ResponseReturnValue:
    db().execute(select(literal(1)))
    return {"status": "ok"}


@blueprint.get("/metrics")
@public
def metrics() -> ResponseReturnValue:
    offered = request.headers.get("Authorization", "").encode()
    if not secrets.compare_digest(offered, f"Bearer {site().secret('metrics')}".encode()):
        return {"error": "Send the output of `gatework secret metrics` as a bearer token."}, 401
    return Response(exposition(db()), content_type=CONTENT_TYPE_LATEST)


@request_started.connect
def _start_timing(_app: Flask, **_others: object) -> None:
    g.started = time.perf_counter()


@request_finished.connect
def _account(_app: Flask, response: Response, **_others: object) -> None:
    """By endpoint and not by path: links carry secrets in theirs."""
    if "is_rehearsal" in g:
        return
    seconds, endpoint, status = time.perf_counter() - g.started, request.endpoint or "none", response.status_code
    REQUEST_SECONDS.labels(endpoint, status).observe(seconds)
    level = logging.WARNING if status >= 500 or seconds > _SLOW_SECONDS else logging.INFO
    if log.isEnabledFor(level):
        fields = {"endpoint": endpoint, "status": status, "ms": round(seconds * 1000, 1), "user": g.get("user_id")}
        log.log(level, "request", extra={"fields": fields | {"address": request.remote_addr}})
