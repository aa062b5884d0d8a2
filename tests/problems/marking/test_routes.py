"""Routes that are worked out together, against each one worked out by itself."""

import numpy as np
import pytest

import problems
from problems.marking.routes import Routes
from problems.marking.task import follow

GALLERY = problems.kind("worksheet").starting_points()
QUESTIONS = [("lstm-forward", {}), ("gru-forward", {"hidden": 2}), ("lstm-backward", {"hidden": 2, "readout": 3})]


@pytest.mark.parametrize(("kind", "options"), [*QUESTIONS, *(("worksheet", each) for each in GALLERY.values())])
def test_each_wrong_way_ends_at_the_same_value(kind, options):
    [problem] = problems.generate(kind, 5, options=options)
    routes = [way.route for asked in problem.task.asked.values() for way in (*asked.curated, *asked.mechanical)]
    assert routes
    with np.errstate(all="ignore"):
        for route, together in zip(routes, Routes(routes).follow(problem.values), strict=True):
            assert np.array_equal(together, follow(route, problem.values), equal_nan=True)
