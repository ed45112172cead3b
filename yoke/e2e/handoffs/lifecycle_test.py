"""A handoff's states, and what each puts before its giver."""

import json
import re
from datetime import timedelta
from pathlib import Path

from yoke.e2e.handoffs.work import connect, give, needs_you
from yoke.e2e.recall.transcript import Transcript
from yoke.e2e.rig.computer import eventually
from yoke.e2e.rig.marks import on_every_connection

pytest_plugins = ["yoke.e2e.rig.fixtures"]


def state(computer, link):
    return computer.result("yield", "show", link)["handoff"]["state"]


@on_every_connection
def test_each_change_reaches_needs_you(computer, connection):
    connect(computer)
    session = Transcript(computer).turn("Add refunds", "They are in.")
    link = computer.run("yield", "--task", "add the retry test").stdout.split()[-1]
    address = r"https://127.0.0.1:\d+" if connection == "https" else "http://127.0.0.1:8688"
    assert re.fullmatch(address + "/y/[0-9a-f]{12}", link)
    name = link[-12:]
    assert needs_you(computer) == [("handoff_offered", f"yield take {name}")]
    session.turn("Said afterwards")
    computer.run("yield", "sync")
    shown = computer.run("yield", "show", f" <{link.upper()}/>.\r\n").stdout
    assert "They are in." in shown and "add the retry test" in shown and "afterwards" not in shown

    assert computer.refusal("yield", "done", "x")["code"] == "not_a_handoff"
    folder = Path(computer.result("yield", "take", link)["directory"])
    assert needs_you(computer) == []
    assert "was taken" in computer.run("yield", "inbox").stdout
    assert computer.refusal("yield", "cancel", link)["code"] == "handoff_taken"

    computer.run("yield", "need-human", "Which gateway?", cwd=folder)
    assert needs_you(computer) == [("handoff_waiting", f"yield show {name}")]
    assert "Which gateway?" in computer.run("yield", "show", name[:5]).stdout
    computer.run("yield", "done", "Used the old one.", cwd=folder)
    assert needs_you(computer) == [("handoff_done", f"yield pull {name}")]
    computer.run("yield", "renew", link)
    assert name in computer.run("yield", "handoffs").stdout
    assert "Used the old one." in computer.run("yield", "pull", link).stdout
    assert needs_you(computer) == computer.result("yield", "handoffs")["handoffs"] == []
    assert "pulled" in computer.run("yield", "handoffs", "--all").stdout


@on_every_connection
def test_of_many_takers_exactly_one_wins(computer):
    connect(computer)
    Transcript(computer).turn("zebra")
    link = give(computer)
    folders = [computer.home / f"into{n}" for n in range(8)]
    takers = [computer.start("yield", "take", link, "--into", into, "--json") for into in folders]
    answers = [json.loads(taker.communicate()[0]) for taker in takers]
    codes = sorted(answer.get("error", {}).get("code", "") for answer in answers)
    assert codes == ["", *["handoff_taken"] * 7]
    assert [folder.exists() for folder in folders] == [answer["success"] for answer in answers]
    assert len(list(computer.home.glob(".claude/projects/*/*.jsonl"))) == 2


def test_it_never_guesses_the_session(computer):
    shop = connect(computer)
    Transcript(computer, computer.home).turn("elsewhere")
    Transcript(computer, age=timedelta(days=3)).turn("long over")
    assert computer.refusal("yield")["code"] == "no_live_session"
    (shop / "src").mkdir()
    first = Transcript(computer, shop / "src").turn("first")
    assert computer.result("yield")["handoff"]["session_id"] == first.id
    second = Transcript(computer).turn("second")
    error = computer.refusal("yield")
    assert error["code"] == "session_ambiguous"
    assert first.id in error["message"] and second.id in error["message"]
    assert computer.result("yield", "--session", first.id[:8])["handoff"]["title"] == "first"
    inside = {"CLAUDE_CODE_SESSION_ID": second.id}
    assert computer.result("yield", env=inside)["handoff"]["title"] == "second"
    assert computer.refusal("yield", "--to", "nobody")["code"] == "recipient_unknown"
    assert computer.refusal("yield", "--to", "cursor")["code"] == "agent_cannot_resume"
    assert "--help" in computer.refusal("yield", cwd=computer.home)["recovery_hint"]


@on_every_connection
def test_cancel_expiry_renewal_and_return(computer):
    connect(computer)
    cancelled = give(computer, "--no-session")
    computer.run("yield", "cancel", cancelled)
    for command in ("take", "renew"):
        assert computer.refusal("yield", command, cancelled)["code"] == "handoff_cancelled"

    link = give(computer, "--no-session", "--valid-for", "1s")
    eventually(lambda: state(computer, link) == "expired")
    assert computer.refusal("yield", "take", link)["code"] == "handoff_expired"
    assert needs_you(computer) == computer.result("yield", "handoffs")["handoffs"] == []
    computer.run("yield", "renew", link)
    computer.run("yield", "gc", "--max-megabytes", 0)
    first = Path(computer.result("yield", "take", link)["directory"])
    computer.run("yield", "return", link)
    assert computer.refusal("yield", "done", "x", cwd=first)["code"] == "handoff_not_yours"
    assert [kind for kind, _ in needs_you(computer)] == ["handoff_offered"]
    assert computer.result("yield", "take", link)["handoff"]["state"] == "taken"


def test_forgetting_a_session_takes_its_handoff_along(computer):
    connect(computer)
    session = Transcript(computer).turn("zebra")
    link = give(computer)
    computer.run("yield", "forget", session.id, "--yes")
    assert computer.refusal("yield", "show", link)["code"] == "handoff_not_found"
    assert "zebra" not in computer.run("yield", "inbox", "--all").stdout
