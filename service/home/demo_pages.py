"""Signing in to the demo with one click. No setting turns this on: only `gatework demo` does, for its own process."""

from collections.abc import Mapping
from weakref import WeakKeyDictionary

from flask import redirect, request, url_for
from flask.blueprints import BlueprintSetupState
from flask.typing import ResponseReturnValue
from sqlalchemy import exists, select

from service.people.accounts.browsers import enter
from service.people.accounts.models import User
from service.people.courses.access import or_not_found
from service.platform.site import Site
from service.platform.web.blueprints import page_blueprint, public
from service.platform.web.context import db, site

blueprint = page_blueprint("demo")

_offered: WeakKeyDictionary[Site, Mapping[str, int]] = WeakKeyDictionary()
_THIS_MACHINE = ("127.0.0.1", "localhost")
_ADDED_BY_PROXIES = ("Forwarded", "Via", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto", "X-Real-IP")


def offer_one_click(demo: Site, accounts: Mapping[str, int]) -> None:
    """`accounts` holds a user's id for each role. A site that is set up for others, or has its owner, offers none.

    Call it before the application is made.
    """
    with demo.transaction() as session:
        owner = exists().where(User.rank == "administrator", User.id.not_in(accounts.values()))
        if not (demo.settings.public_url or demo.settings.proxies or session.scalar(select(owner))):
            _offered[demo] = accounts


def _is_from_this_machine() -> bool:
    """The name counts too, since any site can point a name of its own at 127.0.0.1."""
    forwarded = any(header in request.headers for header in _ADDED_BY_PROXIES)
    return request.remote_addr == "127.0.0.1" and request.host.partition(":")[0] in _THIS_MACHINE and not forwarded


@blueprint.app_template_global()
def demo_accounts() -> Mapping[str, int]:
    return _offered[site()] if site() in _offered and _is_from_this_machine() else {}


@public
def sign_in(role: str) -> ResponseReturnValue:
    account = select(User).where(User.id == or_not_found(demo_accounts().get(role)), ~User.disabled)
    enter(or_not_found(db().scalar(account)))
    return redirect(url_for("courses.home"))


@blueprint.record
def _add_route(state: BlueprintSetupState) -> None:
    """Any other site has no such route at all."""
    if state.app.extensions["gatework"] in _offered:
        state.add_url_rule("/demo/<any(instructor, student):role>", view_func=sign_in, methods=["POST"])
