"""Every registered kind's own right, wrong and invalid answers, through real grading."""

import json
import re
from dataclasses import replace
from functools import cache

import pytest

import problems

CHINESE = re.compile("[\u4e00-\u9fff]")


@cache
def stored(kind, seed):
    return json.dumps(problems.generate(kind, seed)[0].to_json())


@pytest.fixture(params=[8, pytest.param(25, marks=pytest.mark.full)])
def seeds(request):
    return range(request.param)


@pytest.fixture(params=problems.kind_names())
def variants(request, seeds):
    """Variants as they come back from storage."""
    return [problems.load(json.loads(stored(request.param, seed))) for seed in seeds]


def test_right_answers_earn_full_marks(variants):
    for problem in variants:
        assert problem.key().keys() == problem.parts.keys()
        for answers in (problem.key(), *problem.samples().right):
            assert problem.grade(answers).score == 1, (problem.to_json(), answers)


def test_wrong_answers_are_read_and_lose_marks(variants):
    for problem in variants:
        assert problem.samples().wrong
        for answers in problem.samples().wrong:
            result = problem.grade(answers)
            assert result.score < 1, (problem.to_json(), answers)
            assert not result.invalid, (problem.to_json(), answers)
            assert {mark.mistake for mark in result.parts.values()} <= {None, *(m.id for m in problem.mistakes)}


def test_invalid_answers_get_a_cause_in_both_languages(variants):
    for problem in variants:
        assert problem.samples().invalid
        for answers in problem.samples().invalid:
            invalid = problem.grade(answers).invalid
            assert invalid, (problem.to_json(), answers)
            assert all(mark.credit == 0 and CHINESE.search(mark.feedback.zh) for mark in invalid.values())


def test_an_empty_sheet_lists_every_part_as_blank(variants):
    result = variants[0].grade({})
    assert result.score == 0
    assert {part: mark.status for part, mark in result.parts.items()} == dict.fromkeys(variants[0].parts, "blank")


def test_marks_survive_storage(variants):
    for problem in variants[:5]:
        for answers in (*problem.samples().wrong, *problem.samples().invalid):
            for mark in problem.grade(answers).parts.values():
                assert problems.Mark.from_json(json.loads(json.dumps(mark.to_json(None)))) == mark


def test_numeric_keys_are_the_same_without_their_mistakes(variants):
    whole, bare = variants[0].numeric_keys(), variants[0].numeric_keys(mistakes=False)
    assert bare == {name: [replace(key, mistakes=()) for key in keys] for name, keys in whole.items()}


def test_a_seed_gives_the_same_variant_again(variants, seeds):
    for seed, problem in zip(seeds, variants, strict=True):
        again = problems.load({"kind": problem.kind, "seed": seed})
        assert again.to_json() == problem.to_json()
        assert again.key() == problem.key()


def test_pages_render_in_both_languages_within_the_content_security_policy(variants):
    for problem in variants[:5]:
        for language in problems.LANGUAGES:
            for html in (problem.statement(language), problem.solution(language), problem.figure(language, {}) or ""):
                assert not re.search(r"\bstyle=|<style|<script|@[a-z]|\\[a-z]{2}", re.sub(' alttext="[^"]*"', "", html))
        if problem.topic != "own":
            assert CHINESE.search(problem.statement("zh"))
            assert CHINESE.search(problem.solution("zh"))
            assert not CHINESE.search(problem.statement("en") + problem.solution("en"))


@pytest.mark.parametrize("name", problems.kind_names())
def test_options_can_be_shown_in_a_form_and_corrected(name):
    kind = problems.kind(name)
    for field in kind.options_model.model_fields.values():
        assert any(isinstance(note, problems.Setting) for note in field.metadata)
    assert set(kind.correctable) <= kind.options_model.model_fields.keys() & kind.given_model.model_fields.keys()


@pytest.mark.parametrize("name", problems.kind_names())
def test_a_chinese_form_starts_from_a_working_question_with_no_english_sentence(name):
    [problem] = problems.generate(name, 0, 1, problems.kind(name).example("zh"))
    assert problem.grade(problem.key()).score == 1
    assert not re.search(r"[A-Za-z]+ [a-z]+ [a-z]+ ", (problem.statement("zh") + problem.solution("zh")).striptags())
