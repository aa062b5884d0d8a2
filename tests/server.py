"""The real `gatework` command as a process of its own, on loopback."""

import http.client
import json
import multiprocessing
import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import closing, suppress
from functools import cache
from pathlib import Path

import psutil

ROOT = Path(__file__).parents[1]
GATEWORK = (sys.executable, "-m", "service")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def environment(settings, **more):
    ours = {name: value for name, value in os.environ.items() if not name.startswith("GATEWORK_")}
    return ours | {"GATEWORK_DATA": str(settings.data), "GATEWORK_DATABASE_URL": settings.database_url or "", **more}


def gatework(settings, *arguments):
    """A command that ends by itself, run in this process."""
    from click.testing import CliRunner

    from service.cli import main

    return CliRunner(env=environment(settings)).invoke(main, list(map(str, arguments)), catch_exceptions=False)


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.05)
    return found


class Server:
    """Started on entering. `command` is `serve`, `demo`, or a whole command line with {port} in it."""

    def __init__(self, settings, command="serve", port=None, **variables):
        self.port = port or free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        own = (*GATEWORK, command, "--data", str(settings.data), "--port", "{port}")
        self._arguments = [each.format(port=self.port) for each in (own if isinstance(command, str) else command)]
        folder = settings.data.parent
        # A killed server leaves its scratch files, so they go where the test's do.
        self._environment = environment(settings, **{"RUNTIME_DIRECTORY": str(folder), **variables})
        self._printed, self._logged = folder / f"server-{self.port}.out", folder / f"server-{self.port}.log"

    @property
    def output(self):
        return self._printed.read_text() + self._logged.read_text()

    @property
    def log(self):
        """Fails if anything but JSON lines went to standard error."""
        return [json.loads(line) for line in self._logged.read_text().split("\n")[:-1]]

    @property
    def workers(self):
        return sorted(psutil.Process(self.process.pid).children(), key=lambda worker: worker.pid)

    def launch(self):
        with self._printed.open("a") as out, self._logged.open("a") as log:
            self.process = self._new_process(out, log)

    def _new_process(self, out, log):
        return subprocess.Popen(
            self._arguments, cwd=ROOT, env=self._environment, stdout=out, stderr=log, start_new_session=True
        )

    def _healthy(self):
        assert self.process.poll() is None, self.output
        with suppress(OSError, http.client.HTTPException):
            return self.request("GET", "/healthz")[0] == 200

    def wait_until_ready(self):
        wait_until(self._healthy)

    def start(self):
        self.launch()
        self.wait_until_ready()
        return self

    def kill(self):
        """`kill -9` of every process."""
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    def stop(self):
        self.process.terminate()
        return self.process.wait(60)

    def request(self, method, path, body=None, headers=None):
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=30)) as connection:
            connection.request(method, path, body, headers or {})
            response = connection.getresponse()
            return response.status, response.read().decode()

    def call(self, token, method, path, body=None):
        headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        return self.request(method, f"/api/v1{path}", None if body is None else json.dumps(body), headers)

    def api(self, token, method, path, body=None):
        status, text = self.call(token, method, path, body)
        assert status < 400, (status, text)
        return json.loads(text or "null")

    def __enter__(self):
        try:
            return self.start()
        except BaseException:
            self.kill()
            raise

    def __exit__(self, *error):
        try:
            self.stop()
        finally:
            self.kill()


def _run_command(arguments, variables, printed, logged):
    from service.cli import main

    os.setsid()
    os.chdir(ROOT)
    os.environ.clear()
    os.environ.update(variables)
    tempfile.tempdir = None
    for path, stream in ((printed, sys.stdout), (logged, sys.stderr)):
        with Path(path).open("a") as file:
            os.dup2(file.fileno(), stream.fileno())
    main(arguments, prog_name="gatework")


@cache
def _forks():
    """They come from a process that has imported the service and has done nothing else."""
    from service.platform.features import feature_modules

    features = {each.__name__ for part in ("models", "hooks", "pages", "api") for each in feature_modules(part)}
    # The metrics library reads a variable on import, which the server has yet to set.
    features -= {"service.serving.pages"}
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([__name__, "service.serving.server", "alembic.command", *sorted(features)])
    return context


class _Fork:
    """With as much of Popen as the tests use."""

    def __init__(self, *command):
        self._process = _forks().Process(target=_run_command, args=command)
        self._process.start()
        self.pid, self.kill, self.terminate = self._process.pid, self._process.kill, self._process.terminate

    def poll(self):
        return self._process.exitcode

    def wait(self, seconds=None):
        self._process.join(seconds)
        assert self.poll() is not None, "timed out"
        return self.poll()


class ForkedServer(Server):
    """Starts in half the time, with its imports done. For tests of what befalls a server, and not of how it starts."""

    def _new_process(self, out, log):
        assert tuple(self._arguments[: len(GATEWORK)]) == GATEWORK
        return _Fork(self._arguments[len(GATEWORK) :], self._environment, out.name, log.name)
