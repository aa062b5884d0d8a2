import threading
from itertools import count

import pytest
from sqlalchemy import delete, select

from service.app import create_app
from service.platform.db import Base, open_engine, sqlite_file
from service.platform.site import Site
from service.sets.models import ProblemSet
from tests.conftest import emptied_site
from tests.databases import new_database
from tests.school import NUMBER, School
from tests.server import gatework
from tests.service.platform.operations.samples.course import fill_every_table


def every_record(settings):
    engine = open_engine(settings)
    with engine.connect() as connection:
        records = {
            name: sorted(map(repr, connection.execute(select(table)))) for name, table in Base.metadata.tables.items()
        }
    engine.dispose()
    return records


@pytest.fixture(scope="module")
def backed_up(running_app, tmp_path_factory):
    """The backup of a site with a row in every table, and what was in it."""
    file = tmp_path_factory.mktemp("backup") / "site.backup"
    with emptied_site(running_app) as site:
        school = School(running_app)
        student = school.student("李雷")
        fill_every_table(school, student)
        set_id = school.problem_set()
        student.save(student.problems(set_id)[0], {"answer": "nul \0 and 😀"})
        school.regrade(set_id, void=True)
        deleted_id = school.problem_set()
        with site.transaction() as db:
            db.execute(delete(ProblemSet).filter_by(id=deleted_id))
        assert gatework(site.settings, "backup", file).exit_code == 0
        return file, every_record(site.settings), student, set_id, deleted_id


@pytest.mark.parametrize("target", ["sqlite", "postgresql"])
def test_every_record_comes_back_in_either_database_and_the_site_goes_on(backed_up, target, tmp_path):
    file, records, student, set_id, deleted_id = backed_up
    assert file.stat().st_mode & 0o077 == 0
    with new_database(target, tmp_path / "new") as settings:
        assert gatework(settings, "restore", file).exit_code == 0
        assert every_record(settings) == records
        restored = Site(settings)
        student.app = create_app(restored)
        assert student.submit(student.problems(set_id)[0], {"answer": "0.25"})["score"] == 1
        assert School(student.app).problem_set() > deleted_id
        restored.engine.dispose()
        assert "a restore replaces nothing" in gatework(settings, "restore", file).output


def test_a_backup_taken_during_submissions_is_of_one_moment(school, site, tmp_path):
    student, set_id = school.student(), school.problem_set(*[NUMBER] * 4, keep="last")
    problems, stop, writing = student.problems(set_id), threading.Event(), threading.Event()

    def keep_submitting():
        for number in count():
            student.submit(problems[number % 4], {"answer": "0.25" if number % 8 < 4 else "0.5"})
            writing.set()
            if stop.is_set() or number > 700:
                return

    writer = threading.Thread(target=keep_submitting)
    writer.start()
    writing.wait()
    outcome = gatework(site.settings, "backup", tmp_path / "live.backup")
    stop.set()
    writer.join()
    assert outcome.exit_code == 0
    with new_database("sqlite", tmp_path / "new") as settings:
        gatework(settings, "restore", tmp_path / "live.backup")
        engine = open_engine(settings)
        with engine.connect() as connection:
            # Each submission above moved the score once.
            query = "SELECT score_version, (SELECT count(*) FROM submissions) FROM sittings"
            version, submissions = connection.exec_driver_sql(query).one()
        engine.dispose()
    assert version == submissions > 0


@pytest.mark.sqlite
def test_a_sqlite_site_moves_to_postgresql_from_its_own_file(school, site, tmp_path):
    school.student().problems(school.problem_set())
    with new_database("postgresql", tmp_path) as settings:
        assert gatework(settings, "restore", sqlite_file(site.settings)).exit_code == 0
        assert every_record(settings) == every_record(site.settings)


def test_mistakes_are_named_and_harm_nothing(blank_database, tmp_path):
    notes = tmp_path / "notes.txt"
    notes.write_text("not a database" * 100)
    assert "exists" in gatework(blank_database, "backup", notes).output
    assert "not a database" in gatework(blank_database, "restore", notes).output
    assert gatework(blank_database, "backup", tmp_path / "nothing.backup").exit_code == 1
    assert not (tmp_path / "nothing.backup").exists()
    assert notes.read_text() == "not a database" * 100
