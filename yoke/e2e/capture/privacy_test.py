import json

import pytest

from yoke.e2e.capture.lines import (
    LONG_AGO,
    ONE,
    TWO,
    append,
    claude_file,
    codex,
    codex_file,
    codex_turn,
    found,
    log_in_without_daemon,
    prompts,
    raw,
    turn,
)
from yoke.e2e.rig.computer import eventually
from yoke.e2e.rig.marks import on_every_connection

pytest_plugins = ["yoke.e2e.rig.fixtures"]


def stored_anywhere(computer, word):
    """Only for what is not compressed: titles, the index, the log."""
    files = (path for path in computer.yoke_home.rglob("*") if path.is_file())
    return [path.name for path in files if word in path.read_bytes()]


@pytest.mark.parametrize("at", [None, LONG_AGO])
@pytest.mark.parametrize("daemon", ["start", "stop"])
def test_what_is_written_while_paused_is_never_captured(computer, at, daemon):
    path = claude_file(computer)
    computer.run("yield", "login")
    computer.run("yield", "daemon", daemon)
    before = append(path, turn("before", at, sessionId=ONE))
    computer.run("yield", "pause")
    echo = json.dumps({"type": "last-prompt", "lastPrompt": "secret", "sessionId": ONE}) + "\n"
    append(path, turn("secret", at, sessionId=ONE) + echo.encode())
    append(claude_file(computer, "33333333"), turn("secret", at))
    assert computer.result("yield", "sync")["paused"]
    assert raw(computer) == before
    computer.run("yield", "resume")
    after = append(path, turn("after", at, sessionId=ONE))
    computer.run("yield", "sync")
    assert raw(computer) == before + after

    append(claude_file(computer, TWO), path.read_bytes().replace(ONE.encode(), TWO.encode()))
    path.write_bytes(path.read_bytes().replace(b'": ', b'":'))
    computer.run("yield", "sync")
    for session in (ONE, TWO):
        assert b"secret" not in raw(computer, session)
        assert [text for _, text in prompts(computer, session)] == ["before", "after"]
    assert raw(computer, "33333333") is None


def test_a_pause_before_login_runs_out_by_itself_and_binds_a_subagents_copy(computer):
    before = append(codex_file(computer), codex("session_meta", id=ONE) + codex_turn("before"))
    computer.run("yield", "pause", "--for", "1h")
    append(codex_file(computer), codex_turn("secret"))
    computer.run("yield", "pause", "--for", "1s")
    eventually(lambda: not computer.result("yield", "status", code=1)["privacy"]["paused"])
    after = append(codex_file(computer), codex_turn("after"))
    meta = codex("session_meta", id=TWO, parent_thread_id=ONE)
    append(codex_file(computer, TWO), meta + codex_turn("secret"))
    log_in_without_daemon(computer)
    assert raw(computer) == before + after
    assert b"secret" not in raw(computer, TWO)


def test_an_excluded_folder_sends_nothing(computer):
    acme = computer.home / "clients/acme"
    (acme / "deep").mkdir(parents=True)
    (computer.home / "link").symlink_to(acme)
    computer.run("yield", "exclude", "clients/acme/")
    cases = {
        "below": turn("a", cwd=f"{acme}/deep"),
        "linked": turn("a", cwd=f"{computer.home}/link"),
        "moved": turn("a") + turn("b", cwd=str(acme)) + turn("c"),
        "moved/subagents/agent-a": turn("a"),
        "starting": b'{"type":"queue-operation","content":"a"}\n',
        "neighbour": turn("a", cwd=f"{acme}-2"),
    }
    for name, data in cases.items():
        append(claude_file(computer, name), data)
    computer.run("yield", "login")
    assert computer.result("yield", "status")["captured"]["sessions"] == 1
    append(claude_file(computer, "neighbour"), turn("b", cwd=str(acme)))
    computer.run("yield", "sync")
    assert raw(computer, "neighbour") == cases["neighbour"]
    assert computer.refusal("yield", "include", acme / "deep")["code"] == "folder_still_excluded"
    computer.run("yield", "include", "link")
    eventually(lambda: raw(computer, "moved") == cases["moved"])


def test_unreadable_settings_stop_capture(computer):
    log_in_without_daemon(computer)
    (computer.yoke_home / "capture/privacy.json").write_text('{"excluded": [')
    append(claude_file(computer), turn("a"))
    assert computer.refusal("yield", "sync")["code"] == "privacy_invalid"
    assert raw(computer) is None


def test_new_only_leaves_history_out_until_asked(computer):
    old = append(claude_file(computer), turn("old"))
    append(claude_file(computer, TWO), turn("old"))
    log_in_without_daemon(computer, "--new-only")
    new = append(claude_file(computer), turn("new"))
    computer.run("yield", "sync")
    assert (raw(computer), raw(computer, TWO)) == (new, None)
    computer.run("yield", "login")
    assert raw(computer) == old + new
    assert raw(computer, TWO)


def test_history_goes_to_a_server_only_if_agreed(computer, server):
    data = append(claude_file(computer), turn("old"))
    assert computer.result("yield", "login", server.invitation())["new_only"]
    assert raw(computer) is None
    computer.run("yoke", "connection", "use", "local")
    computer.run("yield", "login", "--yes")
    assert computer.result("yield", "status")["connection"] != "local"
    assert raw(computer) == data


@on_every_connection
@pytest.mark.parametrize("what", [[ONE[:8]], ["--folder", "/home/dev"]])
def test_a_forgotten_session_is_erased_and_never_comes_back(computer, what):
    append(claude_file(computer), turn("quokka"))
    append(claude_file(computer, f"{ONE}/subagents/agent-a"), turn("quokka"))
    kept = append(claude_file(computer, TWO), turn("other", cwd="/srv"))
    computer.run("yield", "login", "--yes")
    assert computer.refusal("yield", "forget", *what)["code"] == "confirmation_required"
    assert len(computer.result("yield", "forget", *what, "--yes")["sessions"]) == 2
    assert stored_anywhere(computer, b"quokka") == []
    append(claude_file(computer), turn("quokka again"))
    computer.run("yield", "sync", "--rebuild")
    assert (raw(computer), raw(computer, "agent-a"), raw(computer, TWO)) == (None, None, kept)
    assert found(computer, "quokka") == []
    assert computer.result("yield", "usage")["totals"]["responses"] == 1


@on_every_connection
def test_a_forgotten_period_leaves_the_other_turns_their_numbers(computer):
    turns = [
        turn(word, f"2026-01-0{day}T10:00:00.000Z")
        for day, word in enumerate(["first", "quokka", "third"], 1)
    ]
    append(claude_file(computer), b"".join(turns))
    append(claude_file(computer, TWO), turns[1])
    computer.run("yield", "login", "--yes")
    period = ["--since", "2026-01-02T00:00:00Z", "--until", "2026-01-03T00:00:00Z"]
    assert computer.result("yield", "forget", *period, "--yes")["turns"] == 2
    assert stored_anywhere(computer, b"quokka") == []
    last = append(claude_file(computer), turn("fourth"))
    computer.run("yield", "sync")
    assert prompts(computer) == [(1, "first"), (3, "third"), (4, "fourth")]
    claude_file(computer).write_bytes(b"\n" + claude_file(computer).read_bytes())
    computer.run("yield", "sync")
    assert raw(computer).lstrip() == turns[0] + turns[2] + last
    assert (raw(computer, TWO), found(computer, "quokka")) == (None, [])
