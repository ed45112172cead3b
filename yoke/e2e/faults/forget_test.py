"""After `yield forget`, no file of Yoke's holds the session's words, folder or model."""

import sqlite3
from contextlib import closing

import pytest

from yoke.e2e.capture.lines import append, claude_file, turn
from yoke.e2e.hooks.session import Session
from yoke.e2e.launch.workers import create, onboard
from yoke.e2e.rig.computer import eventually
from yoke.e2e.rig.marks import on_every_connection
from yoke.e2e.rig.steps import Say

pytest_plugins = ["yoke.e2e.rig.fixtures"]


@pytest.fixture
def laptop(computer):
    computer.new_repository()
    computer.run("yoke", "onboard", "--yes", "--prefix", "SHOP")
    computer.run("yield", "login", "--yes")
    return computer


def holders(computer, word):
    """Among the computer's files, and those of its server."""
    found = []
    for folder in [computer.yoke_home, computer.home.parent / "server/data"]:
        for path in folder.rglob("*"):
            try:
                if word in path.name or (path.is_file() and word.encode() in path.read_bytes()):
                    found.append(path.name)
            except FileNotFoundError:
                continue
    return found


def tables_naming(computer, word):
    tables = set()
    for path in computer.yoke_home.rglob("*.db"):
        with closing(sqlite3.connect(path)) as db:
            for (table,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'"):
                if word in repr(db.execute(f"SELECT * FROM {table}").fetchall()):
                    tables.add(table)
    return tables


def sessions(computer):
    return {s["id"]: s for s in computer.result("yoke", "sessions", "list", "--all")["sessions"]}


def at_work(computer):
    session = Session(computer, computer.cwd / "quokka-folder")
    session.folder.mkdir()
    session.fire("SessionStart", model="quokka-model")
    session.fire("PermissionRequest", tool_name="quokka-tool")
    eventually(lambda: sessions(computer).get(session.id, {}).get("state") == "waiting")
    return session


@on_every_connection
@pytest.mark.parametrize(
    ("how", "captured"), [("id", True), ("id", False), ("folder", False), ("time", True)]
)
def test_the_trail_in_coordination_goes_too(laptop, how, captured):
    other = Session(laptop)
    other.fire("SessionStart")
    other.yoke("items", "create", "Add refunds")
    session = at_work(laptop)
    if captured:
        append(claude_file(laptop, session.id), turn("quokka", cwd=str(session.folder)))
        laptop.run("yield", "sync")
    session.yoke("claims", "work", "acquire", "--item", "SHOP-1", "--reason", "quokka-reason")
    session.yoke("items", "update", "SHOP-1", "--note", "For the team")
    session.yoke("claims", "work", "release", "--item", "SHOP-1")
    laptop.run("yoke", "claims", "steering", "acquire")
    session.yoke("say", "--steering", "quokka to a person")
    session.yoke("say", "--session", other.id, "quokka to a session")
    laptop.run("yoke", "say", "--session", session.id, "quokka from a person")
    session.yoke("sessions", "touch", "--mode", "parked", "--reason", "quokka-wait")
    eventually(lambda: "unread" in holders(laptop, "quokka"))

    what = {"id": [session.id[:8]], "folder": ["--folder", session.folder]}
    result = laptop.result("yield", "forget", *what.get(how, ["--since", "1h"]), "--yes")
    assert session.id in result["sessions"]
    assert session.id not in sessions(laptop)
    assert (other.id in sessions(laptop)) == (how != "time")
    assert laptop.result("yoke", "messages", "list", "--all")["messages"] == []
    assert laptop.result("yield", "inbox", "--all")["entries"] == []
    assert "For the team" in laptop.run("yoke", "items", "get", "SHOP-1").stdout
    for word in ["quokka-m", "quokka-t", "quokka-r", "quokka-w", "quokka "]:
        eventually(lambda word=word: not holders(laptop, word), 20)
    # Only the rules that keep it from coming back name it.
    rules = {"capture_forgotten", "snapshot_erasures"}
    assert tables_naming(laptop, session.id[:13]) | tables_naming(laptop, "quokka") <= rules
    assert all(".db" in name for name in holders(laptop, session.id))
    if how == "time":
        return
    session.fire("PermissionRequest", tool_name="quokka-tool")
    other.fire("PermissionRequest")
    eventually(lambda: sessions(laptop)[other.id]["state"] == "waiting")
    assert session.id not in sessions(laptop)


def test_a_holder_keeps_its_claim_and_reports_only_its_state(laptop):
    session = at_work(laptop)
    session.yoke("items", "create", "Add refunds")
    session.yoke("claims", "work", "acquire", "--item", "SHOP-1")
    laptop.run("yield", "forget", session.id, "--yes")
    session.fire("PreToolUse", tool_name="quokka-tool", model="quokka-model")
    eventually(lambda: sessions(laptop)[session.id]["state"] == "running")
    assert sessions(laptop)[session.id]["claims"] == ["SHOP-1"]
    assert tables_naming(laptop, "quokka") == set()


def test_a_workers_task_answer_and_log_go_too(computer, model):
    onboard(computer, model, "claude")
    computer.run("yield", "login", "--yes")
    launch = create(computer, model.script("Feed the quokka", Say("The quokka ate.")), "--wait")
    eventually(lambda: not list((computer.yoke_home / "launcher/active").iterdir()))
    computer.run("yield", "sync")
    computer.run("yield", "forget", launch["session_id"], "--yes")
    assert computer.result("yoke", "launch", "list")["launches"] == []
    assert holders(computer, "quokka") == []
