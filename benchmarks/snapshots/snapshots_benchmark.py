"""Snapshots and restores in a repository of 50,000 files, against git."""

import random
import shutil
import statistics
import subprocess
import time
from pathlib import Path

from benchmarks.measure import (
    SEED,
    duration,
    report,
    report_ratio,
    scratch_computer,
    time_once,
)
from yoke.e2e.rig.computer import Computer

FILES = 50_000
TIMER = Path("benchmarks/snapshots/snapshot_timer").resolve()
GIT = [
    "/bin/sh",
    "-c",
    "export GIT_INDEX_FILE=~/index; git add -A && git write-tree >~/tree",
]


def make_repository(computer: Computer, dice: random.Random) -> list[Path]:
    root = computer.new_repository()
    words = [dice.randbytes(dice.randint(1, 5)).hex() for _ in range(2000)]
    paths = [root / f"p{n // 1000}/m{n // 20 % 50}/file{n}.py" for n in range(FILES)]
    for path in paths:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(" ".join(dice.choices(words, k=dice.randint(20, 400))) + "\n")
    time.sleep(1)  # Git rereads every file that is as new as its index.
    computer.git("-c", "core.bigFileThreshold=1", "add", "-A")  # Straight into a pack.
    computer.git("-c", "gc.auto=0", "commit", "-qm", "Fill")
    computer.git("update-ref", "refs/remotes/origin/main", "HEAD")
    shutil.copy2(root / ".git/index", computer.home / "index")
    return paths


class Timer:
    def __init__(self, process: subprocess.Popen[str]) -> None:
        self.process, self.tree, self.id = process, "", ""

    def snapshot(self, kind: str = "turn") -> float:
        assert self.process.stdin
        assert self.process.stdout
        print(kind, file=self.process.stdin, flush=True)
        self.tree, seconds, self.id = self.process.stdout.readline().split()
        return float(seconds)


def time_turns(computer: Computer, timer: Timer, job: str, paths: list[Path], add: bool) -> None:
    ours, theirs = [], []
    for path in paths:
        path.write_text(f"changed {path}\n")
        if add:
            computer.git("add", path)
        ours.append(timer.snapshot())
        theirs.append(time_once(computer, GIT))
        assert timer.tree == (computer.home / "tree").read_text().strip()
    baseline = "git add -A && git write-tree"
    report_ratio(job, statistics.median(ours), baseline, statistics.median(theirs), 0.25)


def time_requests(timer: Timer, job: str, paths: list[Path]) -> None:
    seconds = []
    for path in paths:
        path.write_text(f"changed {path}\n")
        seconds.append(timer.snapshot("request"))
    median = statistics.median(seconds)
    report(job, duration(median), "300 ms", median <= 0.3)


def time_restores(computer: Computer, snapshot: str) -> None:
    ours, theirs = [], []
    for run in range(3):
        into = computer.home / f"restored{run}"
        ours.append(time_once(computer, ["yield", "restore", snapshot, "--into", into]))
        theirs.append(time_once(computer, ["git", "worktree", "add", "-qd", f"{into}-git"]))
    job = "yield restore, 50,000 files"
    report_ratio(job, statistics.median(ours), "git worktree add", statistics.median(theirs), 1.5)


def main() -> None:
    dice = random.Random(SEED)
    with scratch_computer() as computer:
        computer.run("yoke", "onboard", "--yes")
        computer.run("yoke", "relay", "stop")
        paths = make_repository(computer, dice)
        with computer.start(TIMER) as process:
            timer = Timer(process)
            report("First snapshot of 50,000 files", duration(timer.snapshot()), "none", True)
            job = "Snapshot of a one-file turn, 50,000 files"
            time_turns(computer, timer, job, dice.sample(paths, 21), add=False)
            new = [path.with_suffix(".new") for path in dice.sample(paths, 11)]
            time_turns(computer, timer, f"{job}, a new file", new, add=False)
            time_turns(computer, timer, f"{job}, staged", dice.sample(paths, 11), add=True)
            job = "Snapshot on request, 50,000 files"
            time_requests(timer, f"{job}, no daemon", dice.sample(paths, 5))
            computer.run("yoke", "relay", "start")
            time_requests(timer, f"{job}, daemon", dice.sample(paths, 5))
        time_restores(computer, timer.id)


if __name__ == "__main__":
    main()
