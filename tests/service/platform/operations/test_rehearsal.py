import pytest
from sqlalchemy import func, select

from service.platform.db import Base
from service.serving import rehearsal


def rows(site):
    with site.transaction() as db:
        return {table.name: db.scalar(select(func.count()).select_from(table)) for table in Base.metadata.sorted_tables}


def test_a_rehearsal_marks_work_and_leaves_no_row(school):
    school.student().problems(school.problem_set({"kind": "gru-forward"}))
    before = rows(school.site)
    with school.counting_queries() as statements:
        rehearsal.rehearse(school.app, school.site)
    assert sum(each.startswith("INSERT INTO submissions") for each in statements) == 2
    assert rows(school.site) == before


def test_one_that_is_refused_half_way_leaves_none_either(school, monkeypatch):
    monkeypatch.setattr("service.attempts.actions.MOST_ATTEMPTS", 0)
    before = rows(school.site)
    with pytest.raises(RuntimeError, match="409"):
        rehearsal.rehearse(school.app, school.site)
    assert rows(school.site) == before
    assert school.student().api("GET", "/courses")
