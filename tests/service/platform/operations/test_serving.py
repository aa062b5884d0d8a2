import json
import re
import signal
import socket
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.server import ForkedServer, Server, gatework, wait_until
from tests.signing import signed

REQUEST = {"problem": {"kind": "number", "given": {"key": "0.25"}}, "answers": {"answer": "0.2500017"}}


@pytest.mark.sqlite
def test_the_demo_serves_its_course_and_keeps_everything_when_started_again(blank_database):
    record = blank_database.data / "demo.json"
    with Server(blank_database, "demo", GATEWORK_LOG_LEVEL="INFO") as server:
        access = json.loads(record.read_text())
        assert access["url"] == server.url
        student = access["student_token"]
        [place] = server.api(student, "GET", "/courses")
        first_set = server.api(student, "GET", f"/courses/{place['course']['id']}/sets")[0]["id"]
        problem = server.api(student, "GET", f"/sets/{first_set}/paper")["problems"][0]
        answers = {problem["parts"][0]["id"]: "0.2500017"}
        server.api(
            student,
            "PUT",
            f"/problems/{problem['id']}/draft",
            {"answers": answers, "version": problem["draft_version"]},
        )
        call = signed(access["webhook_secret"], REQUEST)
        graded = server.request("POST", "/webhooks/grade", *call)
        assert server.request("GET", "/welcome/not-for-the-log")[0] == 404
        assert server.stop() == 0
    assert {"endpoint": "inbound.grade", "status": 200}.items() <= server.log[-2].items()
    assert not any(secret in server.output for secret in (student, "0.2500017", "not-for-the-log"))
    assert {path.stat().st_mode & 0o077 for path in blank_database.data.iterdir()} == {0}

    with ForkedServer(blank_database, "demo", server.port) as again:
        assert json.loads(record.read_text()) == access
        assert again.api(student, "GET", f"/problems/{problem['id']}")["draft"] == answers
        assert again.request("POST", "/webhooks/grade", *call) == graded


@pytest.mark.sqlite
def test_serving_metrics_a_busy_port_lost_workers_and_a_graceful_stop(blank_database):
    with Server(blank_database) as server:
        assert server.request("GET", re.search(r"/welcome/\S+", server.output)[0])[0] == 200
        assert "Choose another --port" in gatework(blank_database, "serve", "--port", server.port).stderr

        killed = server.workers
        for child in killed:
            child.kill()
        wait_until(lambda: len(set(server.workers) - set(killed)) == len(killed))
        server.wait_until_ready()
        assert any("status -9" in entry["message"] for entry in server.log)
        replaced = server.workers
        server.process.send_signal(signal.SIGHUP)
        wait_until(lambda: not any(child.is_running() for child in replaced))
        assert len(server.workers) == len(replaced)
        for _ in range(6):
            assert server.request("GET", "/metrics")[0] == 401
        token = {"Authorization": f"Bearer {gatework(blank_database, 'secret', 'metrics').stdout.strip()}"}
        metrics = server.request("GET", "/metrics", headers=token)[1]
        assert 'gatework_request_seconds_count{endpoint="operations.metrics",status="401"} 6.0' in metrics
        assert "gatework_exams_overdue 0.0" in metrics

        body, headers = signed(gatework(blank_database, "secret", "webhook").stdout.strip(), REQUEST)
        head = "".join(f"{name}: {value}\r\n" for name, value in (headers | {"Content-Length": len(body)}).items())
        with socket.create_connection(("127.0.0.1", server.port)) as slow:
            slow.sendall(f"POST /webhooks/grade HTTP/1.1\r\nHost: x\r\nExpect: 100-continue\r\n{head}\r\n".encode())
            assert b"100 Continue" in slow.recv(100)
            children = server.workers
            server.process.terminate()
            wait_until(lambda: not all(child.is_running() for child in children))
            slow.sendall(body)
            assert b"200 OK" in slow.recv(100)
        assert server.process.wait(60) == 0


def test_another_wsgi_server_can_load_it_and_then_fork(blank_database):
    command = (sys.executable, "-m", "gunicorn", "--preload", "--workers", "3", "-b", "127.0.0.1:{port}", "wsgi:app")
    with Server(blank_database, command) as server, ThreadPoolExecutor(6) as browsers:
        assert set(browsers.map(lambda _: server.request("GET", "/welcome/unknown")[0], range(60))) == {404}


@pytest.mark.sqlite
def test_a_secret_of_a_site_that_was_not_there_comes_with_a_word_about_the_folder(blank_database):
    first, again = (gatework(blank_database, "secret", "webhook") for _ in range(2))
    assert first.stdout == again.stdout
    assert "check --data" in first.stderr
    assert not again.stderr
