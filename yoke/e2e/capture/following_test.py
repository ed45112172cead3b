import json
from pathlib import Path

import pytest

from yoke.e2e.capture.lines import ONE, append, assistant, claude_file, prompts, raw, read, turn
from yoke.e2e.rig.computer import eventually
from yoke.e2e.rig.marks import on_shared_connections
from yoke.e2e.rig.steps import Say, Shell, UsageLimit, Write

pytest_plugins = ["yoke.e2e.rig.fixtures"]


def state(computer):
    return read(computer)["session"]["state"].upper()


@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_the_real_agents_are_followed_through_a_fork_and_a_limit(computer, model, agent):
    computer.run("yield", "login")
    getattr(computer, f"install_{agent}")(model)
    shop = computer.new_repository()

    def ask(prompt, *options, code=0):
        events = map(json.loads, computer.ask(agent, prompt, *options, code=code).splitlines())
        session = next(filter(None, (e.get("session_id") or e.get("thread_id") for e in events)))
        [path] = (computer.home / f".{agent}").rglob(f"*{session}.jsonl")
        eventually(lambda: raw(computer, session) == path.read_bytes())
        return read(computer, session)["session"]

    first = ask(model.script("Add it", Write("a.txt", "1\n"), Shell("ls"), Say("Added.")))
    assert (first["title"], first["repository_root"]) == ("Add it", str(shop))
    assert (first["turn_count"], first["unknown_lines"], first["state"].upper()) == (1, 0, "ENDED")
    assert prompts(computer, first["id"]) == [(1, "Add it")]
    spent = computer.result("yield", "usage")["totals"]
    assert spent["responses"] == 3

    options = {"claude": ["--fork-session", "--resume"], "codex": ["fork"]}[agent]
    dash = ["-"] if agent == "codex" else []
    fork = ask(model.script("More", UsageLimit()), *options, first["id"], *dash, code=1)
    assert (fork["origin_id"], fork["turn_count"], fork["usage_limited"]) == (first["id"], 1, True)
    assert computer.result("yield", "usage")["totals"] == spent


def test_the_daemon_follows_a_moved_file_until_logout(computer):
    computer.run("yield", "login")
    data = append(claude_file(computer), turn("one"))
    eventually(lambda: raw(computer) == data)
    moved = claude_file(computer, slug="-worktree")
    moved.parent.mkdir()
    data += append(claude_file(computer).rename(moved), turn("two"))
    eventually(lambda: raw(computer) == data)
    assert computer.result("yield", "devices")["devices"][0]["online"]
    computer.run("yield", "logout")
    append(moved, turn("three"))
    assert computer.refusal("yield", "sync")["code"] == "not_logged_in"
    assert not computer.result("yield", "devices")["devices"][0]["online"]
    assert raw(computer) == data


def test_an_appended_line_costs_only_its_own_bytes(computer):
    progress = b'{"type":"progress","data":"%s"}\n' % (b"x" * 1000)
    append(claude_file(computer), turn("one") + progress * 30_000)
    computer.run("yield", "login")
    computer.run("yield", "sync")
    io = Path(f"/proc/{computer.result('yield', 'daemon', 'status')['pid']}/io")
    before = int(io.read_text().split()[1])
    for _ in range(5):
        append(claude_file(computer), progress)
        computer.run("yield", "sync")
    assert int(io.read_text().split()[1]) - before < 3_000_000
    assert raw(computer) == claude_file(computer).read_bytes()


def test_a_question_and_the_agents_process_record_give_the_state(computer):
    question = {"type": "tool_use", "id": "q", "name": "AskUserQuestion"}
    asking = question | {"input": {"questions": [{"question": "Which currency?"}]}}
    append(claude_file(computer), turn("one") + assistant([asking]))
    computer.run("yield", "login")
    assert (state(computer), read(computer)["session"]["waiting_for"]) == (
        "WAITING",
        "Which currency?",
    )
    append(claude_file(computer), turn("euro"))
    eventually(lambda: state(computer) == "IDLE")
    with computer.start("cat") as agent:
        ticks = Path(f"/proc/{agent.pid}/stat").read_text().split()[21]
        record = {"pid": agent.pid, "procStart": ticks, "sessionId": ONE, "status": "waiting"}
        path = computer.home / f".claude/sessions/{agent.pid}.json"
        append(path, json.dumps(record).encode())
        eventually(lambda: state(computer) == "WAITING")
    path.unlink()
    eventually(lambda: state(computer) == "ENDED")


@on_shared_connections
def test_a_copy_that_goes_on_elsewhere_overwrites_nothing(new_computer):
    laptop, desktop, start = new_computer(), new_computer("desktop"), turn("start")
    written = []
    for computer in (laptop, desktop):
        written.append(append(claude_file(computer), start + turn(computer.home.name)))
        machine = computer.result("yield", "login", "--yes")["machine_id"]
    assert [raw(desktop), raw(laptop, f"{ONE}~{machine[:8]}")] == written
    assert laptop.result("yield", "usage")["totals"]["responses"] == 3
    assert [d["sessions"] for d in laptop.result("yield", "devices")["devices"]] == [1, 1]
