"""Makes calls under caps on memory and CPU time, and prints how each ended."""

import gc
import json
import re
import resource
import signal
import sys
import time
from functools import partial
from pathlib import Path

from service.app import create_app
from service.platform.settings import Settings
from service.platform.site import Site
from tests.guards.bounds import KEPT
from tests.guards.costly import ANSWERED, REFUSED
from tests.guards.limits import LIMITS
from tests.school import School

MEMORY_BYTES = 2**30
SECONDS_FOR_A_CALL = {"short": 8, "long": 60}
"""Of CPU time: several times what the slowest takes, and far less than any of them would take unguarded."""
LONG = {"Answer boxes in an export", "Students dropped by one import"}
"""These take seconds to reach, so only the long form tries them."""


class OutOfTime(BaseException):
    """No handler of errors catches it."""


def documented():
    """The figure in each row, for each of the manual's two tables."""
    tables = (Path(__file__).parents[2] / "docs" / "limits.md").read_text().split("\n## ")[:2]
    found = []
    for table, skipped in zip(tables, (1, 0), strict=True):
        rows = [line.split(" | ")[skipped:] for line in re.findall(r"^\| (.*) \|$", table, re.MULTILINE)[1:]]
        found.append({what: int(re.match(r"[\d,]+", figure)[0].replace(",", "")) for what, figure, *_rest in rows})
    return found


def calls(form):
    limits, bounds = documented()
    for what, call in (LIMITS | KEPT).items():
        if (what in LONG) == (form == "long"):
            most = (limits | bounds)[what]
            yield f"at: {what}", partial(_sized, call, most)
            yield f"past: {what}", partial(_sized, call, most + 1)
    if form == "short":
        yield from (ANSWERED | REFUSED).items()


def _sized(call, size, school):
    return call(school, size)


def stop(_signal, _frame):
    raise OutOfTime


def outcome(call, school, seconds):
    started = time.process_time()
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        result = call(school)
        found = (
            {"kept": result}
            if isinstance(result, int)
            else {"status": result.status_code, "text": result.get_data(as_text=True)[:10_000]}
        )
    except (OutOfTime, Exception) as error:  # noqa: BLE001 - the test reports it
        found = {"status": 500, "text": repr(error)}
    signal.setitimer(signal.ITIMER_PROF, 0)
    return found | {"seconds": time.process_time() - started}


def main():
    form, folder = sys.argv[1:]
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
    # The timer cannot interrupt compiled code; this can.
    resource.setrlimit(resource.RLIMIT_CPU, (240, 240))
    signal.signal(signal.SIGPROF, stop)
    app = create_app(Site(Settings(data=Path(folder), database_url=None)))
    # As a server's processes do.
    gc.freeze()
    gc.set_threshold(2000)
    outcomes = {name: outcome(call, School(app), SECONDS_FOR_A_CALL[form]) for name, call in calls(form)}
    print(json.dumps(outcomes))  # noqa: T201


if __name__ == "__main__":
    main()
