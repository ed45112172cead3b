"""What `yoke watch` adds to the module: the session, its heartbeat and the fleet."""

import json
import shlex
import sys

import pytest

from yoke.e2e.heartbeat.cursor import Cursor
from yoke.e2e.rig.computer import eventually
from yoke.e2e.rig.steps import Say, Shell, Tool
from yoke.e2e.watch.lines import GATE, bodies, read_until

pytest_plugins = ["yoke.e2e.rig.fixtures"]

ID = "11111111-2222-4333-8444-555555555555"
CLAUDE = {"CLAUDE_CODE_SESSION_ID": ID}
PAIR = "yoke watch run --print-streaming-pair"


@pytest.fixture
def laptop(computer):
    computer.new_repository()
    computer.run("yoke", "onboard", "--yes")
    return computer


def commands(pair):
    return [line for line in pair.split("\n") if line and not line.startswith("#")]


def test_only_a_main_session_that_can_be_woken_waits_in_the_background(laptop):
    def pair(env, *options):
        return laptop.run(*PAIR.split(), *options, "--", "touch", "ran", env=env).stdout

    assert "wait_mode=in-turn\n# watch_run timeout_ms=600000\n" in pair({})
    assert "wait_mode=in-turn" in pair(CLAUDE)
    laptop.run("yoke", "sessions", "touch", env=CLAUDE)
    assert pair(CLAUDE).startswith("# watch_run wait_mode=background-wake\n")
    assert "Monitor (timeout_ms=1800000)" in pair(CLAUDE)
    assert "wait_mode=in-turn" in pair(CLAUDE, "--subagent")
    assert "wait_mode=in-turn" in pair({"CODEX_THREAD_ID": ID})
    worker = CLAUDE | {"YOKE_LAUNCH_ID": "1", "BASH_MAX_TIMEOUT_MS": "3600000"}
    assert "wait_mode=in-turn\n# watch_run timeout_ms=3600000\n" in pair(worker)
    assert not (laptop.cwd / "ran").exists()
    assert not list((laptop.home / ".tmp").glob("yoke-watch-*"))


def test_the_real_claude_and_its_subagent_get_different_modes(computer, model):
    computer.install_claude(model)
    computer.new_repository()
    computer.run("yoke", "onboard", "--yes")
    task = model.script("Inner job", Shell(f"{PAIR} -- true >~/inner"), Say("Done."))
    delegate = Tool(
        "Agent", {"description": "job", "subagent_type": "general-purpose", "prompt": task}
    )
    ask = Shell(f"yoke sessions touch && {PAIR} -- true >~/outer")
    computer.ask("claude", model.script("Outer job", ask, delegate, Say("Done.")))
    assert "Monitor (timeout_ms=600000)" in (computer.home / "outer").read_text()
    assert "in-turn" in (computer.home / "inner").read_text()
    assert "subagent" in (computer.home / "inner").read_text()


@pytest.mark.parametrize("shell", ["sh", "bash"])
@pytest.mark.parametrize(
    "args",
    [
        ["it's", 'a "b" $(touch x) `y` !! *', "", "--", "~", "a\\nb", "é#;&"],
        ["two\nlines\n", "\t\x1b[31m", "\udcff", "a\\nb", "'1", "\r"],
    ],
)
def test_the_printed_commands_survive_being_pasted(laptop, shell, args):
    laptop.run("yoke", "sessions", "touch", env=CLAUDE)
    env = CLAUDE | {"TMPDIR": str(laptop.home / "it's $here")}
    echo = [sys.executable, "-IS", "-c", "import json, sys; print(json.dumps(sys.argv[1:]))"]
    pair = laptop.run(*PAIR.split(), "--", *echo, *args, env=env).stdout
    start, tail, raw = (laptop.run(shell, "-c", line).stdout for line in commands(pair))
    assert tail == start
    assert json.loads(raw) == args


def test_a_run_keeps_its_session_fresh_and_parked(laptop):
    parked = laptop.result(
        "yoke", "sessions", "touch", "--mode", "parked", "--reason", "claim", env=CLAUDE
    )
    with laptop.start("yoke", "watch", "run", "--", "sh", "-c", GATE.format("go"), env=CLAUDE):
        try:
            eventually(
                lambda: (
                    laptop.result("yoke", "sessions", "get", ID)["active_at"] != parked["active_at"]
                )
            )
        finally:
            (laptop.cwd / "go").touch()
    assert laptop.result("yoke", "sessions", "get", ID)["mode"] == "parked"


def test_fleet_reports_mail_alarms_and_ended_launches_once(computer):
    Cursor(computer, turn_error="Error: it broke")
    computer.new_repository()
    computer.run("yoke", "onboard", "--yes")
    computer.run(*shlex.split("yoke claims steering acquire --reason test"), env=CLAUDE)
    computer.run("yoke", "launch", "create", "--wait", "Earlier task", code=1)
    computer.run(
        "yoke", "say", "--steering", "I need\na decision", env={"YOKE_SESSION_ID": "worker"}
    )
    with computer.start("yoke", "watch", "fleet", "--", "--every", "200ms", env=CLAUDE) as fleet:
        try:
            out = read_until(fleet.stdout, "I need a decision")
            computer.run("yoke", "launch", "create", "--wait", "Later task", code=1)
            out += read_until(fleet.stdout, "launch failed")
            computer.run("yoke", "items", "create", "Refunds", "--body", "Add them.")
            out += read_until(fleet.stdout, "alarm available_work")
        finally:
            fleet.terminate()
        out += fleet.stdout.read()
    news = "\n".join(bodies(out, "urgent: "))
    assert (news.count("I need a decision"), news.count("Later task")) == (1, 1)
    assert "Earlier task" not in news
