"""The whole yoke-hook process against /bin/true: alone, in a crowd, and with the relay down."""

import fcntl
import json
import multiprocessing
import random
import time
import uuid
from multiprocessing.synchronize import Event
from pathlib import Path

from benchmarks import measure
from yoke.e2e.hooks.session import Session
from yoke.e2e.rig.computer import Computer, eventually

HOOK = ["yoke-hook", "PreToolUse"]
CROWD = 30
IMPORT_MEGABYTES = 100


def words(chooser: random.Random, count: int) -> str:
    return " ".join(f"{chooser.getrandbits(16):x}" for _ in range(count))


def payload_file(session: Session, command: str) -> Path:
    path = session.computer.home / f"{session.id}.json"
    path.write_text(
        session.payload("PreToolUse", tool_name="Bash", tool_input={"command": command})
    )
    return path


def recorded(session: Session) -> int:
    query = ["yoke", "events", "query", "--session", session.id, "--limit", "1000"]
    return len(session.computer.result(*query, "--event-name", "HarnessToolCallStarted")["rows"])


def time_hook(computer: Computer, command: str, runs: int) -> list[measure.Timing]:
    session = Session(computer)
    session.fire("SessionStart")
    stdin = payload_file(session, command)
    timings = measure.compare(computer, HOOK, measure.TRUE, runs=runs, stdin=stdin)
    eventually(lambda: recorded(session) == runs)
    return timings


def keep_busy(computer: Computer, payloads: list[Path], stop: Event) -> None:
    """Each session makes a tool call every second."""
    while not stop.is_set():
        for payload in payloads:
            measure.time_once(computer, HOOK, payload)
            time.sleep(1 / len(payloads))


def write_history(computer: Computer, chooser: random.Random) -> None:
    folder = computer.home / ".claude/projects/old"
    folder.mkdir(parents=True)
    texts = [words(chooser, 2000) for _ in range(200)]
    for _ in range(IMPORT_MEGABYTES):
        common = {
            "sessionId": str(uuid.uuid4()),
            "cwd": "/old",
            "timestamp": "2026-01-01T00:00:00Z",
        }
        with (folder / f"{common['sessionId']}.jsonl").open("w") as file:
            for number, text in enumerate(chooser.sample(texts, 100)):
                role = ["user", "assistant"][number % 2]
                message = {"role": role, "content": [{"type": "text", "text": text}]}
                line = {"type": role, "uuid": str(uuid.uuid4()), "message": message}
                print(json.dumps(common | line), file=file)


def time_in_a_crowd(computer: Computer, chooser: random.Random) -> None:
    crowd = [Session(computer) for _ in range(CROWD)]
    for session in crowd:
        session.fire("SessionStart")
    payloads = [payload_file(session, words(chooser, 20)) for session in crowd]
    write_history(computer, chooser)
    context = multiprocessing.get_context("fork")
    stop = context.Event()
    others = context.Process(target=keep_busy, args=(computer, payloads[1:], stop))
    others.start()
    timing = measure.Timing()
    with computer.start("sh", "-c", "yield login --yes >/dev/null && yield sync") as importing:
        while importing.poll() is None:
            timing.seconds.append(measure.time_once(computer, HOOK, payloads[0]))
            time.sleep(0.002)
    stop.set()
    others.join()
    assert importing.returncode == 0
    measure.report(
        f"yoke-hook, {CROWD} sessions and a {IMPORT_MEGABYTES} MB import",
        f"p99 {measure.duration(timing.p99)} of {len(timing.seconds)} runs, "
        f"median {measure.duration(timing.median)}",
        "p99 under 10 ms",
        timing.p99 < 0.010,
    )


def main() -> None:
    chooser = random.Random(measure.SEED)
    with measure.scratch_computer() as computer:
        computer.new_repository()
        computer.run("yoke", "onboard", "--yes")
        for job, size in [("yoke-hook PreToolUse", 20), ("yoke-hook, 100 kB payload", 20_000)]:
            ours, floor = time_hook(computer, words(chooser, size), runs=500)
            measure.report_ratio(job, ours.median, "/bin/true", floor.median, 4)

        computer.run("yoke", "relay", "stop")
        with (computer.yoke_home / "relay.lock").open() as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)  # So that no hook starts it.
            ours, floor = time_hook(computer, words(chooser, 20), runs=100)
        measure.report_ratio("yoke-hook, relay down", ours.median, "/bin/true", floor.median, 40)

        computer.run("yoke", "relay", "start")
        time_in_a_crowd(computer, chooser)


if __name__ == "__main__":
    main()
