from datetime import timedelta

from yoke.e2e.recall.transcript import Transcript, log_in
from yoke.e2e.rig.computer import eventually
from yoke.e2e.rig.marks import on_every_connection, on_shared_connections
from yoke.e2e.rig.steps import Say, Write

pytest_plugins = ["yoke.e2e.rig.fixtures"]


def unread(computer):
    return computer.result("yield", "inbox")["entries"]


def collide(computer, name):
    sessions = [Transcript(computer).turn("edit", files=[name]) for _ in range(2)]
    computer.run("yield", "sync")
    return sessions


@on_every_connection
def test_two_sessions_on_one_file_are_one_entry_until_another_file_joins(computer):
    computer.new_repository()
    log_in(computer)
    first, second = collide(computer, "src/cart.py")
    [entry] = unread(computer)
    assert "src/cart.py" in entry["text"] and set(entry["session_ids"]) == {first.id, second.id}
    [needed] = computer.result("yield", "ps")["needs_you"]
    computer.run("sh", "-c", needed["command"])
    assert computer.result("yield", "ps")["needs_you"] == []

    first.turn("again", files=["src/cart.py", "src/tax.py"])
    computer.run("yield", "sync")
    assert unread(computer) == []
    second.turn("more", files=["src/tax.py"])
    computer.run("yield", "sync")
    [entry] = unread(computer)
    assert "src/tax.py" in entry["text"]
    assert computer.result("yield", "inbox", "ack")["marked"] == 1
    assert computer.refusal("yield", "inbox", "ack", "zz")["code"] == "entry_not_found"


def test_what_is_no_collision(computer):
    shop = computer.new_repository()
    clone = computer.new_repository("clone", clone_of=shop)
    for _ in range(2):
        Transcript(computer).turn("tools", files=["package-lock.json", "dist/app.js"])
        Transcript(computer, age=timedelta(days=1)).turn("history", files=["old.py"])
    for hours in (0.1, 2.2):
        Transcript(computer, age=timedelta(hours=hours)).turn("far apart", files=["slow.py"])
    for folder in (shop, clone):
        Transcript(computer, folder).turn("two checkouts", files=["own.py"])
    parent = Transcript(computer).turn("family", files=["shared.py"])
    parent.subagent(computer).turn("help", files=["shared.py"])
    log_in(computer)
    assert unread(computer) == []
    collide(computer, "real.py")
    assert len(unread(computer)) == 1


@on_shared_connections
def test_one_project_on_two_computers(new_computer):
    laptop, desktop = new_computer("laptop"), new_computer("desktop")
    shop = laptop.new_repository()
    laptop.git("remote", "add", "origin", "git@example.com:dev/shop.git")
    desktop.new_repository("elsewhere", clone_of=shop)
    desktop.git("remote", "set-url", "origin", "https://example.com/dev/shop")
    sessions = [Transcript(each).turn("edit", files=["cart.py"]) for each in (laptop, desktop)]
    desktop.new_repository("unrelated")
    Transcript(desktop).turn("edit", files=["cart.py"])
    log_in(laptop)
    log_in(desktop)
    [entry] = unread(laptop)
    assert set(entry["session_ids"]) == {session.id for session in sessions}


def test_a_notification_is_raised_once_as_plain_text_unless_muted(computer):
    shown = computer.home / "shown"
    recorder = computer.bin / "notify-send"  # Tests have no desktop.
    recorder.write_text(f'#!/bin/sh\nprintf "%s\\n" "$*" >> {shown}\n')
    recorder.chmod(0o755)
    shown.touch()
    log_in(computer)
    collide(computer, "<b>.py")
    eventually(lambda: "&lt;b&gt;.py" in shown.read_text())

    computer.run("yield", "inbox", "mute")
    assert computer.result("yield", "inbox")["muted"]
    collide(computer, "quiet.py")
    eventually(lambda: b"quiet.py" in (computer.yoke_home / "inbox/unread").read_bytes())
    computer.run("yield", "daemon", "stop")
    computer.run("yield", "inbox", "unmute")
    computer.run("yield", "daemon", "start")
    collide(computer, "loud.py")
    eventually(lambda: "loud.py" in shown.read_text())
    assert shown.read_text().count("Yoke needs you") == 2 and "more:" not in shown.read_text()


def test_an_entry_reaches_the_real_agents_conversation_once(computer, model):
    computer.install_claude(model)
    computer.new_repository()
    Transcript(computer).turn("edit", files=["cart.py"])
    log_in(computer)
    computer.ask("claude", model.script("Write it", Write("cart.py", "x\n"), Say("Written.")))
    eventually((computer.yoke_home / "inbox/unread").exists)
    for prompt in ("Go on", "And again"):
        computer.ask("claude", prompt, "--continue")
    assert model.saw("And again")[-1].text.count("Two sessions wrote cart.py") == 1
