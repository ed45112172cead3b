"""The commands that agents run most, on 10,000 items and a million events, against /bin/true."""

import contextlib
import random
import sqlite3
import time
import uuid
from collections.abc import Iterator

from benchmarks.measure import SEED, TRUE, compare, report_ratio, scratch_computer
from yoke.e2e.rig.computer import Computer

ITEMS = 10_000
EVENTS = 1_000_000
SESSIONS = 30


def fill(computer: Computer, chance: random.Random, sessions: list[str]) -> None:
    """Writes the tables directly, which takes seconds where the commands would take hours."""
    with contextlib.closing(sqlite3.connect(computer.yoke_home / "store/main.db")) as db, db:
        db.execute("PRAGMA cache_size = -800000")
        [(project, account)] = db.execute("SELECT id, account_id FROM projects")
        now = int(time.time() * 1000)
        for number in range(1, ITEMS + 1):
            waits = number > 1000 and chance.random() < 0.2
            lane = "waiting" if waits else "done" if number > 1000 and number % 5 == 0 else "open"
            ref, status = f"SHOP-{number}", "done" if lane == "done" else "idea"
            text = (f"Item {chance.random()}", "Some words about the work. " * chance.randrange(80))
            facts = (status, chance.randrange(3), now, now, lane, waits)
            db.execute(
                "INSERT INTO items (ref, account_id, project_id, number, title, body, status,"
                " priority, created_at, updated_at, lane, unmet) VALUES (?,?,?,?,?,?,?,?,?,?,?,?)",
                (ref, account, project, number, *text, *facts),
            )
            if waits:
                first = f"SHOP-{chance.randint(1, 1000)}"
                db.execute("INSERT INTO item_dependencies VALUES (?, ?, ?)", (ref, first, account))
                db.execute(
                    "UPDATE items SET unblocks = unblocks + 1, chain = 1 WHERE ref = ?", (first,)
                )

        def events() -> Iterator[tuple[object, ...]]:
            for n in range(EVENTS):
                item = f"SHOP-{chance.randint(1, ITEMS)}" if n % 10 == 0 else None
                kind = ("ItemUpdated", 2) if item else ("HarnessToolCallStarted", 0)
                yield (account, project, now - EVENTS + n, *kind, chance.choice(sessions), item)

        db.executemany(
            "INSERT INTO events (account_id, scope, at, name, severity, session_id, item, episode,"
            " summary) VALUES (?, ?, ?, ?, ?, ?, ?, 1, 'Bash')",
            events(),
        )


def main() -> None:
    chance = random.Random(SEED)
    sessions = [str(uuid.UUID(int=chance.getrandbits(128))) for _ in range(SESSIONS)]
    with scratch_computer() as computer:
        computer.new_repository()
        computer.run("yoke", "onboard", "--yes")
        computer.run("yoke", "relay", "stop")
        fill(computer, chance, sessions)
        for number, session in enumerate(sessions, 1):
            claim = f"yoke claims work acquire --item SHOP-{number} --session-id {session}"
            computer.run(*claim.split())
        item = f"SHOP-{chance.randint(1, ITEMS)}"
        jobs = {
            "items get": item,
            "frontier list": "",
            "events query": "",
            "events query --item": item,
            "events query --current-episode --session": sessions[0],
            "events query --min-severity WARN": "",
            "events query --event-name WorkClaimed": "",
            "items list": "",
            "steering report get": "",
            "do": "",
        }
        commands = [f"yoke {job} {argument}".split() for job, argument in jobs.items()]
        floor, *timings = compare(computer, TRUE, *commands, runs=30)
        for job, timing in zip(jobs, timings, strict=True):
            title = f"`yoke {job}`, 10,000 items and a million events"
            report_ratio(title, timing.median, "/bin/true", floor.median, at_most=30)


if __name__ == "__main__":
    main()
