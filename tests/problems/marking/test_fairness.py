"""The quick form of `benchmarks/fairness.py`."""

from functools import cache

import pytest

import problems
from problems.marking.mistakes import BACKWARD, FORWARD
from tests.problems.marking.classroom import LONG_BACKWARD, SETTINGS, of_mistakes, of_slips, rates, running_rates
from tests.problems.marking.students import BACKWARD_MISTAKES, FORWARD_MISTAKES


@cache
def in_every_setting(cell, way, usual, others):
    """The rates in the default setting, which comes first, and in all together."""
    settings = SETTINGS if way == "forward" else SETTINGS | LONG_BACKWARD
    sittings = ((usual if name == "default" else others, *each) for name, each in settings.items())
    by_default, *_between, in_all = running_rates(f"{cell}-{way}", *sittings)
    return by_default, in_all


@pytest.mark.parametrize("way", ["forward", "backward"])
@pytest.mark.parametrize("cell", ["lstm", "gru", "rnn"])
def test_a_small_class_is_marked_fairly(cell, way):
    """Too few to measure the rates of rare events, which the long form does."""
    _by_default, found = in_every_setting(cell, way, 20, 2)
    slips, mistakes = of_slips(found), of_mistakes(found)
    assert slips["honest"] == slips["slip costs once"] == mistakes["throughout: costs"] == 1
    assert slips["zeros"] == 0
    assert min(mistakes["throughout: named"], mistakes["once: named"]) >= 0.9
    assert max(slips["slip named"], slips["no work"], mistakes["throughout: misnamed"]) <= 0.05


@pytest.mark.full
@pytest.mark.parametrize("way", ["forward", "backward"])
@pytest.mark.parametrize("cell", ["lstm", "gru", "rnn"])
def test_simulated_students_are_marked_fairly(cell, way):
    """As many variants as the benchmark has. With fewer, chance alone takes a rate of 1.7% past 2%."""
    _by_default, found = in_every_setting(cell, way, 1000, 10)
    slips, mistakes = of_slips(found), of_mistakes(found)
    assert slips["honest"] == mistakes["throughout: costs"] == 1
    assert slips["slip costs once"] >= 0.99
    assert slips["slip named"] <= 0.02
    assert way == "backward" or slips["miscopy: named and charged once"] >= 0.97
    assert slips["zeros"] == 0
    assert slips["no work"] <= 0.02
    assert mistakes["throughout: named"] >= 0.98
    assert mistakes["once: named"] >= 0.95
    assert max(mistakes["throughout: misnamed"], mistakes["once: misnamed"]) <= 0.02


@pytest.mark.parametrize("way", ["forward", "backward"])
@pytest.mark.parametrize("cell", ["lstm", "gru", "rnn"])
def test_a_mistake_at_one_step_always_costs_marks_at_the_default_size(cell, way):
    by_default, _in_all = in_every_setting(cell, way, 20, 2)
    assert of_mistakes(by_default)["once: costs"] == 1


@pytest.mark.parametrize("kind", ["lstm-forward", "gru-forward", "rnn-forward", "rnn-backward"])
def test_a_mistake_at_one_step_of_five_always_costs_marks(kind):
    assert of_mistakes(rates(kind, (15, *SETTINGS["5 steps, no bias"])))["once: costs"] == 1


def test_a_state_near_zero_hides_no_mistake_in_a_backward_rnn():
    assert of_mistakes(rates("rnn-backward", (100, {"steps": 3})))["once: costs"] == 1


def test_the_students_make_every_known_mistake():
    simulated = {name for table in (FORWARD_MISTAKES, BACKWARD_MISTAKES) for names in table.values() for name in names}
    assert simulated == {mistake.id for mistake in (*FORWARD, *BACKWARD)}
    assert simulated <= problems.known_mistakes().keys()
