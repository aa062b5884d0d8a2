"""Fixtures for the service. A test that uses `site` runs on SQLite and, where one is given, on PostgreSQL."""

import gc
import os
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime, timedelta
from functools import cache
from random import Random
from unittest.mock import patch

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

pytest_plugins = ["tests.databases", "tests.browser.fixtures"]


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """One more than the cores, since many tests wait for a server or a timer."""
    return (os.cpu_count() or 1) + 1


def pytest_collection_finish():
    """The modules and tests stay for the whole run, so the collector need not walk them again and again."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item, nextitem):
    """So does what outlives a file, such as compiled queries and worksheets."""
    outcome = yield
    if nextitem and nextitem.path != item.path:
        gc.collect()
        gc.freeze()
    return outcome


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup():
    """Students get the same variants in every run, whichever tests ran before."""
    from service.attempts import drawing

    drawing.randbits = Random(0).getrandbits
    drawing._batch.cache_clear()


class FakeClock:
    def __init__(self):
        self.now = datetime.now(UTC).replace(microsecond=0)

    def __call__(self):
        return self.now

    def advance(self, **span):
        self.now += timedelta(**span)

    def after(self, **span):
        """A time to come, as the API takes it."""
        return (self.now + timedelta(**span)).isoformat()


@pytest.fixture
def clock(site):
    return site.clock


@pytest.fixture(scope="session")
def quick_password_hashes():
    """In this process. The real servers that tests start hash at full cost."""
    from argon2.profiles import CHEAPEST

    from service.people.accounts.actions import HASHER

    with patch.object(HASHER, "_parameters", CHEAPEST):
        yield


@pytest.fixture(scope="session")
def app_on(tmp_path_factory, quick_password_hashes):
    """One application for each database: making one, and compiling its queries and templates, takes seconds.

    This fixture takes no `dialect`, or pytest would end it whenever the next test is on the other database.
    """
    from service.app import create_app
    from service.platform.site import Site
    from tests.databases import new_database

    @cache
    def app_on(dialect):
        site = Site(stack.enter_context(new_database(dialect, tmp_path_factory.mktemp("data"))))
        stack.callback(site.engine.dispose)
        # The tests run more different queries than SQLAlchemy would keep compiled.
        site.engine.update_execution_options(compiled_cache={})
        app = create_app(site)
        app.testing = True
        return app

    with ExitStack() as stack:
        yield app_on


@pytest.fixture(scope="session")
def running_app(app_on, dialect):
    return app_on(dialect)


@contextmanager
def emptied_site(app):
    from tests.databases import empty

    site = app.extensions["gatework"]
    original = site.settings
    site.clock = FakeClock()
    empty(site.engine)
    try:
        yield site
    finally:
        site.settings = original


@pytest.fixture
def site(running_app):
    """An empty site with a stopped clock. `site.settings` may be replaced; it is put back afterwards."""
    with emptied_site(running_app) as site:
        yield site


@pytest.fixture
def app(running_app, site):
    return running_app


@pytest.fixture
def school(app):
    from tests.school import School

    return School(app)
