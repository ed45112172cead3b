"""Items, claims, sessions, messages and events, as people and agents type them."""

import json
from pathlib import Path

import pytest

from yoke.e2e.rig.computer import Computer, eventually
from yoke.e2e.rig.marks import on_every_connection

pytest_plugins = ["yoke.e2e.rig.fixtures"]

WORKER = "0199a2b4-77c1-7000-8000-000000000001"


@pytest.fixture
def shop(computer: Computer) -> Computer:
    computer.new_repository()
    computer.run("yoke", "onboard", "--yes")
    return computer


def yoke(computer: Computer, words: str, *more: str, stdin: str = "") -> str:
    return computer.run("yoke", *words.split(), *more, stdin=stdin).stdout


def runnable(computer: Computer) -> list[str]:
    lane = computer.result("yoke", "frontier", "list")["runnable"]
    return [item["ref"] for item in lane["items"]]


def commit(computer: Computer, worktree: Path, name: str) -> None:
    (worktree / name).write_text(name)
    computer.git("add", name, cwd=worktree)
    computer.git("commit", "-qm", name, cwd=worktree)


def file_two_items(computer: Computer) -> Path:
    """SHOP-2 needs SHOP-1, which has the branch of the worktree returned."""
    worktree = computer.home / "topic"
    computer.git("worktree", "add", "-qb", "topic", worktree)
    yoke(computer, "items create First")
    yoke(computer, "items create Second --depends-on SHOP-1")
    yoke(computer, "items update SHOP-1 --branch topic")
    return worktree


@on_every_connection
@pytest.mark.parametrize("as_sessions", [True, False])
def test_of_twenty_racers_one_wins_and_the_rest_learn_who(shop: Computer, as_sessions: bool):
    yoke(shop, "items create Contested")
    acquire = ["yoke", "claims", "work", "acquire", "--item", "SHOP-1", "--json"]
    racers = [
        shop.start(*acquire, *(["--session-id", f"racer-{n}"] if as_sessions else []))
        for n in range(20)
    ]
    answers = [json.loads(racer.communicate()[0]) for racer in racers]
    [won] = [answer["result"] for answer in answers if answer["success"]]
    errors = [answer["error"] for answer in answers if not answer["success"]]
    assert [error["code"] for error in errors] == ["already_claimed"] * 19
    holder = f"session {won['session_id']} " if as_sessions else won["account"]
    assert all(f"held by {holder}" in error["message"] for error in errors)
    assert len(shop.result("yoke", "claims", "work", "list", "--all")["claims"]) == 1


@on_every_connection
def test_an_item_from_filing_to_done(shop: Computer):
    def worker(words: str, *more: str) -> str:
        return yoke(shop, words, *more, "--session-id", WORKER)

    body = "Round **once**.\n\n  é\n"
    saved = "\ufeff" + body.replace("\n", "\r\n")
    assert "SHOP-1" in yoke(shop, "items create --stdin --priority HIGH", "Fix VAT", stdin=saved)
    assert yoke(shop, "items get shop-1 body") == body
    assert yoke(shop, "items get SHOP-1 status priority") == "idea\nhigh\n"
    assert "no field" in shop.refusal("yoke", "items", "get", "SHOP-1", "bdoy", code=2)["message"]
    assert "Fix VAT" in yoke(shop, "items search vat round")

    assert "yoke claims work acquire --item SHOP-1" in worker("do")
    worker("claims work acquire --item SHOP-1 --reason session-reactivation-recovery")
    assert WORKER[:13] in yoke(shop, "claims work list")
    sent = shop.result("yoke", "say", "--item", "SHOP-1", "Mind the cents")
    assert "Mind the cents" in worker("do")
    assert "pending" in yoke(shop, "messages list")
    assert "acknowledged" in worker("messages acknowledge", sent["id"][:8])
    worker("items progress-log append SHOP-1", "Found it")
    worker("sessions touch --mode parked --reason claim")
    assert "parked: claim" in yoke(shop, "sessions list")
    assert "Waiting holders" in yoke(shop, "steering report get")
    yoke(shop, "sessions keepalive hold", WORKER[:13])
    assert "keepalive" in yoke(shop, "sessions get", WORKER[:13])
    worker("sessions keepalive release")
    assert "keepalive" not in worker("sessions get")
    worker("items update SHOP-1 --status done")

    assert "Found it" in yoke(shop, "items get SHOP-1")
    assert "No items" in yoke(shop, "items list")
    events = shop.result("yoke", "events", "query", "--item", "SHOP-1", "--since", "2 hours ago")
    assert [row["name"] for row in reversed(events["rows"])] == [
        "ItemCreated",
        "WorkClaimed",
        "ItemStatusChanged",
        "MessageSent",
        "MessageAcknowledged",
        "ItemProgressLogged",
        "ItemStatusChanged",
        "WorkReleased",
    ]
    assert "--cursor" in yoke(shop, "events query --limit 2 --current-episode --session", WORKER)


@pytest.mark.parametrize("how", ["merge", "squash", "merge and delete"])
def test_a_dependency_is_met_once_git_has_the_merge(shop: Computer, how: str):
    worktree = file_two_items(shop)
    commit(shop, worktree, "a.txt")
    shop.run("yoke", "items", "update", "SHOP-1", "--status", "done", cwd=worktree)
    assert "its branch topic is not merged" in yoke(shop, "frontier list")
    commit(shop, shop.cwd, "b.txt")
    if how == "squash":
        shop.git("merge", "--squash", "topic")
        shop.git("commit", "-qm", "Squashed")
    else:
        shop.git("merge", "--no-edit", "topic")
    if how == "merge and delete":
        shop.git("worktree", "remove", worktree)
        shop.git("branch", "-d", "topic")
    assert "Claimed SHOP-2" in yoke(shop, "claims work acquire --item SHOP-2")
    assert yoke(shop, "items get SHOP-1 merged") == "true\n"


def test_uncommitted_or_merely_checked_out_work_is_not_merged(shop: Computer):
    worktree = file_two_items(shop)
    (worktree / "a.txt").write_text("not committed yet")
    yoke(shop, "items update SHOP-1 --status done")
    assert runnable(shop) == []
    commit(shop, worktree, "a.txt")
    shop.git("worktree", "remove", worktree)
    for look_at_it in (["topic"], ["--detach", "topic"], ["main"]):
        shop.git("checkout", "-q", *look_at_it)
        assert runnable(shop) == []
    yoke(shop, "items update SHOP-1 --merged")
    assert runnable(shop) == ["SHOP-2"]


def test_the_board_keeps_titles_as_text_and_follows_no_link(shop: Computer):
    yoke(shop, "items create", "a | b <script>\x1b[2J")
    board = shop.cwd / ".yoke/BOARD.md"
    printed = yoke(shop, "board rebuild --print-only")
    assert "| SHOP-1 | idea | medium | a \\| b \\<script\\>" in printed
    assert "\x1b" not in printed
    assert not board.exists()
    yoke(shop, "board rebuild")
    assert board.read_text() == printed
    board.unlink()
    board.symlink_to(shop.cwd / "README.md")
    assert shop.refusal("yoke", "board", "rebuild")["code"] == "board_is_a_link"
    assert (shop.cwd / "README.md").read_text() == "# shop\n"


def test_the_seat_gets_waiting_mail_and_may_terminate(shop: Computer):
    yoke(shop, "items create Work")
    yoke(shop, "claims work acquire --item SHOP-1 --session-id worker")
    assert "whoever takes it" in yoke(shop, "say --steering --stdin", stdin="Stuck\n")
    terminate = "sessions terminate worker --reason looping --session-id lead"
    assert shop.refusal("yoke", *terminate.split())["code"] == "termination_authority_required"
    yoke(shop, "claims steering acquire --session-id lead")
    assert "Stuck" in yoke(shop, "messages list --session-id lead")
    assert "Released: SHOP-1" in yoke(shop, terminate)
    eventually(lambda: "(this)" in yoke(shop, "steering report get"))
    assert "yoke launch create --item SHOP-1" in yoke(shop, "steering report get")
    assert "Released the steering seat" in yoke(shop, "claims steering release")
