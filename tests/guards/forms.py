"""The forms on a page, as a browser without scripts would send them."""

from dataclasses import dataclass, field
from html.parser import HTMLParser
from urllib.parse import parse_qsl

from werkzeug.datastructures import MultiDict


@dataclass
class PageForm:
    action: str
    fields: MultiDict = field(default_factory=MultiDict)
    prefilled: set[str] = field(default_factory=set)
    """The names of the controls that start with something in them, and that the user can change."""

    def edited(self, **texts):
        return MultiDict([*texts.items(), *((k, v) for k, v in self.fields.items(multi=True) if k not in texts)])


class _Reader(HTMLParser):
    def __init__(self):
        super().__init__()
        self.forms, self._form, self._name, self._options = [], None, None, []

    def handle_starttag(self, tag, attrs):
        attributes = {name: value or "" for name, value in attrs}
        name, kind = attributes.get("name"), attributes.get("type")
        if tag == "form" and attributes.get("method") == "post":
            self.forms.append(PageForm(attributes.get("action", "")))
            self._form = self.forms[-1]
        elif tag == "option":
            self._options.append(("selected" not in attributes, attributes.get("value", "")))
        elif self._form and name and "disabled" not in attributes:
            if tag in ("select", "textarea"):
                self._name, self._options = name, []
            elif tag == "input" and kind != "file" and (kind not in ("checkbox", "radio") or "checked" in attributes):
                self._add(name, attributes.get("value", ""), editable=kind != "hidden")

    def _add(self, name, text, editable=True):
        self._form.fields.add(name, text)
        if text and editable:
            self._form.prefilled.add(name)

    def handle_data(self, data):
        if self._name and self.lasttag == "textarea":
            self._options.append((False, data))

    def handle_endtag(self, tag):
        if tag == "form":
            self._form = None
        elif tag in ("select", "textarea") and self._name:
            by_default, text = min(self._options, key=lambda option: option[0], default=(True, ""))
            self._add(self._name, text, editable=not by_default)
            self._name = None


def forms_in(response):
    reader = _Reader()
    reader.feed(response.text)
    return reader.forms


def unguarded(form):
    """The controls that start filled, but of which the form could not tell whether the user edited them."""
    shown = [name for name, _fingerprint in parse_qsl(form.fields.get("form_shown", ""))]
    # The grid of scores has thousands of boxes, so it says what it showed a row at a time.
    boxes = {name for name in form.prefilled if f"was-{name[1:].partition('-')[0]}" not in form.fields}
    return {name for name in boxes if not any(f"{name}.".startswith(f"{each}.") for each in shown)}


def form_on(browser, path, having):
    """The page's first form with this field, or whose address ends so."""
    return next(each for each in forms_in(browser.get(path)) if having in each.fields or each.action.endswith(having))
