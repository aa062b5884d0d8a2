"""HTML that passes both systems' cleaners unchanged, and the XML that carries it."""

import re
from functools import lru_cache
from typing import IO
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

import nh3
from markupsafe import Markup

from problems import Language, Text, markdown

XML_DECLARATION = b'<?xml version="1.0" encoding="UTF-8"?>\n'

_MATH = re.compile(r'<math alttext="([^"]*)"( display="block")?.*?</math>', re.DOTALL)
_HEADING = re.compile(r'<p class="fw-semibold[^"]*">(.*?)</p>', re.DOTALL)
_EQUATION = re.compile(r'<div class="math block[^"]*">(.*?)</div>', re.DOTALL)
_ONLY_SPOKEN = re.compile(r'<span class="visually-hidden">[^<]*</span>')
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_CLEANER = nh3.Cleaner(
    tags={
        *("p", "div", "br", "hr", "b", "strong", "em", "code", "pre", "blockquote", "a", "img", "ol", "ul", "li"),
        *("dl", "dt", "dd", "table", "thead", "tbody", "tr", "th", "td", "h1", "h2", "h3", "h4", "h5", "h6"),
    },
    # Both cleaners drop SVG.
    clean_content_tags={"figure"},
    attributes={"a": {"href"}, "img": {"src", "alt"}, "ol": {"start", "type"}},
    set_tag_attribute_values={"table": {"cellpadding": "6", "border": "1"}},
)


def _as_latex(math: re.Match[str]) -> str:
    """Moodle's cleaner knows no MathML, and Canvas drops a long question. Both typeset LaTeX, which is far shorter."""
    # A piece of a broken line begins with its operator, which needs something on its left to be spaced as one.
    latex = "{}" + math[1] if math[1].startswith(" ") else math[1]
    return f"$${latex}$$" if math[2] else rf"\({latex}\)"


@lru_cache(maxsize=16)
def portable(html: str) -> Markup:
    """With LaTeX for its maths, and needing no style sheet."""
    spaced = _HEADING.sub(r"<p><strong>\1</strong></p>", _ONLY_SPOKEN.sub("", str(html)))
    spaced = _EQUATION.sub(r"<p>\1</p>", spaced).replace("</math><math", "</math>\u2003 <math")
    return Markup(_CLEANER.clean(_MATH.sub(_as_latex, spaced)))  # noqa: S704 - cleaned


@lru_cache(maxsize=1024)
def phrase(text: Text, language: Language) -> Markup:
    return portable(markdown(text.render(language), inline=True))


def add(parent: Element, path: str, text: object = None, /, **attributes: str) -> Element:
    """Nest a new element for each step of `path`. The last gets the text and attributes, and is returned."""
    for tag in path.split("/"):
        parent = SubElement(parent, tag)
    if text is not None:
        parent.text = _NOT_IN_XML.sub(" ", str(text))
    for name, value in attributes.items():
        parent.set(name, _NOT_IN_XML.sub(" ", value))
    return parent


def write_element(element: Element, file: IO[bytes]) -> None:
    indent(element)
    ElementTree(element).write(file, encoding="utf-8", xml_declaration=False)
    file.write(b"\n")
