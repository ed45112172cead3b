import threading
from datetime import timedelta

from yoke.e2e.hooks.session import Session
from yoke.e2e.recall.transcript import Transcript, log_in
from yoke.e2e.rig.computer import eventually
from yoke.e2e.rig.marks import on_every_connection, on_shared_connections
from yoke.e2e.rig.steps import Say, Write

pytest_plugins = ["yoke.e2e.rig.fixtures"]


def states(computer, *options):
    return [(s["id"], s["state"]) for s in computer.result("yield", "ps", *options)["sessions"]]


@on_every_connection
def test_lists_each_state_and_what_needs_you(computer):
    computer.new_repository()
    ended = Transcript(computer, age=timedelta(days=2)).turn("old")
    idle = Transcript(computer).turn("first", files=["a.txt"]).turn("second", files=["src/b.txt"])
    idle.subagent(computer).turn("help", files=["c.txt"])
    running = Transcript(computer).prompt("busy")
    waiting = Transcript(computer).prompt("choose")
    waiting.call("AskUserQuestion", {"questions": [{"question": "Which colour?"}]})
    log_in(computer)

    live = [(waiting.id, "waiting"), (running.id, "running"), (idle.id, "idle")]
    assert states(computer) == live
    assert states(computer, "--all") == [*live, (ended.id, "ended")]
    result = computer.result("yield", "ps")
    assert sorted(result["sessions"][2]["recent_files"]) == ["a.txt", "c.txt", "src/b.txt"]
    [entry] = result["needs_you"]
    assert "Which colour?" in entry["text"] and waiting.id in entry["command"]
    assert computer.run("yield", "ps").stdout.startswith("NEEDS YOU\n")


def test_follows_a_real_agent(computer, model):
    computer.install_codex(model)
    computer.new_repository()
    log_in(computer)
    go_on = threading.Event()
    model.script("Add it", Write("a.txt", "one\n"), Say("Added.", hold=go_on))
    agent = threading.Thread(target=computer.ask, args=("codex", "Add it"))
    agent.start()
    try:
        [session] = eventually(
            lambda: [s for s in computer.result("yield", "ps")["sessions"] if s["recent_files"]]
        )
    finally:
        go_on.set()
        agent.join()
    assert (session["state"], session["recent_files"]) == ("running", ["a.txt"])
    eventually(lambda: states(computer) == [])
    assert states(computer, "--all") == [(session["id"], "ended")]


def test_hooks_tell_what_the_file_does_not(computer):
    computer.new_repository()
    computer.run("yoke", "onboard", "--yes")
    session = Transcript(computer).prompt("push it")
    session.call("Bash", {"command": "git push"})
    log_in(computer)
    assert states(computer) == [(session.id, "running")]
    hooked = Session(computer)
    hooked.id = session.id
    for event, state in (("PermissionRequest", "waiting"), ("SessionEnd", "ended")):
        hooked.fire(event, tool_name="Bash")
        eventually(lambda state=state: states(computer, "--all") == [(session.id, state)])

    uncaptured = Session(computer)
    uncaptured.fire("UserPromptSubmit")
    eventually(lambda: states(computer) == [(uncaptured.id, "running")])


@on_shared_connections
def test_spans_computers(new_computer):
    laptop, desktop = new_computer("laptop"), new_computer("desktop")
    Transcript(laptop).turn("zebra")
    log_in(laptop)
    log_in(desktop)
    eventually(lambda: "on laptop" in desktop.run("yield", "ps").stdout)
    assert "on laptop" not in laptop.run("yield", "ps").stdout
