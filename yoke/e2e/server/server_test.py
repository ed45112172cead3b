"""Setting a server up, joining it, and its limits."""

import json
import signal
import socket
import ssl

import pytest

from yoke.e2e.rig.computer import eventually
from yoke.e2e.rig.server import Server, invitation_in, token_of

pytest_plugins = ["yoke.e2e.rig.fixtures"]


def test_computers_join_with_one_pasted_command(server, new_computer):
    first, second, friend = (new_computer(name) for name in ("first", "second", "friend"))
    first.run("yield", "login", server.first_invitation, "--yes")
    invitation = invitation_in(first.run("yoke", "invite").stdout)
    second.run("yield", "login", f" {invitation[:40]}\r\n{invitation[40:]} ", "--yes")
    assert friend.refusal("yield", "login", invitation, "--yes")["code"] == "invitation_invalid"
    friend.run(
        "yield", "login", first.result("yoke", "invite", "--person", "Sam")["invitation"], "--yes"
    )

    assert [d["name"] for d in first.result("yoke", "devices", "list")["devices"]] == [
        "first",
        "second",
    ]
    people = friend.result("yoke", "accounts", "list")["accounts"]
    assert [(a["name"], a["you"]) for a in people] == [("dev", False), ("sam", True)]

    token = token_of(second)
    [stored] = (second.yoke_home / "secrets").iterdir()
    assert stored.stat().st_mode & 0o777 == 0o600
    for path in [*server.data.rglob("*"), *second.yoke_home.rglob("*")]:
        assert path == stored or not path.is_file() or token.encode() not in path.read_bytes(), path

    first.run("yoke", "devices", "revoke", "second")
    assert second.refusal("yoke", "projects", "list")["code"] == "not_signed_in"
    second.run("yield", "login", first.result("yoke", "invite")["invitation"], "--yes")
    second.run("yoke", "projects", "list")


def test_connections_are_added_used_and_removed(server, computer, dsn):
    computer.run("yoke", "connection", "add", "team", server.first_invitation)
    computer.run("yoke", "connection", "add", "db", "--dsn-file", "-", stdin=f"\ufeff{dsn}\r\n")
    assert dsn not in (computer.yoke_home / "config.json").read_text()
    computer.new_repository()
    computer.run("yoke", "onboard", "--yes", "--env", "db")
    assert computer.result("yoke", "projects", "list")["projects"] == []
    listed = computer.result("yoke", "connection", "use", "db")["connections"]
    assert [(c["name"], c["active"]) for c in listed] == [
        ("db", True),
        ("local", False),
        ("team", False),
    ]
    assert len(computer.result("yoke", "projects", "list")["projects"]) == 1
    eventually(lambda: computer.result("yoke", "relay", "status")["connection"] == "db")

    computer.run("yoke", "connection", "remove", "db")
    assert [path.name for path in (computer.yoke_home / "secrets").iterdir()] == ["team.token"]
    assert computer.refusal("yoke", "invite")["code"] == "server_required"
    error = computer.refusal("yoke", "connection", "add", "x", "--dsn-file", "-", stdin="hunter2 =")
    assert "hunter2" not in json.dumps(error)


def test_a_client_verifies_the_server(server, computer, tmp_path):
    base, fingerprint = server.first_invitation.rsplit("/", 1)
    for wrong in (f"{base}/{'0' * 64}", base):
        assert (
            computer.refusal("yoke", "connection", "add", "s", wrong)["code"] == "server_untrusted"
        )
    assert (
        computer.refusal("yoke", "connection", "add", "s", base[:-1])["code"]
        == "invitation_malformed"
    )

    # With a certificate of its own choosing the invitation has no pin, and the host is checked.
    authority = {"SSL_CERT_FILE": str(server.data / "certificate.pem")}
    by_name = base.replace("127.0.0.1", "localhost")
    assert (
        computer.refusal("yoke", "connection", "add", "s", by_name, env=authority)["code"]
        == "server_untrusted"
    )
    computer.run("yoke", "connection", "add", "s", base, env=authority)
    pem = ["--certificate", server.data / "certificate.pem", "--key", server.data / "key.pem"]
    printed = server.host.run(
        "yoke-server", "init", "--data", tmp_path / "d", "--url", server.url, *pem
    )
    assert fingerprint not in invitation_in(printed.stdout)


def test_it_binds_loopback_and_speaks_only_tls(tmp_path):
    server = Server(tmp_path / "server")
    settings = server.data / "server.json"
    settings.write_text(settings.read_text().replace("127.0.0.1", "yoke.example"))
    server.start()
    try:
        with pytest.raises(ConnectionRefusedError):
            socket.create_connection(("127.0.0.2", server.port))
        with socket.create_connection(("127.0.0.1", server.port)) as plain:
            plain.sendall(b"GET /healthz HTTP/1.1\r\n\r\n")
            assert b"HTTP" not in plain.recv(100)
        again = server.host.run("yoke-server", "serve", "--data", server.data, code=1)
        assert "port_unavailable" in again.stderr
    finally:
        server.close()


def request(server, method, path, body=None, **headers):
    connection = server.connect()
    try:
        connection.request(method, path, body, {k.replace("_", "-"): v for k, v in headers.items()})
        reply = connection.getresponse()
        return reply.status, reply.read().decode()
    finally:
        connection.close()


def test_the_json_api_health_and_metrics(server, computer):
    server.join(computer)
    token = token_of(computer)
    made = [
        server.call(token, "projects.register", {"name": "shop"}, request_id="r1") for _ in "ab"
    ]
    assert made[0] == made[1]
    assert (made[0]["status"], made[0]["result"]["prefix"]) == (200, "SHOP")
    for function, payload, status, code in [
        ("projects.get", {"project": "NONE"}, 404, "project_not_found"),
        ("projects.get", {"projct": "SHOP"}, 422, "payload_invalid"),
        ("no.such", {}, 404, "function_not_registered"),
    ]:
        reply = server.call(token, function, payload)
        assert (reply["status"], reply["error"]["code"]) == (status, code)
    assert request(server, "GET", "/healthz") == (200, "ok\n")
    counted = 'yoke_call_seconds_count{function="projects.register",outcome="ok"} 2'
    assert counted in request(server, "GET", "/metrics")[1]
    for protocol, words in [("0", "Upgrade Yoke on this computer"), ("2", "Upgrade yoke-server")]:
        assert (
            words in request(server, "POST", "/v1/functions/call", "{}", Yoke_Protocol=protocol)[1]
        )


def test_each_limit_has_a_quick_refusal(server, computer):
    server.join(computer)
    token = token_of(computer)
    signed = {"Authorization": f"Bearer {token}"}
    # No body follows: the refusal must not wait for one.
    assert (
        request(server, "POST", "/v1/functions/call", Content_Length="5000000", **signed)[0] == 413
    )
    assert request(server, "POST", "/v1/functions/bulk", Content_Length="5000000")[0] == 401
    status, text = request(server, "POST", "/v1/functions/call", "[" * 100_000, **signed)
    assert status == 422
    assert "nested more than 100" in text

    server.stop()
    server.start("--rate-limit", 1, "--max-connections", 3)
    eventually(lambda: server.call(token, "projects.list")["status"] == 429)
    held = []
    with pytest.raises((ssl.SSLError, ConnectionError)):
        for _ in range(4):
            held.append(server.connect())
            held[-1].connect()
    for connection in held:
        connection.close()


def test_it_stops_gracefully_and_clients_say_what_is_wrong(server, computer):
    server.join(computer)
    computer.new_repository()
    computer.run("yoke", "onboard", "--yes")  # Its relay now holds long polls.
    assert server.stop(how=signal.SIGTERM) == 0
    assert computer.refusal("yoke", "projects", "list")["code"] == "server_unreachable"
    eventually(lambda: computer.result("yoke", "relay", "status")["problems"])
    server.start()
    eventually(lambda: not computer.result("yoke", "relay", "status")["problems"])


def test_the_relay_gets_a_user_unit(computer):
    computer.env["PATH"] += ':/odd "50%" $folder'
    installed = computer.result("yoke", "relay", "install")
    unit = computer.home / ".config/systemd/user/yoke-relay.service"
    assert installed["unit"] == str(unit)
    assert r':/odd \"50%%\" $folder"' in unit.read_text()
    assert (unit.parent / "default.target.wants" / unit.name).resolve() == unit
    assert computer.result("yoke", "relay", "status")["running"]
    computer.run("yoke", "relay", "uninstall")
    assert not list(unit.parent.rglob("*.service"))
