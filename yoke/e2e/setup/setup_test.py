import json
import os
import signal

import pytest

from yoke.e2e.rig.computer import eventually
from yoke.e2e.rig.marks import on_every_connection, on_shared_connections

pytest_plugins = ["yoke.e2e.rig.fixtures"]


@on_every_connection
def test_onboarding_registers_the_checkout_and_starts_the_relay(computer):
    shop = computer.new_repository("my shöp\n")
    assert (
        computer.result("yoke", "onboard", "--yes", "--prefix", "abc")["project"]["prefix"] == "ABC"
    )
    (shop / "deep").mkdir()
    status = computer.result("yoke", "status", cwd=shop / "deep", code=None)
    assert status["project"]["prefix"] == "ABC"
    assert status["relay"]["running"]
    assert computer.yoke_home.stat().st_mode & 0o777 == 0o700
    assert computer.result("yoke", "onboard")["plan"] == []


def test_nothing_is_written_without_consent(computer):
    computer.new_repository()
    assert computer.refusal("yoke", "onboard")["code"] == "confirmation_required"
    assert computer.result("yoke", "onboard", "--plan")["plan"]
    assert computer.result("yoke", "status", code=1)["issues"][0]["code"] == "not_onboarded"
    assert not computer.yoke_home.exists()
    assert computer.git("status", "--porcelain") == ""


def test_an_existing_config_is_not_rewritten(computer):
    computer.new_repository()
    computer.yoke_home.mkdir()
    text = b'\xef\xbb\xbf{ "machine_name": " mac-2 ",\r\n"my_note": 1 }'
    (computer.yoke_home / "config.json").write_bytes(text)
    computer.run("yoke", "onboard", "--yes")
    assert (computer.yoke_home / "config.json").read_bytes() == text
    assert computer.result("yoke", "status", code=None)["machine_name"] == "mac-2"


@pytest.mark.parametrize(
    ("config", "code", "words"),
    [
        ({"active_env": "prod"}, "active_env_unknown", "$.active_env"),
        ({"conections": {}}, "config_key_unknown", 'Did you mean "connections"?'),
        (
            {"connections": {"a": {"transport": "ftp"}}},
            "transport_invalid",
            "$.connections.a.transport",
        ),
        ({"schema_version": 2}, "schema_version_unsupported", "Upgrade"),
        ([], "config_invalid", "one object"),
    ],
)
def test_a_fault_in_the_config_is_named(computer, config, code, words):
    computer.yoke_home.mkdir()
    (computer.yoke_home / "config.json").write_text(json.dumps(config))
    error = computer.refusal("yoke", "onboard", "--yes")
    assert error["code"] == code
    assert words in error["message"] + error["recovery_hint"]


@on_shared_connections
def test_clones_on_two_computers_are_one_project(new_computer):
    first, second = new_computer("one"), new_computer("two")
    second.new_repository("elsewhere", clone_of=first.new_repository())
    ids = {c.result("yoke", "onboard", "--yes")["project"]["id"] for c in (first, second)}
    assert len(ids) == 1


def test_one_relay_runs_however_it_is_started_or_ended(computer):
    racers = [computer.start("yoke", "relay", "start", "--json") for _ in range(4)]
    [pid] = {json.loads(racer.communicate()[0])["result"]["pid"] for racer in racers}
    os.kill(pid, signal.SIGKILL)
    eventually(lambda: not computer.result("yoke", "relay", "status")["running"])
    assert computer.result("yield", "daemon", "start")["pid"] != pid
    assert not computer.result("yoke", "relay", "stop")["running"]


def test_bad_usage_exits_2_with_a_suggestion(computer):
    assert "yoke status" in computer.refusal("yoke", "staus", code=2)["recovery_hint"]
    assert (
        "--prefix" in computer.refusal("yoke", "onboard", "--prefx", "A", code=2)["recovery_hint"]
    )
    assert "--prefix" in computer.run("yoke", "onboard", "--help").stdout
    assert "onboard" in computer.run("yoke", "--help").stdout
    assert "start" in computer.run("yoke", "relay", code=2).stdout
