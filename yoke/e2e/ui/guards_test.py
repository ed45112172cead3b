"""Starting and stopping the workbench, and whom it answers."""

import http.client
import json
import socket
from urllib.parse import urlsplit

import pytest

from yoke.e2e.rig.postgres import free_port
from yoke.e2e.ui.browser import start_workbench

pytest_plugins = ["yoke.e2e.rig.fixtures"]


class Visitor:
    """Does what the page does to sign in."""

    def __init__(self, url, connect=None):
        self.url = urlsplit(url)
        self.connect = connect or (lambda: http.client.HTTPConnection(self.url.netloc))
        self.headers = {"Origin": f"{self.url.scheme}://{self.url.netloc}"}
        self.greeting, _ = self.send("GET", f"{self.url.path}?{self.url.query}")
        if self.greeting.status == 303:
            self.headers["Cookie"] = self.greeting.headers["Set-Cookie"].split(";")[0]
            self.headers["X-Yoke-Key"] = self.greeting.headers["Location"].split("#key=")[1]

    def send(self, method, path, body=None, **changed):
        headers = self.headers | {name.replace("_", "-"): text for name, text in changed.items()}
        connection = self.connect()
        try:
            connection.request(method, path, body, {k: v for k, v in headers.items() if v})
            reply = connection.getresponse()
            return reply, reply.read()
        finally:
            connection.close()

    def call(self, name="projects.list", request=None, **changed):
        return json.loads(
            self.send("POST", f"/ui/call/{name}", json.dumps(request or {}), **changed)[1]
        )

    def outcome(self, name="projects.list", **changed):
        return self.call(name, **changed).get("error", {"code": "ok"})["code"]


@pytest.fixture
def server_dsn(dsn):
    """The pages are tested on SQLite."""
    return dsn


@pytest.fixture(params=["own", "server"])
def visitor(request, computer):
    if request.param == "own":
        return Visitor(start_workbench(computer))
    server = request.getfixturevalue("server")
    server.join(computer)
    return Visitor(computer.result("yoke", "ui", "link")["url"], server.connect)


def test_up_status_and_down(computer):
    unit = computer.home / ".config/systemd/user/yoke-ui.service"
    assert computer.result("yoke", "ui")["port"] == 8688
    assert not computer.result("yoke", "ui", "down")["running"]
    url = start_workbench(computer)
    up = computer.result("yoke", "ui")
    assert (up["running"], up["url"]) == (True, url)
    assert computer.result("yoke", "ui", "up") == up
    assert url[-64:] not in unit.read_text()
    assert (computer.yoke_home / "secrets/workbench").stat().st_mode & 0o777 == 0o600
    elsewhere = computer.refusal("yoke", "ui", "up", "--port", free_port())
    assert elsewhere["code"] == "ui_running_elsewhere"
    assert not computer.result("yoke", "ui", "down")["running"]
    assert not unit.exists()
    assert not computer.processes()
    assert url in computer.run("yoke", "ui", "up").stdout
    computer.power_off()
    assert not computer.result("yoke", "ui", "status")["running"]


def test_a_busy_port_and_an_outward_host_are_refused(computer):
    assert computer.refusal("yoke", "ui", "up", "--host", "0.0.0.0")["code"] == "host_not_loopback"
    assert computer.refusal("yoke", "ui", "link")["code"] == "no_server"
    computer.refusal("yoke", "ui", "up", "--port", 70000, code=2)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        busy = computer.refusal("yoke", "ui", "up", "--port", taken.getsockname()[1])
    assert busy["code"] == "port_unavailable"


def test_only_the_signed_in_page_is_answered(visitor):
    assert visitor.outcome() == "ok"
    assert visitor.outcome(Cookie="") == "browser_not_signed_in"
    assert visitor.outcome(X_Yoke_Key="") == "browser_not_signed_in"
    cookie = visitor.headers["Cookie"].split("=")[1]
    assert visitor.outcome(X_Yoke_Key=cookie) == "browser_not_signed_in"
    for origin in ["", "null", "http://other.example", f"{visitor.url.scheme}://127.0.0.1:1"]:
        assert visitor.outcome(Origin=origin) == "origin_refused"
    foreign = {"Host": "other.example", "Origin": f"{visitor.url.scheme}://other.example"}
    assert visitor.outcome(**foreign) == "host_refused"
    assert visitor.send("GET", "/", **foreign)[0].status == 403
    for token in ["wrong", cookie]:
        reply, _ = visitor.send("GET", f"/?token={token}")
        assert (reply.status, reply.headers["Set-Cookie"]) == (401, None)
    for name in ["invitations.create", "launches.jobs.take", "ui.sign_in_link"]:
        assert visitor.outcome(name) == "not_in_workbench"
    policy = visitor.send("GET", "/board")[0].headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy
    assert "frame-ancestors 'none'" in policy
    assert "unsafe" not in policy


def test_a_poll_that_sees_no_change_says_so(visitor):
    assert not visitor.call("ui.await_change", {"patience": "0s"})["result"]["changed"]


def test_signing_in_leads_only_to_this_site(computer):
    url = start_workbench(computer)
    for path, led_to in [("/y/12ab", "/y/12ab"), ("//other.example", "/")]:
        greeting = Visitor(url.replace("/?", f"{path}?")).greeting
        assert greeting.headers["Location"].split("#")[0] == led_to


def test_a_link_works_once_and_on_every_replica_until_its_device_is_revoked(server, new_computer):
    laptop, desk = new_computer("laptop"), new_computer("desk")
    server.join(laptop)
    server.join(desk)
    link = laptop.result("yoke", "ui", "link")["url"]
    visitor = Visitor(link, server.connect)
    assert "Secure" in visitor.greeting.headers["Set-Cookie"]
    assert Visitor(link, server.connect).greeting.status == 401
    replica = server.start(port=free_port())
    visitor.headers["Host"] = visitor.url.netloc  # As through a load balancer.
    visitor.connect = lambda: http.client.HTTPSConnection(
        "127.0.0.1", replica, context=server.trust
    )
    assert visitor.outcome("ui.latest_sessions") == "ok"
    desk.run("yoke", "devices", "revoke", (laptop.yoke_home / "machine_id").read_text().strip())
    assert visitor.outcome() == "browser_not_signed_in"
    laptop.run("yoke", "connection", "add", "again", server.invitation())
    assert visitor.outcome() == "browser_not_signed_in"
