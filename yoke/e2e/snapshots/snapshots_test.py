import json
import shutil
from datetime import timedelta
from pathlib import Path

import pytest

from yoke.e2e.rig.computer import eventually
from yoke.e2e.rig.marks import on_every_connection, on_shared_connections
from yoke.e2e.rig.steps import Say, Shell, Write
from yoke.e2e.snapshots.session import Session, await_diff

pytest_plugins = ["yoke.e2e.rig.fixtures"]


def log_in(computer):
    computer.run("yield", "login", "--yes")


@pytest.fixture
def shop(computer):
    folder = computer.new_repository()
    log_in(computer)
    return folder


def changes(diff):
    return [(file["path"], file["change"], file["indirect"]) for file in diff["files"]]


def turns(computer, *argv):
    return computer.result("yield", *argv)["turns"]


def files_in(folder):
    paths = (path for path in Path(folder).rglob("*") if ".git" not in path.parts)
    return {str(path.relative_to(folder)): path.read_bytes() for path in paths if path.is_file()}


def stored_bytes(computer):
    return b"".join(p.read_bytes() for p in computer.yoke_home.rglob("*") if p.is_file())


@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_a_real_agents_turn_is_explained_and_restored(computer, model, agent):
    getattr(computer, f"install_{agent}")(model)
    shop = computer.new_repository()
    log_in(computer)
    (shop / "notes.txt").write_text("from before the turn\n")
    steps = Write("src/refund.py", "retry = 3\n"), Shell("echo 1 > log")
    other = Shell("dd if=log of=built")
    output = computer.ask(agent, model.script("add refunds", *steps, other, Say("Refunds retry.")))
    first = json.loads(output.splitlines()[0])
    session = first.get("session_id") or first["thread_id"]

    diff = await_diff(computer, session, 1)
    assert changes(diff) == [
        ("log", "added", False),
        ("src/refund.py", "added", False),
        ("built", "added", True),
    ]
    computer.git("add", "-A")
    assert diff["snapshot"]["tree"] == computer.git("write-tree")
    eventually(lambda: turns(computer, "why", "src/refund.py")[0]["summary"])
    text = computer.run("yield", "why", "refund.py:1", cwd=shop / "src").stdout
    for expected in ("turn 1", "add refunds", "Refunds retry.", "built, log"):
        assert expected in text
    assert "added (indirect)" in computer.run("yield", "files", "built").stdout

    expected = files_in(shop)
    shutil.rmtree(shop)
    restored = computer.result("yield", "restore", session[:13], cwd=computer.home)["directory"]
    assert files_in(restored) == expected


@on_every_connection
def test_each_turn_has_its_own_diff_and_files(computer, shop):
    session = Session(computer, shop)
    session.work("first", {"a.txt": "one\n"})
    session.diff()
    (shop / "by-hand.txt").write_text("between the turns\n")
    session.prompt("second \x1b[31m")
    computer.run("yield", "sync")
    session.write("a.txt", "one\ntwo\n")
    (shop / "README.md").unlink()
    session.answer("Added two.")
    assert changes(session.diff()) == [("a.txt", "modified", False), ("README.md", "deleted", True)]

    first = computer.home / "first"
    computer.run("yield", "restore", session.id, "--turn", 1, "--into", first)
    assert files_in(first) == {"README.md": b"# shop\n", "a.txt": b"one\n"}
    computer.run("git", "apply", stdin=computer.run("yield", "diff", session.id).stdout, cwd=first)
    assert files_in(first) == {"a.txt": b"one\ntwo\n"}

    assert [turn["turn"] for turn in turns(computer, "files", "a.txt")] == [2, 1]
    assert [turn["prompt"] for turn in turns(computer, "why", "a.txt:1")] == ["first"]
    assert "\x1b" not in computer.run("yield", "why", "a.txt:2").stdout
    assert "No snapshot shows" in computer.run("yield", "why", "by-hand.txt:1").stdout
    assert "No captured turn" in computer.run("yield", "why", "by-hand.txt").stdout

    def code(*argv, **options):
        return computer.refusal("yield", *argv, **options)["code"]

    assert code("restore", session.id, "--into", shop) == "directory_not_empty"
    assert code("restore", session.id, "--turn", 9) == "turn_not_found"
    assert code("diff", "nothing") == "session_not_found"
    assert code("why", "a.txt:3") == "line_not_found"
    assert code("why", "a.txt:0", code=2) == "usage"

    assert computer.result("yield", "gc")["removed_snapshots"] == 0
    assert computer.result("yield", "gc", "--older-than", "0s")["removed_snapshots"] == 1
    assert code("restore", session.id, "--turn", 1) == "snapshot_expired"
    assert files_in(computer.result("yield", "restore", session.id)["directory"]) == files_in(shop)


def test_imported_history_gets_no_snapshots(computer):
    shop = computer.new_repository()
    old = Session(computer, shop, age=timedelta(days=2))
    old.work("long ago", {"src/a.txt": "1\n", "b.txt": "2\n"})
    log_in(computer)
    for path in ("src/a.txt", "src", "src/a.txt:1"):
        [turn] = turns(computer, "why", path)
        told = turn["prompt"], turn["change"], turn["snapshot_id"], turn["other_files"]
        assert told == ("long ago", "written", "", ["b.txt"])
    assert computer.refusal("yield", "restore", old.id)["code"] == "snapshot_not_found"


def test_a_transcript_with_a_wrong_clock_still_gets_each_turns_changes(computer, shop):
    session = Session(computer, shop)
    for name in ("a", "b", "c"):
        session.work("go", {name: "1\n"})
        assert changes(session.diff()) == [(name, "added", False)]
        session.age = timedelta(hours=3)


def test_a_folder_becomes_a_repository_between_turns(computer, shop):
    folder = computer.home / "plain"
    folder.mkdir()
    session = Session(computer, folder)
    session.work("outside", {"a": "1\n"})
    computer.run("yield", "sync")
    assert [turn["change"] for turn in turns(computer, "files", folder / "a")] == ["written"]
    computer.git("init", "-q", folder)
    session.work("inside", {"b": "2\n"})
    assert session.diff()["snapshot"]["head"] == ""
    assert (
        computer.refusal("yield", "diff", session.id, "--turn", 1)["code"] == "snapshot_not_found"
    )


def test_what_is_left_out_is_named_but_excluded_folders_are_not(computer, shop):
    (shop / "acme").mkdir()
    (shop / "acme/contract").write_text("confidential")
    (computer.home / "link").symlink_to(shop / "acme")
    computer.run("yield", "exclude", computer.home / "link")
    with (shop / "huge.bin").open("wb") as file:
        file.truncate(10 << 30)
    session = Session(computer, shop)
    session.work("go", {"a": "1\n"})
    assert session.diff()["snapshot"]["left_out"] == [{"path": "huge.bin", "reason": "too_large"}]
    into = computer.home / "copy"
    assert "huge.bin (over" in computer.run("yield", "restore", session.id, "--into", into).stdout
    assert sorted(path.name for path in into.iterdir()) == ["README.md", "a"]
    assert "huge.bin (over" in computer.run("yield", "status", code=None).stdout


def test_a_failure_is_in_the_status_until_it_is_mended(computer, shop):
    index = (shop / ".git/index").read_bytes()
    (shop / ".git/index").write_text("junk")
    session = Session(computer, shop)
    session.work("go", {"a": "1\n"})
    eventually(
        lambda: f"No snapshot of {shop}" in computer.run("yield", "status", code=None).stdout
    )
    (shop / ".git/index").write_bytes(index)
    session.work("again", {"a": "2\n"})
    session.diff()
    assert "No snapshot" not in computer.run("yield", "status", code=None).stdout


def test_forgetting_erases_the_files_from_the_disk(computer, shop):
    session = Session(computer, shop)
    session.work("go", {"key-ZK41.txt": "QXJ7-unique-9981\n"})
    snapshot = session.diff()["snapshot"]["id"]
    assert b"QXJ7-unique-9981" in stored_bytes(computer)
    computer.run("yield", "forget", session.id, "--yes")
    assert b"QXJ7-unique-9981" not in stored_bytes(computer)
    assert b"key-ZK41" not in stored_bytes(computer)
    assert computer.refusal("yield", "restore", snapshot)
    assert turns(computer, "why", "key-ZK41.txt") == []


@on_every_connection
def test_forgetting_a_subfolder_cuts_it_out_of_earlier_snapshots(computer, shop):
    (shop / "clients/acme").mkdir(parents=True)
    (shop / "clients/acme/terms").write_text("QXJ7-unique-9981\n")
    session = Session(computer, shop)
    session.work("go", {"a": "1\n"})
    session.diff()
    computer.run("yield", "forget", "--folder", shop / "clients/acme", "--yes")
    assert b"QXJ7-unique-9981" not in stored_bytes(computer)
    assert changes(session.diff()) == [("a", "added", False)]
    restored = Path(computer.result("yield", "restore", session.id)["directory"])
    assert sorted(path.name for path in restored.iterdir()) == ["README.md", "a"]


@on_shared_connections
def test_a_second_computer_explains_and_restores_while_the_first_is_off(
    computer, shop, new_computer
):
    session = Session(computer, shop)
    session.work("on the laptop", {"a.txt": "1\n"})
    session.diff()
    desktop = new_computer("desktop")
    desktop.new_repository("elsewhere", clone_of=shop)
    log_in(desktop)
    computer.power_off()
    expected = files_in(shop)
    shutil.rmtree(shop)
    assert [turn["prompt"] for turn in turns(desktop, "why", "a.txt")] == ["on the laptop"]
    assert files_in(desktop.result("yield", "restore", session.id)["directory"]) == expected


@pytest.mark.parametrize("connection", ["local-postgres"])
def test_snapshots_taken_while_the_store_is_away_follow_later(computer, shop, postgres):
    session = Session(computer, shop)
    session.work("first", {"a": "1\n"})
    session.diff()
    queue = computer.yoke_home / "snapshots/queue"
    postgres.crash()
    try:
        for number in (2, 3):
            session.work("next", {"a": f"{number}\n"})
            eventually(lambda: len(list(queue.glob("0*"))) == session.turn - 1, 60)
        assert "Start PostgreSQL" in computer.run("yield", "status", code=1).stdout
        computer.power_off()
        shutil.rmtree(shop)
        computer.cwd = computer.home
    finally:
        postgres.start()
    computer.run("yield", "daemon", "start")
    assert "-2\n+3\n" in session.diff()["files"][0]["patch"]
    restored = computer.result("yield", "restore", session.id, "--turn", 2)["directory"]
    assert files_in(restored) == {"README.md": b"# shop\n", "a": b"2\n"}
    eventually(lambda: not queue.exists())


def test_a_file_written_during_a_pause_stays_out_until_it_is_written_again(computer, shop):
    session = Session(computer, shop)
    session.work("first", {"a.txt": "one\n"})
    session.diff()
    session.prompt("a turn that outlasts the pause")
    computer.run("yield", "sync")
    computer.run("yield", "pause")
    (shop / "diary.txt").write_text("private\n")
    (shop / "README.md").write_text("private\n")
    computer.run("yield", "resume")
    computer.run("yield", "sync")
    session.write("b.txt", "two\n")
    session.answer()
    diff = session.diff()
    assert changes(diff) == [("b.txt", "added", False)]
    left_out = [(file["path"], file["reason"]) for file in diff["snapshot"]["left_out"]]
    assert left_out == [("README.md", "paused"), ("diary.txt", "paused")]
    restored = files_in(computer.result("yield", "restore", session.id)["directory"])
    assert restored == {"README.md": b"# shop\n", "a.txt": b"one\n", "b.txt": b"two\n"}
    assert bytes.fromhex(computer.git("hash-object", "diary.txt")) not in stored_bytes(computer)

    session.work("third", {"diary.txt": "public\n"})
    assert [file["path"] for file in session.diff()["snapshot"]["left_out"]] == ["README.md"]


def test_why_and_ps_shorten_an_id_alike(computer, shop):
    session = Session(computer, shop)
    session.work("first", {"a.txt": "one\n"})
    session.diff()
    computer.run("yield", "sync")
    for argv in (["why", "a.txt"], ["files", "a.txt"], ["ps", "--all"]):
        assert session.id[:13] in computer.run("yield", *argv).stdout.split()
