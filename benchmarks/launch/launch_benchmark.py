"""From typing `yoke launch create` to the agent's process starting."""

import contextlib
import time
from datetime import datetime

from benchmarks.measure import Timing, duration, report, report_ratio, scratch_computer, time_once
from yoke.e2e.rig.computer import Computer
from yoke.e2e.rig.model import ScriptedModel

RUNS = 15


def time_launch(computer: Computer) -> float:
    typed = time.time()
    launch = computer.result("yoke", "launch", "create", "Say hello", "--wait")
    started = datetime.fromisoformat(launch["runs"][0]["progress"]["started_at"])
    return started.timestamp() - typed


def add_files(computer: Computer, count: int) -> None:
    for n in range(count):
        path = computer.cwd / f"src/{n % 100}/{n}.txt"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"line {n}\n" * 100)
    computer.git("add", "-A")
    computer.git("commit", "-qm", "Grow")


def main() -> None:
    with scratch_computer() as computer, contextlib.closing(ScriptedModel()) as model:
        computer.install_codex(model)
        computer.new_repository()
        computer.run("yoke", "onboard", "--yes")
        add_files(computer, 100)
        small = Timing([time_launch(computer) for _ in range(RUNS)])
        measured = f"{duration(small.median)}, slowest {duration(max(small.seconds))}"
        report("launch create to process start, 100 files", measured, "250 ms", small.median < 0.25)

        add_files(computer, 10_000)
        ours, git = Timing(), Timing()
        for n in range(5):
            ours.seconds.append(time_launch(computer))
            add = ["git", "worktree", "add", "-q", str(computer.home / f"plain{n}")]
            git.seconds.append(time_once(computer, add))
        job = "launch create to process start, 10,000 files"
        report_ratio(job, ours.median, "git worktree add", git.median, 1.5)


if __name__ == "__main__":
    main()
