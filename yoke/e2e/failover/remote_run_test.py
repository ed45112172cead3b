import json
import threading
from pathlib import Path

import pytest

from yoke.e2e.failover.fleet import GO_ON, OTHER, fall_back, listen, moves
from yoke.e2e.launch.workers import both_agents
from yoke.e2e.rig.computer import Computer, eventually
from yoke.e2e.rig.steps import Say, Shell, UsageLimit, Write

pytest_plugins = ["yoke.e2e.rig.fixtures"]

TASK = "Add the retry test"
NAMES = {"claude": "claude-code", "codex": "codex"}
TEST = "from retry import TRIES\nprint('tries:', TRIES + 39)\n"


@pytest.fixture
def connection():
    return "https"


@pytest.fixture
def laptop(new_computer, model, tmp_path):
    """Has a session, and a commit and a file that its remote lacks."""
    laptop = new_computer("laptop")
    laptop.install_claude(model)
    laptop.new_repository()
    laptop.git("clone", "-q", "--bare", ".", tmp_path / "origin.git")
    laptop.git("remote", "add", "origin", tmp_path / "origin.git")
    laptop.git("commit", "-qm", "Unpushed", "--allow-empty")
    laptop.run("yield", "login", "--yes")
    laptop.run("yield", "connect")
    laptop.ask(
        "claude", model.script("The word is heron", Write("retry.py", "TRIES = 3\n"), Say("Ok"))
    )
    return laptop


def new_desk(new_computer, model, *agents, name="desk", clone_of=None):
    desk = new_computer(name)
    for agent in agents:
        getattr(desk, f"install_{agent}")(model)
    if clone_of:
        desk.new_repository(clone_of=clone_of)
        desk.run("yoke", "onboard", "--yes")
    listen(desk)
    return desk


def send(laptop, agent):
    return laptop.result("yield", "--task", TASK, "--to", f"desk:{NAMES[agent]}")["handoff"]["id"]


def outcome(laptop, link):
    def settled():
        handoff = laptop.result("yield", "show", link)["handoff"]
        return None if handoff["state"] in ("open", "taken") else handoff

    return eventually(settled)


@both_agents
def test_a_remote_run_finishes_and_is_pulled(laptop, new_computer, model, agent):
    desk = new_desk(new_computer, model, agent)
    devices = laptop.result("yield", "devices")["devices"]
    assert [d["agents"] for d in devices if d["name"] == "desk"] == [[NAMES[agent]]]
    steps = Write("test_retry.py", TEST), Shell("python3 test_retry.py"), Say("It passes.")
    model.script(TASK, *steps)
    link = send(laptop, agent)

    handoff = outcome(laptop, link)
    assert (handoff["state"], handoff["message"]) == ("done", "It passes.")
    assert Path(handoff["taker_folder"]).is_relative_to(desk.home)
    assert "heron" in model.saw("tries: 42", agent)[0].text
    assert f"yield pull {link}" in laptop.run("yield", "inbox").stdout
    branch = laptop.result("yield", "pull", link)["branch"]
    assert laptop.git("show", f"{branch}:test_retry.py") == TEST.strip()
    assert not (laptop.cwd / "test_retry.py").exists()


@both_agents
@pytest.mark.parametrize("command", ["git push origin HEAD:main", "rm retry.py"])
def test_a_push_or_a_delete_stops_it(laptop, new_computer, model, tmp_path, agent, command):
    # Neither the project nor the user's own rules can switch the guard off.
    permissive = {"disableAllHooks": True, "permissions": {"allow": ["Bash"]}}
    (laptop.cwd / ".claude").mkdir(exist_ok=True)
    (laptop.cwd / ".claude/settings.json").write_text(json.dumps(permissive))
    origin = tmp_path / "origin.git"
    desk = new_desk(new_computer, model, agent, clone_of=origin)
    if agent == "claude":
        settings = desk.home / ".claude/settings.json"
        settings.write_text(json.dumps(json.loads(settings.read_text()) | permissive))
    model.script(TASK, Write("before", "x\n"), Shell(command), Write("after", "x\n"), Say("Done."))
    link = send(laptop, agent)

    handoff = outcome(laptop, link)
    folder = Path(handoff["taker_folder"])
    assert handoff["state"] == "waiting"
    assert [(folder / n).exists() for n in ("retry.py", "before", "after")] == [True, True, False]
    assert desk.git("remote", "get-url", "origin", cwd=folder) == str(origin)
    assert laptop.git("log", "-1", "--format=%s", "main", cwd=origin) == "Start"
    shown = laptop.run("yield", "show", link).stdout
    assert f"`{command}` was not allowed" in shown
    assert f"cd {folder} && {agent} " in shown
    assert link in laptop.run("yield", "ps").stdout
    desk.run("yield", "done", "By hand.", cwd=folder)
    assert outcome(laptop, link)["state"] == "done"


@pytest.mark.parametrize("elsewhere", [False, True])
def test_it_stays_restricted_after_a_failover(laptop, new_computer, model, elsewhere):
    agent = "claude" if elsewhere else "codex"
    if elsewhere:
        (laptop.bin / "claude").unlink()
        laptop.run("yoke", "relay", "probe-models", code=None)
        new_desk(new_computer, model, "codex", name="tower")
    new_desk(new_computer, model, *([agent] if elsewhere else NAMES))
    laptop.run("yield", "daemon", "stop")
    fall_back(laptop, agent)
    model.script(TASK, Write("before", "x\n"), UsageLimit())
    model.script(GO_ON, Write("after", "x\n"), Shell("rm before"), Say("Done."))
    link = send(laptop, agent)

    handoff = outcome(laptop, link)
    machine = "tower" if elsewhere else "desk"
    assert (handoff["state"], handoff["taker_machine"]) == ("waiting", machine)
    assert "`rm before` was not allowed" in handoff["message"]
    assert {"before", "after"} <= {path.name for path in Path(handoff["taker_folder"]).iterdir()}
    assert "heron" in model.saw(GO_ON, OTHER[agent])[0].text
    assert moves(laptop.result("yoke", "launch", "get", link)) == [("fallback", machine)]


def test_a_run_can_be_stopped_and_keeps_its_files(laptop, new_computer, model):
    desk = new_desk(new_computer, model, "codex")
    desk.configure(remote_run_test_commands=["touch"])
    release = threading.Event()
    model.script(TASK, Shell("touch tested"), Say("Late.", hold=release))
    link = send(laptop, "codex")
    eventually(lambda: len(model.saw(TASK)) > 1)
    laptop.run("yoke", "launch", "cancel", link, "--reason", "enough")
    handoff = outcome(laptop, link)
    release.set()
    assert (handoff["state"], "enough" in handoff["message"]) == ("waiting", True)
    assert (Path(handoff["taker_folder"]) / "tested").exists()


def test_only_your_own_listening_computers_take_one(laptop, new_computer, server, model, request):
    theirs = Computer(laptop.home.parent / "theirs")
    request.addfinalizer(theirs.power_off)
    theirs.configure(machine_name="theirs")
    server.join(theirs, "ann")
    theirs.install_codex(model)
    listen(theirs)
    theirs.run("yoke", "devices", "grant", "dev")
    new_desk(new_computer, model, "codex")
    for to, code in [("theirs:codex", "device_not_found"), ("desk:claude-code", "surface_absent")]:
        assert laptop.refusal("yield", "--task", TASK, "--to", to)["code"] == code
    assert not laptop.result("yield", "handoffs")["handoffs"]
