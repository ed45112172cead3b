"""A disk that fills up, and a store that cannot be written."""

import contextlib
import json
import os
import subprocess
from pathlib import Path

import pytest

from yoke.e2e.capture.lines import append, claude_file, raw, turn
from yoke.e2e.hooks.session import Session
from yoke.e2e.rig.computer import Computer, eventually
from yoke.e2e.snapshots.session import Session as Turns

pytest_plugins = ["yoke.e2e.rig.fixtures"]


class SmallDisk(Computer):
    """Its ~/.yoke is a file system of 16 MB, which only its own processes see."""

    def __init__(self, home):
        super().__init__(home)
        self.yoke_home.mkdir()
        mount = 'mount -t tmpfs -o size=16m,mode=700 none "$0" && echo mounted && exec cat'
        argv = ["unshare", "--map-current-user", "--mount", "--keep-caps", "sh", "-c", mount]
        self.holder = subprocess.Popen(
            [*argv, self.yoke_home], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self.mounted = bool(self.holder.stdout.readline())
        self.filler = Path(f"/proc/{self.holder.pid}/root{self.yoke_home}/filler")

    def start(self, *argv, cwd=None, env=None):
        enter = ["nsenter", "-t", self.holder.pid, "-U", "-m", "--preserve-credentials"]
        return super().start(*enter, "env", "-C", cwd or self.cwd, *argv, env=env)

    def fill(self, spare=0):
        with self.filler.open("ab", buffering=0) as file, contextlib.suppress(OSError):
            while True:
                file.write(bytes(1 << 20))
        os.truncate(self.filler, self.filler.stat().st_size - spare)


@pytest.fixture
def small(tmp_path):
    computer = SmallDisk(tmp_path / "laptop")
    with computer.holder:
        if not computer.mounted:
            pytest.skip("this system allows no user namespace")
        computer.new_repository()
        computer.run("yoke", "onboard", "--yes", "--prefix", "SHOP")
        computer.run("yield", "login", "--yes")
        yield computer
        computer.power_off()


def titles(computer):
    return sorted(item["title"] for item in computer.result("yoke", "items", "list")["items"])


@pytest.mark.parametrize("spare", [0, 150_000])
@pytest.mark.parametrize("daemon", ["start", "stop"])
def test_a_full_disk_is_named_and_loses_nothing(small, daemon, spare):
    data = append(claude_file(small), turn("before"))
    small.run("yield", "sync")
    small.run("yield", "daemon", daemon)
    small.fill(spare)

    acknowledged = []
    for number in range(40):
        argv = ["yoke", "items", "create", f"Item {number}", "--body", "x" * 20_000, "--json"]
        answer = json.loads(small.run(*argv, code=None).stdout)
        if not answer["success"]:
            break
        acknowledged.append(f"Item {number}")
    assert answer["error"]["code"] == "disk_full", answer
    data += append(claude_file(small), turn(os.urandom(400_000).hex()))
    assert small.refusal("yield", "sync")["code"] == "disk_full"
    Session(small).fire("PreToolUse")

    small.filler.unlink()
    assert titles(small) == sorted(acknowledged)
    if daemon == "stop":
        small.run("yield", "sync")
    eventually(lambda: raw(small) == data)
    assert small.result("yield", "usage")["totals"]["responses"] == 2


def test_a_pause_that_cannot_be_recorded_is_refused(small):
    small.fill()
    assert small.refusal("yield", "pause")["code"] == "disk_full"
    small.filler.unlink()
    assert not small.result("yield", "status", code=None)["privacy"]["paused"]


def test_a_turn_that_ends_on_a_full_disk_keeps_its_snapshot(small):
    turns = Turns(small, small.cwd)
    turns.work("first", {"a.txt": "one\n"})
    turns.diff()
    small.fill()
    turns.work("second", {"b.txt": os.urandom(200_000).hex()})
    eventually(lambda: "disk_full" in small.run("yield", "status", "--json", code=None).stdout, 20)
    small.filler.unlink()
    assert [file["path"] for file in turns.diff()["files"]] == ["b.txt"]


def test_a_message_is_given_once_though_the_disk_is_full(small):
    session = Session(small)
    session.fire("SessionStart")
    sent = small.result("yoke", "say", "--session", session.id, "Mind the cents.")
    small.fill()
    heard = [session.fire("PostToolUse") for _ in range(3)]
    small.filler.unlink()
    heard += [session.fire("PostToolUse") for _ in range(2)]
    assert "".join(heard).count("Mind the cents.") == 1
    eventually(lambda: small.result("yoke", "messages", "get", sent["id"])["state"] == "injected")


@pytest.mark.skipif(os.getuid() == 0, reason="root may write to anything")
def test_a_read_only_store_is_named_and_loses_nothing(computer):
    computer.new_repository()
    computer.run("yoke", "onboard", "--yes", "--prefix", "SHOP")
    computer.run("yield", "login", "--yes")
    computer.run("yoke", "items", "create", "Before")
    computer.run("yoke", "relay", "stop")
    files = list(computer.yoke_home.rglob("*.db"))
    assert len(files) == 2
    for file in files:
        file.chmod(0o400)

    refusal = computer.refusal("yoke", "items", "create", "Refused")
    assert refusal["code"] == "store_read_only"
    assert "main.db" in refusal["message"]
    data = append(claude_file(computer), turn("meanwhile"))
    assert computer.refusal("yield", "sync")["code"] == "store_read_only"
    session = Session(computer)
    assert session.id in session.fire("SessionStart")
    session.fire("PreToolUse")
    eventually(
        lambda: "store_read_only" in computer.run("yield", "status", "--json", code=None).stdout
    )

    for file in files:
        file.chmod(0o600)
    computer.run("yoke", "items", "create", "After")
    assert titles(computer) == ["After", "Before"]
    eventually(lambda: raw(computer) == data, 30)

    def calls():
        return computer.result("yoke", "events", "query", "--event-name", "HarnessToolCallStarted")

    assert len(eventually(lambda: calls()["rows"], 60)) == 1
