"""Every message in the service's code and templates has one Chinese translation."""

import re
from collections import Counter
from functools import cache
from io import BytesIO

from babel.messages.extract import extract_from_dir
from babel.messages.pofile import read_po

from service.platform.features import ROOT

FIELD = re.compile(r"%\(\w+\)s")


@cache
def used_messages():
    methods = [("**.py", "python"), ("**.html", "jinja2.ext:babel_extract")]
    found = extract_from_dir(ROOT, methods, {"**.html": {"silent": "false"}}, keywords={"_": None, "N_": None})
    return {message: path for path, _line, message, *_rest in found if message}


@cache
def translations():
    catalogues = (read_po(BytesIO(path.read_bytes()), abort_invalid=True) for path in ROOT.rglob("zh.po"))
    return [message for catalogue in catalogues for message in catalogue if message.id]


def test_no_message_is_translated_twice():
    assert [message for message, count in Counter(each.id for each in translations()).items() if count > 1] == []


def test_every_message_is_translated():
    known = {message.id for message in translations() if message.string}
    missing = [f"{path}: {message}" for message, path in used_messages().items() if message not in known]
    assert not missing, "\n".join(["Add these to the feature's zh.po:", *missing])


def test_every_translation_is_used():
    assert {message.id for message in translations()} - used_messages().keys() == set()


def test_translations_keep_their_fields():
    for message in translations():
        assert set(FIELD.findall(message.string)) == set(FIELD.findall(message.id)), message.id
        # Templates format every message, so a bare % would crash the page.
        assert "%" not in FIELD.sub("", message.string.replace("%%", "")), message.id
