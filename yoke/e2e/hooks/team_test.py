"""The real Claude Code and Codex work through a project's items. Only the model is scripted."""

import json
import re
import threading
from pathlib import Path

import pytest

from yoke.e2e.rig.computer import eventually
from yoke.e2e.rig.steps import Say, Shell, Write

pytest_plugins = ["yoke.e2e.rig.fixtures"]

ORIENTATION = "[Yoke] You are session"


def acknowledge(request):
    return Shell(re.findall(r"`(yoke messages acknowledge [\w-]{8,})`", request.text)[-1])


def names(computer, *filters):
    rows = computer.result("yoke", "events", "query", "--limit", 1000, *filters)["rows"]
    return [row["name"] for row in reversed(rows)]


@pytest.mark.parametrize(
    ("committed", "connection"), [(True, "local"), (False, "local"), (True, "https")]
)
def test_two_workers_claim_get_mail_finish_and_are_woken(computer, model, committed):
    computer.install_claude(model)
    computer.install_codex(model)
    computer.new_repository()
    computer.run("yoke", "onboard", "--yes", "--prefix", "SHOP")
    if committed:
        computer.run("yoke", "hook", "install")
        computer.git("add", "-A")
        computer.git("commit", "-qm", "Onboard")
    computer.run("yoke", "items", "create", "Add refunds")
    computer.run("yoke", "items", "create", "Add receipts")
    computer.run("yoke", "items", "create", "Mail the refunds", "--depends-on", "SHOP-1")
    assert computer.refusal("yoke", "launch", "create", "--item", "SHOP-3")

    mail_sent = threading.Event()
    workers = {"claude": "SHOP-1", "codex": "SHOP-2"}
    launches = {}
    for agent, item in workers.items():
        task = model.script(
            f"Task for {agent}",
            Shell(f"yoke claims work acquire --item {item}"),
            Write(f"{agent}.txt", "done\n", hold=mail_sent),
            acknowledge,
            Shell(f"git add {agent}.txt && git commit -qm {item}"),
            Shell(f"yoke items update {item} --status done"),
            Say("Finished."),
        )
        create = ["yoke", "launch", "create", task, "--item", item, "--surface", f"{agent}-cli"]
        launches[agent] = computer.result(*create)["id"]
    for agent, item in workers.items():
        eventually(lambda agent=agent: len(model.saw(f"Task for {agent}", agent)) >= 2)
        assert computer.refusal("yoke", "claims", "work", "acquire", "--item", item)
        computer.run("yoke", "say", "--item", item, f"Mind the cents, {agent}.")
    mail_sent.set()

    for agent, item in workers.items():
        launch = computer.result("yoke", "launch", "get", launches[agent], "--wait")
        session = launch["session_id"]
        requests = model.saw(f"Task for {agent}", agent)
        assert f"{ORIENTATION} {session}" in requests[0].text
        assert ("Yoke keeps them apart" in requests[0].text) == committed
        assert "Mind the cents" not in requests[1].text
        assert f"> Mind the cents, {agent}." in requests[2].text
        assert requests[-1].text.count(ORIENTATION) == requests[-1].text.count("Mind the") == 1
        assert computer.git("show", f"{launch['branch']}:{agent}.txt") == "done"
        assert computer.result("yoke", "items", "get", item)["status"] == "done"
        seen = names(computer, "--session", session)
        assert seen.count("HarnessToolCallStarted") == seen.count("HarnessToolCallCompleted") == 5
        assert seen.count("WorkClaimed") == seen.count("WorkReleased") == 1
        record = computer.result("yoke", "sessions", "get", session)
        assert (record["launch_id"], record["state"]) == (launch["id"], "ended")
        assert record["served"]["model"] == requests[-1].model

        sent = computer.result("yoke", "say", "--session", session, f"One more thing, {agent}.")
        [woken, *_] = eventually(lambda agent=agent: model.saw(f"> One more thing, {agent}."))
        assert (woken.vendor, woken.model) == (agent, requests[-1].model)
        assert "Finished." in woken.text
        assert woken.text.count(ORIENTATION) == 1
        receipt = ["yoke", "messages", "get", sent["id"]]
        eventually(lambda argv=receipt: computer.result(*argv)["wake_outcome"] == "wake_delivered")

    branch = computer.result("yoke", "launch", "get", launches["claude"])["branch"]
    assert branch in computer.run("yoke", "frontier", "list").stdout
    computer.git("merge", "-q", branch)
    frontier = computer.result("yoke", "frontier", "list")
    assert [item["ref"] for item in frontier["runnable"]["items"]] == ["SHOP-3"]
    assert frontier["done"] == names(computer).count("WorkReleased") == 2
    assert "SHOP-3" in computer.run("yoke", "board", "rebuild", "--print-only").stdout
    assert "git commit" not in json.dumps(
        computer.result("yoke", "events", "query", "--limit", 1000)
    )


@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_a_stop_is_held_until_the_session_parks(computer, model, agent):
    getattr(computer, f"install_{agent}")(model)
    computer.new_repository()
    computer.run("yoke", "onboard", "--yes", "--prefix", "SHOP")
    computer.run("yoke", "hook", "install")
    computer.run("yoke", "items", "create", "Add refunds")

    def look(request):
        [session] = computer.result("yoke", "sessions", "list")["sessions"]
        look.process = Path(f"/proc/{session['pid']}/comm").read_text().strip()
        return Say("Enough.")

    park = Shell("yoke sessions touch --mode parked --reason claim")
    model.script("Start", Shell("yoke claims work acquire --item SHOP-1"), look)
    model.script("You still hold unfinished work", park, Say("Parked."))
    options = ["--dangerously-bypass-hook-trust"] if agent == "codex" else []
    assert "Parked." in computer.ask(agent, "Start", *options)
    assert model.saw("unfinished work: SHOP-1 (Add refunds)")
    assert names(computer).count("HarnessStopHeld") == 1
    assert look.process == agent
    [claim] = computer.result("yoke", "claims", "work", "list")["claims"]
    assert claim["target"] == "SHOP-1"


def test_the_skill_reaches_both_agents(computer, model):
    computer.install_claude(model)
    computer.install_codex(model)
    computer.new_repository()
    computer.run("yoke", "project", "install")
    computer.ask("claude", "/yoke steer")
    computer.ask("codex", "$yoke steer")
    assert {request.vendor for request in model.saw("`steer/SKILL.md`")} == {"claude", "codex"}


def test_a_new_inbox_entry_reaches_the_conversation_once(computer, model):
    computer.install_claude(model)
    path = computer.new_repository() / "shared.py"
    computer.run("yield", "login", "--yes")
    computer.ask("claude", model.script("First", Write(str(path), "one\n"), Say("Done.")))
    path.unlink()

    def wait_for_the_warning(request):
        eventually(lambda: "shared.py" in computer.run("yield", "inbox").stdout)
        return Shell("true")

    def until_told(request):
        return Say("Told.") if "Yoke inbox" in request.text else Shell("true")

    steps = [Write(str(path), "two\n"), wait_for_the_warning, Shell("true"), until_told]
    assert "Told." in computer.ask("claude", model.script("Second", *steps))
    assert model.requests[-1].text.count("Yoke inbox") == 1
