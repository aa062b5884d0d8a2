import pytest

import problems


def test_the_examples_phrasings_do_not_pass_into_another_question():
    [point] = problems.kind("own-concept").options_model().model_dump()["points"]
    options = {"prompt": "Why clip gradients?", "points": [point | {"label": "It stops them exploding"}]}
    with pytest.raises(problems.BadProblemError, match=r"points\.0\.accepted.*the example's"):
        problems.generate("own-concept", 0, 1, options | {"model_answer": "So that they do not explode."})
    [kept] = problems.generate("own-concept", 0, 1, options | {"model_answer": "They then stay in [0, 1]."})
    assert kept.grade({"answer": "between 0 and 1"}).score == 1
