"""Every link in the manual leads to a file and a heading that exist, and the README leads to every page."""

import re
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

ROOT = Path(__file__).parents[2]
MANUAL = set(ROOT.glob("docs/*.md"))


def nodes(page):
    return SyntaxTreeNode(MarkdownIt().enable("table").parse(page.read_text("utf-8"))).walk()


@cache
def anchors(page):
    headings = [node.children[0].content for node in nodes(page) if node.type == "heading"]
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    for node in nodes(page):
        if node.type in ("link", "image"):
            address = urlsplit(node.attrs.get("href") or node.attrs["src"])
            if not address.scheme:
                yield (page.parent / address.path if address.path else page).resolve(), address.fragment


def test_every_link_leads_somewhere():
    broken = [
        (page.name, target.name, anchor)
        for page in (*ROOT.glob("*.md"), *MANUAL)
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert not broken


def test_the_readme_leads_to_every_page():
    assert {
        target
        for target, _anchor in links(ROOT / "README.md")
        if target.parent.name == "docs" and target.suffix == ".md"
    } == MANUAL
