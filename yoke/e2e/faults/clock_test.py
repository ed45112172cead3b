"""A computer whose clock is set while Yoke runs."""

from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from yoke.e2e.capture.lines import append, claude_file, raw, turn
from yoke.e2e.hooks.session import Session
from yoke.e2e.rig.computer import eventually

pytest_plugins = ["yoke.e2e.rig.fixtures"]

HOUR = timedelta(hours=1)


@pytest.fixture
def set_clock(computer):
    offset = computer.home / "clock"
    library = Path("yoke/e2e/faults/moved_clock.so").resolve()
    computer.env |= {"LD_PRELOAD": str(library), "MOVED_CLOCK": str(offset)}

    def move(by):
        offset.with_suffix(".new").write_text(str(int(by.total_seconds())))
        offset.with_suffix(".new").replace(offset)

    move(timedelta())
    computer.new_repository()
    computer.run("yoke", "onboard", "--yes", "--prefix", "SHOP")
    return move


def state(session):
    rows = session.computer.result("yoke", "sessions", "list", "--all")["sessions"]
    return rows and rows[0]["state"]


@pytest.mark.parametrize("by", [-5 * HOUR, 72 * HOUR])
def test_work_goes_on_and_nothing_is_lost_or_doubled(computer, set_clock, by):
    computer.run("yield", "login", "--yes")
    session = Session(computer)
    path = claude_file(computer, session.id)
    data = append(path, turn("before"))
    session.fire("UserPromptSubmit")
    eventually(lambda: state(session) == "running" and raw(computer, session.id) == data)
    computer.run("yoke", "items", "create", "Add refunds")
    session.yoke("claims", "work", "acquire", "--item", "SHOP-1")
    computer.run("yoke", "say", "--item", "SHOP-1", "Mind the cents.")

    set_clock(by)
    moved = datetime.now(UTC) + by
    created = computer.result("yoke", "items", "create", "Show VAT")
    assert abs(datetime.fromisoformat(created["created_at"]) - moved) < HOUR
    assert "Mind the cents." in session.fire("PostToolUse")
    assert session.fire("PostToolUse") == ""
    session.fire("PermissionRequest", tool_name="Bash")
    eventually(lambda: state(session) == "waiting", 20)
    assert session.yoke("sessions", "get")["claims"] == ["SHOP-1"]
    data += append(path, turn("after", moved.isoformat()))
    eventually(lambda: raw(computer, session.id) == data, 20)

    set_clock(timedelta())
    session.fire("SessionEnd")
    eventually(lambda: state(session) == "ended", 20)
    data += append(path, turn("back"))
    eventually(lambda: raw(computer, session.id) == data, 20)
    assert computer.result("yield", "usage")["totals"]["responses"] == 3


def test_a_clock_that_is_set_back_does_not_end_a_pause(computer, set_clock):
    computer.run("yield", "login", "--yes")
    before = append(claude_file(computer), turn("before"))
    computer.run("yield", "pause")
    append(claude_file(computer), turn("secret"))
    set_clock(-HOUR)
    append(claude_file(computer), turn("secret", (datetime.now(UTC) - HOUR).isoformat()))
    Session(computer).fire("SessionStart")
    assert computer.result("yield", "status", code=None)["privacy"]["paused"]
    computer.run("yield", "resume")
    after = append(claude_file(computer), turn("after", (datetime.now(UTC) - HOUR).isoformat()))
    computer.run("yield", "sync")
    assert raw(computer) == before + after
    assert computer.result("yoke", "sessions", "list", "--all")["sessions"] == []
