"""Conversations move between the real agents."""

import json
from pathlib import Path

import pytest

from yoke.e2e.handoffs.work import connect, files_in, give, resume
from yoke.e2e.recall.transcript import Transcript
from yoke.e2e.rig.computer import eventually
from yoke.e2e.rig.steps import Say, Shell, Write

pytest_plugins = ["yoke.e2e.rig.fixtures"]

HARNESS = {"claude": "claude-code", "codex": "codex"}
AGENTS = pytest.mark.parametrize("agent", list(HARNESS))


def install(computer, model, *agents):
    for agent in set(agents):
        getattr(computer, f"install_{agent}")(model)


def add_webhook(computer, model, agent):
    steps = Write("refund.py", "paid\n"), Shell("echo checked-$((6*7))"), Say("Refunds are in.")
    output = computer.ask(agent, model.script("Add the refund webhook", *steps))
    first = json.loads(output.splitlines()[0])
    return first.get("session_id") or first["thread_id"]


@pytest.mark.parametrize(
    ("source", "target", "connection"),
    [
        ("claude", "claude", "https"),
        ("claude", "codex", "https"),
        ("codex", "claude", "https"),
        ("codex", "codex", "https"),
        ("claude", "codex", "local-postgres"),
    ],
)
def test_work_goes_on_in_either_agent_on_another_computer(new_computer, model, source, target):
    laptop, desktop = new_computer("laptop"), new_computer("desktop")
    install(laptop, model, source)
    install(desktop, model, target)
    shop = connect(laptop)
    connect(desktop, shop, "elsewhere")
    origin = add_webhook(laptop, model, source)
    link = give(laptop, "--task", "cover retries", "--to", target)

    taken = desktop.result("yield", "take", link, "--into", desktop.home / "new shöp")
    folder = Path(taken["directory"])
    assert files_in(folder) == files_in(shop)
    assert (taken["agent"], taken["converted"]) == (HARNESS[target], source != target)
    assert taken["conversation_id"] != origin

    model.script("Go on", Write("retry.py", "twice\n"), Say("Retries are covered."))
    permit = {"claude": "--dangerously-skip-permissions"}
    resume(
        desktop, taken, "Go on", permit.get(target, "--dangerously-bypass-approvals-and-sandbox")
    )
    sent = model.saw("Go on", target)[0].text
    earlier = [
        "Add the refund webhook",
        "refund.py",
        "checked-42",
        "Refunds are in.",
        "cover retries",
    ]
    assert [text for text in earlier if text not in sent] == []
    assert (folder / "retry.py").exists() and not (shop / "retry.py").exists()

    # The copy links to its origin, and its inherited turns are not its own.
    desktop.run("yield", "sync")
    session = desktop.result("yield", "session", "read", taken["conversation_id"])["session"]
    assert (session["origin_id"], session["turn_count"]) == (origin, 1)
    eventually(
        lambda: "Add the refund" in desktop.run("yield", "why", "refund.py", cwd=folder).stdout
    )
    assert len(desktop.result("yield", "why", "refund.py", cwd=folder)["turns"]) == 1

    desktop.run("yield", "done", "It retries.", cwd=folder)
    branch = laptop.result("yield", "pull", link)["branch"]
    assert laptop.git("diff", "--name-only", f"{branch}^", branch) == "retry.py"


@AGENTS
def test_the_old_bypass_and_folder_are_not_inherited(computer, model, agent):
    install(computer, model, agent)
    shop = connect(computer)
    add_webhook(computer, model, agent)
    taken = computer.result("yield", "take", give(computer))
    outside = computer.home / "outside"
    resume(computer, taken, model.script("Reach out", Shell(f"touch {outside}"), Say("Tried.")))
    assert len(model.saw("Reach out")) >= 2 and not outside.exists()
    sent = model.saw("Reach out")[0].text
    assert f"<cwd>{shop}<" not in sent and f"orking directory: {shop}\n" not in sent
    assert f"<cwd>{taken['directory']}<" in sent or f"directory: {taken['directory']}" in sent


@AGENTS
def test_an_agent_hands_off_its_own_session_in_the_middle_of_a_turn(computer, model, agent):
    install(computer, model, agent)
    connect(computer)
    Transcript(computer).turn("Another session, which is open here too")
    computer.ask(agent, model.script("Pass it on", Shell("yield --task onward"), Say("Passed.")))
    [handoff] = computer.result("yield", "handoffs")["handoffs"]
    assert (handoff["agent"], handoff["title"]) == (HARNESS[agent], "Pass it on")
    resume(
        computer, computer.result("yield", "take", handoff["id"]), model.script("Next", Say("Y"))
    )
    sent = model.saw("Next")[-1].text
    assert "Pass it on" in sent and "Passed." not in sent


def test_a_codex_fork_brings_the_history_that_is_only_in_its_parent(computer, model):
    install(computer, model, "codex")
    connect(computer)
    parent = add_webhook(computer, model, "codex")
    forked = computer.ask(
        "codex", model.script("Branch off", Say("Branched.")), "fork", parent, "-"
    )
    computer.ask("codex", model.script("Only the parent", Say("Hm.")), "resume", parent, "-")
    link = give(computer, "--session", json.loads(forked.splitlines()[0])["thread_id"])
    resume(computer, computer.result("yield", "take", link), "And now?")
    sent = model.saw("And now?")[0].text
    assert "Refunds are in." in sent and "Branched." in sent and "Only the parent" not in sent


def test_a_compacted_claude_session_resumes_from_its_summary(computer, model):
    install(computer, model, "claude")
    connect(computer)
    session = add_webhook(computer, model, "claude")
    model.script("summary of the conversation", Say("<summary>Zebra refunds exist.</summary>"))
    computer.ask("claude", "/compact", "--resume", session)
    computer.ask("claude", model.script("After that", Say("Quite so.")), "--resume", session)
    resume(computer, computer.result("yield", "take", give(computer)), "And now?")
    sent = model.saw("And now?")[0].text
    assert "Zebra refunds exist." in sent and "Quite so." in sent


def test_a_long_conversation_is_fitted_to_the_window(computer, model):
    install(computer, model, "codex")
    connect(computer)
    session = Transcript(computer)
    for number in range(300):
        session.turn(f"prompt {number}.", "word " * 1000)
    taken = computer.result("yield", "take", give(computer), "--agent", "CODEX")
    resume(computer, taken, "And now?")
    sent = model.saw("And now?")[0].text
    assert "prompt 0." in sent and "prompt 299." in sent and "prompt 100." not in sent
    assert 300_000 < len(sent) < 500_000 and "shortened" in taken["notes"][0]


def test_what_was_said_during_a_pause_does_not_travel(computer, model):
    install(computer, model, "claude")
    connect(computer)
    session = add_webhook(computer, model, "claude")
    computer.run("yield", "pause")
    computer.ask("claude", model.script("Off the record", Say("Hush.")), "--resume", session)
    assert computer.refusal("yield")["code"] == "capture_withheld"
    computer.run("yield", "resume")
    computer.ask("claude", model.script("Back again", Say("Welcome.")), "--resume", session)
    resume(computer, computer.result("yield", "take", give(computer)), "And now?")
    sent = model.saw("And now?")[0].text
    assert "Refunds are in." in sent and "Welcome." in sent and "Off the record" not in sent


@pytest.mark.parametrize("connection", ["https"])
def test_continue_moves_the_conversation_and_the_history(new_computer, model):
    laptop, desktop = new_computer("laptop"), new_computer("desktop")
    install(laptop, model, "claude")
    install(desktop, model, "codex")
    shop = connect(laptop)
    connect(desktop, shop)
    session = add_webhook(laptop, model, "claude")
    laptop.run("yield", "sync")
    result = desktop.result("yield", "continue", session, "--agent", "codex")
    assert desktop.git("status", "--short", cwd=Path(result["folder"])) == "?? refund.py"
    resume(desktop, result, "And now?")
    assert "Refunds are in." in model.saw("And now?", "codex")[0].text


@pytest.mark.parametrize("command", ["take", "continue"])
def test_open_starts_the_agent_in_the_folder(computer, command):
    connect(computer)
    Transcript(computer).turn("zebra")
    link = give(computer)
    argv = ["yield", command, link if command == "take" else "zebra", "--agent", "codex", "--open"]
    assert "harness_cli_missing" in computer.run(*argv, code=1).stderr
    assert not (computer.home / "yield").exists()
    (computer.bin / "codex").write_text('#!/bin/sh\necho "opened $1 in $(pwd)."\n')
    (computer.bin / "codex").chmod(0o755)
    into = computer.home / "there"
    assert f"opened resume in {into}." in computer.run(*argv, "--into", into).stdout
