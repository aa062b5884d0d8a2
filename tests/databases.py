"""Real databases for tests. GATEWORK_TEST_POSTGRES is the URL of a PostgreSQL server that may create databases."""

import os
import uuid
from contextlib import contextmanager
from functools import cache

import pytest

LONG_ON_POSTGRESQL = (
    "tests/guards/test_access.py",
    "tests/guards/test_description.py",
    "tests/guards/test_forms.py",
    "tests/guards/test_junk.py",
    "tests/service/cli/",
    "tests/service/grading/review/test_adviser.py",
    "tests/service/grading/review/test_learning.py",
    "tests/service/integrations/lti/test_canvas.py",
    "tests/service/integrations/lti/test_courses.py",
    "tests/service/integrations/lti/test_delivery.py::test_many_changes",
    "tests/service/learning/lab/",
    "tests/service/people/campus/",
    "tests/service/platform/web/",
    "tests/service/sets/builder/",
)
"""These take minutes and depend least on the database, so only `make faults` repeats them on PostgreSQL."""
RULES_IN_PYTHON = (
    "tests/service/attempts/test_release.py::test_the_key_is_nowhere",
    "tests/service/grading/corrections/test_notices.py",
    "tests/service/grading/corrections/test_regrades.py::test_a_correction_must_be_readable",
    "tests/service/grading/corrections/test_regrades.py::test_protection_lasts",
    "tests/service/grading/corrections/test_regrades.py::test_voiding_gives_everyone",
    "tests/service/grading/entry/test_after_entry.py::test_taking_back_a_sheet",
    "tests/service/grading/review/test_failed_grader.py",
    "tests/service/integrations/lti/test_duplicates.py::test_of_two_papers",
    "tests/service/integrations/lti/test_duplicates.py::test_the_better_paper",
    "tests/service/integrations/lti/test_duplicates.py::test_the_more_generous",
    "tests/service/integrations/webhooks/test_events.py::test_an_overloaded_receiver",
    "tests/service/learning/hints/test_hints.py::test_the_rules_say_how_far",
    "tests/service/people/roster/test_invitations.py::test_staff_who_use_a_link",
    "tests/service/programs/test_programs.py::test_a_regrade_marks_the_stored",
    "tests/service/programs/test_programs.py::test_wrong_code_waits",
)
"""Likewise. These check rules that Python applies, and other tests make each of their queries on PostgreSQL."""


def needs(missing):
    """Skip, saying why; in CI nothing may be missing."""
    (pytest.fail if os.environ.get("GATEWORK_TEST_EVERYTHING") else pytest.skip)(missing)


@contextmanager
def new_database(dialect, folder):
    """Settings for a database that holds nothing, not even a schema."""
    import psycopg
    from sqlalchemy import make_url

    from service.platform.settings import Settings

    if dialect == "sqlite":
        yield Settings(data=folder, database_url=None)
        return
    server = os.environ.get("GATEWORK_TEST_POSTGRES") or needs("PostgreSQL: set GATEWORK_TEST_POSTGRES to its URL")
    name = f"gatework_test_{uuid.uuid4().hex}"
    with psycopg.connect(server, autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name}")
        try:
            yield Settings(data=folder, database_url=make_url(server).set(database=name).render_as_string(False))
        finally:
            admin.execute(f"DROP DATABASE {name} WITH (FORCE)")


@cache
def _deletions():
    from service.platform.db import Base

    return [f"DELETE FROM {each.name}" for each in reversed(Base.metadata.sorted_tables) if each.name != "site_secrets"]


def empty(engine):
    with engine.begin() as connection:
        # PostgreSQL takes them all in one round trip.
        for statement in [";".join(_deletions())] if engine.name == "postgresql" else _deletions():
            connection.exec_driver_sql(statement)


def pytest_generate_tests(metafunc):
    if "dialect" in metafunc.fixturenames:
        # What a browser shows does not depend on the database.
        one = metafunc.definition.get_closest_marker("browser") or metafunc.definition.get_closest_marker("sqlite")
        is_long = metafunc.definition.nodeid.startswith(LONG_ON_POSTGRESQL + RULES_IN_PYTHON)
        second = pytest.param("postgresql", marks=[pytest.mark.full] if is_long else [])
        metafunc.parametrize("dialect", ["sqlite"] if one else ["sqlite", second], scope="session")


@pytest.fixture
def blank_database(dialect, tmp_path):
    """For a test that starts a site or a server of its own."""
    with new_database(dialect, tmp_path / "data") as settings:
        yield settings
