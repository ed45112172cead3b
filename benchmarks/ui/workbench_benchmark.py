"""Each page in Chromium, on 5,000 sessions, 10,000 items and 1,000 machines."""

import contextlib
import json
import random
import sqlite3
import uuid

from benchmarks.capture.corpus import write_corpus
from benchmarks.coordination.coordination_benchmark import fill
from benchmarks.measure import SEED, duration, report, report_ratio, scratch_computer
from yoke.e2e.rig.computer import Computer
from yoke.e2e.rig.model import ScriptedModel
from yoke.e2e.ui.browser import drive, start_workbench

SESSIONS = 5000
MACHINES = 1000
VIEWS = (
    "/ /fleet /launch /launches /board /board/SHOP-7 /sessions /sessions?q=retry+the+upload"
    " /handoffs /inbox /usage /events /doctor"
)


def copy_this_machine(computer: Computer) -> None:
    with contextlib.closing(sqlite3.connect(computer.yoke_home / "store/main.db")) as db, db:
        [(own, account, _, revision, seen, beat)] = db.execute("SELECT * FROM machines")
        for number in range(1, MACHINES):
            other = str(uuid.uuid4())
            row = (f"box-{number}", revision, seen, beat.replace(own.encode(), other.encode()))
            db.execute("INSERT INTO machines VALUES (?,?,?,?,?,?)", (other, account, *row))
            db.execute(
                "INSERT INTO machine_models SELECT ?, account_id, surface, models"
                " FROM machine_models WHERE machine_id = ?",
                (other, own),
            )


def write_sessions(computer: Computer) -> tuple[str, str]:
    """Returns the paths of a small transcript and of one of 50 MB."""
    count = batch = 0
    while count < SESSIONS:
        batch += 1
        count += len(write_corpus(computer.home, 10**7, SEED * 1000 + batch, file_bytes=1).files)
    small, large = (
        write_corpus(computer.home, size, SEED - size, file_bytes=size).files[0]
        for size in (500_000, 50_000_000)
    )
    return f"/sessions/{small.stem}", f"/sessions/{large.stem}"


def main() -> None:
    model = ScriptedModel()
    with scratch_computer() as computer:
        computer.install_claude(model)
        computer.install_codex(model)
        computer.new_repository()
        computer.run("yoke", "onboard", "--yes")
        computer.run("yoke", "relay", "stop")
        fill(computer, random.Random(SEED), [str(uuid.uuid4())])
        small, large = write_sessions(computer)
        computer.run("yield", "login", "--yes")
        computer.run("yield", "sync")
        computer.run("yoke", "machines", "list")
        copy_this_machine(computer)
        facts = {"url": start_workbench(computer), "paths": f"{VIEWS} {small} {large}"}
        seconds = json.loads(drive(computer, "benchmarks/ui/time_pages.ts", facts))
    model.close()
    for path in VIEWS.split():
        report(f"workbench {path}", duration(seconds[path]), "300 ms", seconds[path] <= 0.3)
    report_ratio("workbench, 50 MB transcript", seconds[large], "0.5 MB", seconds[small], 1.25)


if __name__ == "__main__":
    main()
