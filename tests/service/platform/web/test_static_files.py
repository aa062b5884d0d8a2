"""What a browser fetches besides the page: cached for good, compressed, and no larger than our pages need."""

import gzip
import re
from io import BytesIO
from urllib.parse import urljoin

import pytest
from fontTools.subset import parse_unicodes
from fontTools.ttLib import TTFont

from service.platform.features import ROOT
from service.platform.web import static_files
from service.platform.web.styles import pruned

pytestmark = pytest.mark.sqlite
GZIP = {"Accept-Encoding": "gzip, br"}


def addresses(page):
    return re.findall(r'(?:href|src)="(/static/[^"]+)"', page)


def test_what_a_page_names_and_what_those_files_name_is_kept_for_good(school):
    browser = school.student().pages
    waiting, seen = addresses(browser.get(f"/sets/{school.problem_set()}/paper").text), set()
    while waiting:
        if (address := waiting.pop()) in seen or "rare" in address:
            continue
        seen.add(address)
        file = browser.get(address)
        assert file.headers["Cache-Control"] == "public, max-age=31536000, immutable"
        assert ("Set-Cookie" in file.headers, file.headers["Vary"]) == (False, "Accept-Encoding")
        if file.mimetype.startswith("text/"):
            assert gzip.decompress(browser.get(address, headers=GZIP).data) == file.data
            named = re.findall(r'(?:from |import )"(.+?)"|url\(([\w.-]+)\)', file.text)
            waiting += [urljoin(address, "".join(each)) for each in named]
    assert {"draft.js", "request.js", "maths.woff"} <= {address.rpartition("/")[2] for address in seen}


def test_no_script_or_style_names_a_file_without_the_hash():
    assert not [path for path in ROOT.glob("**/static/*.[cj]s*") if re.search(r"""["'(]/static/""", path.read_text())]


def test_a_change_of_any_file_changes_the_hash(monkeypatch):
    before, files = static_files._hash(), static_files._files()
    monkeypatch.setattr(static_files, "_files", lambda: {**files, "request.js": files["request.js"] + b" "})
    assert static_files._hash.__wrapped__() != before


@pytest.mark.parametrize("folder", ["", "0123456789ab/"])
def test_a_file_under_no_hash_or_another_is_served_and_not_kept(app, folder):
    file = app.test_client().get(f"/static/{folder}site.js", headers={"Accept-Encoding": "gzip;q=0"})
    assert (file.headers["Cache-Control"], file.data) == ("no-cache", (ROOT / "static/site.js").read_bytes())


@pytest.mark.parametrize("name", ["missing.js", "../app.py", "0123456789ab/", "attempts", "%0A"])
def test_nothing_else_is_served(app, name):
    assert app.test_client().get(f"/static/{name}").status_code == 404


def test_a_scripts_imports_at_every_depth_are_named_in_the_page(app):
    with app.test_request_context():
        named = {each.split("/", 3)[3] for each in addresses(static_files.module_script("attempts/paper.js"))}
    assert {"attempts/paper.js", "attempts/draft.js", "attempts/copies.js", "request.js"} <= named


def test_the_font_keeps_its_maths_table_and_its_licence(app):
    file = app.test_client().get("/static/maths.woff").data
    font = TTFont(BytesIO(file))
    assert {font.getBestCmap()[ord(each)] for each in "()[]{}‖√∑"} <= set(
        font["MATH"].table.MathVariants.VertGlyphCoverage.glyphs
    )
    assert "Open Font License" in font["name"].getDebugName(13)
    assert len(file) < 40_000


def test_the_two_faces_share_no_character(app):
    faces = re.findall(
        r'"Gatework Math";[^}]*unicode-range:([^}]+)', app.test_client().get("/static/gatework.css").text
    )
    common, rare = (set(parse_unicodes(each)) for each in faces)
    assert common.isdisjoint(rare)
    assert (set(map(ord, "h−1σ·⊙∂𝑊")) - common, set(map(ord, "𝐖𝔼∀")) - rare) == (set(), set())


@pytest.mark.parametrize(
    ("css", "kept"),
    [
        (".a,.x{top:0}.x>.a{top:1px}p{top:2px}", ".a{top:0}p{top:2px}"),
        (".a:not(.x,.y){top:0}", ".a:not(.x,.y){top:0}"),
        ('.a[href$=".x"]{top:.5em}', '.a[href$=".x"]{top:.5em}'),
        ("@media (min-width:5.5px){.x{top:0}}@media print{.x{top:0}.a{top:0}}", "@media print{.a{top:0}}"),
        ("@keyframes x{0%{top:0}2.5%{top:1px}}", "@keyframes x{0%{top:0}2.5%{top:1px}}"),
        (".alert-info{top:0}.x-info{top:0}", ".alert-info{top:0}"),
    ],
)
def test_only_selectors_that_cannot_match_are_pruned(css, kept):
    assert pruned("html{top:0}" + css, {"a"}, ("alert-",)) == "html{top:0}" + kept


@pytest.mark.parametrize(
    ("query", "headers", "compressed"),
    [
        ("", GZIP, True),
        ("", {}, False),
        ("", GZIP | {"Sec-Fetch-Site": "cross-site"}, True),
        ("?guess=a", GZIP | {"Sec-Fetch-Site": "same-origin"}, True),
        ("?guess=a", GZIP | {"Sec-Fetch-Site": "cross-site"}, False),
        ("?guess=a", GZIP | {"Sec-Fetch-Site": "same-site"}, False),
        ("?guess=a", GZIP, False),
    ],
)
def test_a_page_is_compressed_unless_another_site_may_have_written_in_it(app, query, headers, compressed):
    page = app.test_client().get(f"/sign-in{query}", headers=headers)
    assert page.content_encoding == ("gzip" if compressed else None)
    assert page.content_length == len(page.data)
    assert (gzip.decompress(page.data) if compressed else page.data).endswith(b"</html>")


def test_addresses_work_under_a_mount_with_any_name(app):
    page = app.test_client().get("/sign-in", base_url="http://localhost/%E8%AF%BE%20%231").text
    assert re.search(r'href="/%E8%AF%BE%20%231/static/\w+/gatework.css"', page)
