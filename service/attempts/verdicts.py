"""What a mark is called, on a page and in the code client."""

from problems import Status
from service.platform.i18n import N_

_STATUS_NAMES: dict[Status, str] = {
    "correct": N_("Correct"),
    "carried": N_("Follows from your earlier answer"),
    "wrong": N_("Not right"),
    "invalid": N_("Could not be read"),
    "untested": N_("Not tested"),
    "blank": N_("Not answered"),
    "review": N_("Awaiting review"),
}


def verdict(status: Status, credit: float) -> str:
    """Not yet translated."""
    return N_("Partly right") if status == "wrong" and credit else _STATUS_NAMES[status]
