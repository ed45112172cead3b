"""What hooks say and record, with the relay and without it."""

import fcntl
import json
import os
import signal
import subprocess

import pytest

from yoke.e2e.hooks.session import Session
from yoke.e2e.rig.computer import PROGRAMS, eventually
from yoke.e2e.rig.marks import on_every_connection

pytest_plugins = ["yoke.e2e.rig.fixtures"]


@pytest.fixture
def laptop(computer):
    computer.new_repository()
    computer.run("yoke", "onboard", "--yes", "--prefix", "SHOP")
    return computer


locally_and_over_https = pytest.mark.parametrize("connection", ["local", "https"])


@pytest.fixture(params=["relay", "no relay"])
def either(request, laptop):
    """Without the relay, its lock is held so that no hook can start one."""
    with (laptop.yoke_home / "relay.lock").open() as lock:
        if request.param == "no relay":
            laptop.run("yoke", "relay", "stop")
            fcntl.flock(lock, fcntl.LOCK_EX)
        yield laptop


def record(session):
    """Waits for the session's first report."""
    argv = ["yoke", "sessions", "get", session.id, "--json"]
    return eventually(
        lambda: json.loads(session.computer.run(*argv, code=None).stdout).get("result")
    )


def events(session):
    rows = session.computer.result("yoke", "events", "query", "--session", session.id)["rows"]
    return [row["name"] for row in reversed(rows)]


def test_the_hook_program_needs_only_libc():
    listing = subprocess.run(["ldd", PROGRAMS / "yoke-hook"], capture_output=True, text=True).stdout
    assert [line.split()[0] for line in listing.splitlines() if "=>" in line] == ["libc.so.6"]


@locally_and_over_https
def test_a_session_is_followed_without_its_words(either, connection, request):
    if connection == "https" and "no relay" in request.node.name:
        pytest.skip("only the relay talks to a server")
    session = Session(either)
    assert session.id in session.fire("SessionStart")
    assert session.fire("UserPromptSubmit", prompt="private-words") == ""
    served = {"model": "claude-opus-4-8", "effort": {"level": "max"}}
    tool = {"tool_name": "Bash", "tool_input": {"command": "private-words"}}
    session.fire("PreToolUse", **tool, **served, context_window={"context_window_size": 1000000})
    session.fire("PermissionRequest", **tool)
    eventually(lambda: record(session)["state"] == "waiting")
    facts = {"model": "claude-opus-4-8", "reasoning_effort": "max", "context_window": 1000000}
    assert record(session)["served"] == facts
    assert not record(session).get("pid"), "its parent is not an agent"
    session.fire("PostToolUse", **tool)
    session.fire("Stop", last_assistant_message="private-words")
    session.fire("SessionEnd")
    eventually(lambda: record(session)["state"] == "ended")
    assert session.fire("SessionStart", source="resume") == ""
    eventually(lambda: record(session)["episode"] == 2)
    kept = [path for path in either.yoke_home.rglob("*") if path.is_file()]
    assert not [path for path in kept if b"private-words" in path.read_bytes()]


def test_a_message_arrives_at_the_very_next_hook_and_only_there(either):
    session = Session(either)
    session.fire("SessionStart")
    eventually(lambda: either.result("yoke", "sessions", "list")["sessions"])
    sent = either.result("yoke", "say", "--session", session.id, "Use the new API.")
    assert session.fire("PreToolUse", agent_id="sub") == ""
    assert "> Use the new API." in session.fire("PostToolUse")
    assert session.fire("PostToolUse") == ""
    eventually(lambda: either.result("yoke", "messages", "get", sent["id"])["state"] == "injected")


@on_every_connection
def test_stops_are_held_for_unfinished_work(laptop):
    laptop.run("yoke", "items", "create", "Add refunds")
    session = Session(laptop)
    session.fire("SessionStart")
    session.yoke("claims", "work", "acquire", "--item", "SHOP-1")
    session.yoke("sessions", "touch", "--mode", "parked", "--reason", "claim")
    session.fire("PostToolUse")
    assert session.fire("Stop") == ""

    # A server's news may take a moment; this message shows that all before it has come.
    laptop.run("yoke", "say", "--item", "SHOP-1", "Carry on.")
    eventually(lambda: "Carry on." in session.fire("PostToolUse"))
    session.fire("UserPromptSubmit")
    assert "SHOP-1 (Add refunds)" in eventually(lambda: session.fire("Stop"))
    holds = 1
    for _ in range(5):
        session.fire("PreToolUse")
        holds += bool(session.fire("Stop"))
    assert holds == 3
    session.fire("SessionEnd")
    assert record(session)["claims"] == ["SHOP-1"]


@locally_and_over_https
def test_each_event_counts_once_whichever_files_bring_it(laptop):
    (laptop.home / ".cursor").mkdir()
    laptop.run("yoke", "hook", "install")
    session = Session(laptop)
    payload = {"conversation_id": session.id, "session_id": session.id}
    payload |= {"cursor_version": "2026.10.01", "workspace_roots": [str(laptop.cwd)]}
    replies = []
    for event in ["sessionStart", "preToolUse", "preToolUse", "sessionEnd"]:
        claude = json.loads((laptop.cwd / ".claude/settings.json").read_text())["hooks"]
        entries = claude[event[0].upper() + event[1:]][0]["hooks"]
        for folder in [laptop.cwd, laptop.home]:
            entries += json.loads((folder / ".cursor/hooks.json").read_text())["hooks"][event]
        for entry in entries:
            text = json.dumps(payload | {"hook_event_name": event})
            # As in a desktop app, whose PATH does not have Yoke.
            done = laptop.run("sh", "-c", entry["command"], stdin=text, env={"PATH": "/usr/bin"})
            replies += done.stdout.splitlines()
    assert [list(json.loads(reply)) for reply in replies] == [["additional_context"]]
    eventually(lambda: record(session)["state"] == "ended")
    assert record(session)["surface"] == "cursor-cli"
    assert events(session).count("HarnessToolCallStarted") == 2


@pytest.mark.parametrize("keep_out", [["pause"], ["exclude", "."]])
@locally_and_over_https
def test_a_private_session_sends_nothing_until_it_claims(laptop, keep_out):
    laptop.run("yoke", "items", "create", "Add refunds")
    laptop.run("yield", *keep_out)
    session = Session(laptop)
    for event in ["SessionStart", "PreToolUse", "Stop"]:
        session.fire(event, model="some-model", tool_name="SomeTool")
    assert laptop.result("yoke", "sessions", "list", "--all")["sessions"] == []

    session.yoke("claims", "work", "acquire", "--item", "SHOP-1")
    session.fire("PermissionRequest", model="some-model", tool_name="SomeTool")
    eventually(lambda: record(session)["state"] == "waiting")
    stored = json.dumps([record(session), laptop.result("yoke", "events", "query")])
    assert not [word for word in ["some-model", "SomeTool", str(laptop.cwd)] if word in stored]


@locally_and_over_https
def test_outside_a_project_only_a_login_makes_sessions_known(laptop):
    (laptop.home / ".claude").mkdir()
    assert Session(laptop, laptop.home).fire("SessionStart") == ""
    assert laptop.result("yoke", "sessions", "list", "--all")["sessions"] == []
    laptop.run("yield", "login", "--yes")
    assert "yoke-hook" in (laptop.home / ".claude/settings.json").read_text()
    session = Session(laptop, laptop.home)
    assert session.fire("PermissionRequest", tool_name="Bash") == ""
    eventually(lambda: record(session)["state"] == "waiting")
    assert not record(session).get("project_id")


@locally_and_over_https
def test_bad_input_never_breaks_the_agent_and_status_names_it(either):
    for payload in ["", "[1]", '{"session_id": "../../escape"}', '{"session_id": "s", "cwd": ']:
        done = either.run("yoke-hook", "PreToolUse", stdin=payload)
        assert done.stdout + done.stderr == ""
    [issue] = [
        i for i in either.result("yoke", "status", code=None)["issues"] if "hook" in i["code"]
    ]
    assert "hook_payload_invalid" in issue["message"]
    session = Session(either)
    assert session.id in session.fire("PostToolUse", tool_response="x\ud83c" * 2_000_000)


def test_a_computer_that_was_never_onboarded_is_left_untouched(computer):
    assert Session(computer).fire("SessionStart") == ""
    assert not computer.yoke_home.exists()


def test_a_hook_starts_the_relay_and_outlasts_a_frozen_one(laptop):
    laptop.run("yoke", "relay", "stop")
    session = Session(laptop)
    session.fire("SessionStart")
    pid = eventually(lambda: laptop.result("yoke", "relay", "status").get("pid"))
    laptop.run("yoke", "say", "--session", session.id, "Still there?")
    os.kill(pid, signal.SIGSTOP)
    assert "Still there?" in session.fire("PreToolUse")
    os.kill(pid, signal.SIGCONT)
    session.fire("SessionEnd")
    eventually(lambda: record(session)["state"] == "ended")
    assert events(session).count("HarnessToolCallStarted") == 1


@pytest.mark.parametrize("connection", ["local-postgres"])
def test_reports_wait_for_a_database_that_is_down(laptop, postgres):
    session = Session(laptop)
    postgres.crash()
    try:
        assert session.id in session.fire("SessionStart")
        for event in ["PreToolUse", "PreToolUse", "Stop", "SessionEnd"]:
            assert session.fire(event) == ""
        laptop.power_off()
    finally:
        postgres.start()
    laptop.run("yoke", "relay", "start")
    eventually(lambda: laptop.result("yoke", "sessions", "list", "--all")["sessions"])
    eventually(lambda: record(session)["state"] == "ended")
    assert events(session).count("HarnessToolCallStarted") == 2


@pytest.mark.parametrize("connection", ["https"])
def test_hooks_answer_from_local_state_while_the_server_hangs(laptop, server):
    laptop.run("yoke", "items", "create", "Add refunds")
    holder, newcomer = Session(laptop), Session(laptop)
    holder.fire("SessionStart")
    holder.yoke("claims", "work", "acquire", "--item", "SHOP-1")
    sent = laptop.result("yoke", "say", "--item", "SHOP-1", "Mind the cents.")
    briefs = laptop.yoke_home / "hooks/connections/shared/briefs"
    eventually(lambda: laptop.run("grep", "-rl", "Mind the cents", briefs, code=None).stdout)

    server.replicas[server.port].send_signal(signal.SIGSTOP)
    assert newcomer.id in newcomer.fire("SessionStart")
    assert "Mind the cents." in holder.fire("UserPromptSubmit")
    assert "SHOP-1 (Add refunds)" in holder.fire("Stop")
    for event in ["UserPromptSubmit", "PreToolUse", "Stop", "SessionEnd"]:
        assert newcomer.fire(event) == ""
    server.replicas[server.port].send_signal(signal.SIGCONT)

    eventually(lambda: record(newcomer)["state"] == "ended")
    assert events(newcomer).count("HarnessToolCallStarted") == 1
    assert laptop.result("yoke", "messages", "get", sent["id"])["state"] == "injected"
