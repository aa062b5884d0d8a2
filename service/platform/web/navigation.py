"""The menus. Each feature adds its own entries beside the pages that they lead to."""

from dataclasses import dataclass
from itertools import groupby
from typing import Literal

from flask import current_app

from service.platform.i18n import N_

Menu = Literal["site", "course", "set"]
"""The top bar; a course's tabs, whose pages take `course_id`; a set's tabs, whose pages take `set_id`."""

EVERYONE = ("guest", "student", "assistant", "instructor")
STAFF = ("assistant", "instructor")
INSTRUCTORS = ("instructor",)

_GROUPS: dict[Menu, dict[int, str]] = {
    "course": {
        0: N_("Problem sets"),
        20: N_("Learn"),
        30: N_("Gradebook"),
        50: N_("Marking"),
        70: N_("People"),
        75: N_("Settings"),
    },
    "set": {0: N_("Set up"), 30: N_("Student's view"), 40: N_("Results"), 80: N_("Paper and export")},
}
"""The position at which each group of tabs begins. An entry joins a group by its own position."""
_FEW_TABS = 5


@dataclass(frozen=True, order=True)
class Entry:
    position: int
    menu: Menu
    endpoint: str
    label: str
    audience: tuple[str, ...]


@dataclass(frozen=True)
class MenuGroup:
    label: str
    entries: list[Entry]


_entries: set[Entry] = set()


def add_entry(menu: Menu, position: int, endpoint: str, label: str, audience: tuple[str, ...]) -> None:
    """`label` is marked with `N_`. `audience` holds ranks for the site menu and roles for the others."""
    _entries.add(Entry(position, menu, endpoint, label, audience))


def menu_entries(menu: Menu, who: str) -> list[Entry]:
    return sorted(entry for entry in _entries if entry.menu == menu and who in entry.audience)


def menu_groups(menu: Menu, who: str) -> list[MenuGroup]:
    """A group of one entry takes that entry's name, and a menu of few entries is not grouped at all."""
    entries, labels = menu_entries(menu, who), _GROUPS[menu]
    if len(entries) <= _FEW_TABS:
        return [MenuGroup(entry.label, [entry]) for entry in entries]
    runs = groupby(entries, lambda entry: max(start for start in labels if start <= entry.position))
    grouped = ((labels[start], list(run)) for start, run in runs)
    return [MenuGroup(label if run[1:] else run[0].label, run) for label, run in grouped]


def _module(endpoint: str) -> str:
    return current_app.view_functions[endpoint].__module__


def _feature(endpoint: str) -> str:
    return _module(endpoint).rpartition(".")[0]


def current_entry(menu: Menu, who: str, endpoint: str) -> Entry | None:
    """The entry of this page or else, for a page that has none, the first of its module or of its feature."""
    entries = menu_entries(menu, who)
    for place in (str, _module, _feature):
        if near := [entry for entry in entries if place(entry.endpoint) == place(endpoint)]:
            return near[0]
    # The builder's own pages in a course, such as a new set's, belong with the list of sets.
    return entries[0] if menu == "course" and entries else None
