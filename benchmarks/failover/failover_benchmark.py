"""From the provider's usage-limit error to the next worker's process starting."""

import contextlib
import os
import sys
import tempfile
import time
from datetime import datetime
from pathlib import Path

from benchmarks.measure import Timing, duration, report
from yoke.e2e.rig.computer import Computer, eventually
from yoke.e2e.rig.model import ScriptedModel
from yoke.e2e.rig.server import Server
from yoke.e2e.rig.steps import Answer, Request, Say, UsageLimit, Write

RUNS = 3


def time_failover(folder: Path, elsewhere: bool) -> float:
    """Each run has a universe of its own, since it leaves a pool empty."""
    with contextlib.ExitStack() as stack:
        model = stack.enter_context(contextlib.closing(ScriptedModel()))
        server = stack.enter_context(contextlib.closing(Server(folder / "server", None)))
        server.start()
        laptop = Computer(folder / "laptop")
        target = Computer(folder / "desk") if elsewhere else laptop
        laptop.install_claude(model)
        target.install_codex(model)
        shop = laptop.new_repository()
        for n in range(100):
            (shop / f"{n}.txt").write_text(f"line {n}\n" * 100)
        laptop.git("add", "-A")
        laptop.git("commit", "-qm", "Grow")
        if elsewhere:
            target.new_repository(clone_of=shop)
        for computer in dict.fromkeys([laptop, target]):
            stack.callback(computer.power_off)
            server.join(computer)
            computer.run("yoke", "onboard", "--yes")
            computer.run("yoke", "relay", "start")
        preview = ["yoke", "launch", "preview", "--surface", "codex-cli"]
        eventually(lambda: laptop.run(*preview, code=None).returncode == 0)
        routing = {"claude-cli": {"fallbacks": ["codex-cli:gpt-5.6-sol"]}}
        laptop.configure(session_model_routing=routing)
        refused: list[float] = []

        def refuse(_: Request) -> Answer:
            refused.append(time.time())
            return UsageLimit()

        task = model.script("Write it", Write("half.txt", "half\n"), refuse)
        model.script("A usage limit interrupted", Say("Done."))
        launch = laptop.result("yoke", "launch", "create", task, "--surface=claude-cli", "--wait")
        started = datetime.fromisoformat(launch["runs"][1]["progress"]["started_at"])
        return started.timestamp() - refused[0]


def main() -> None:
    if os.geteuid() == 0:  # Claude Code needs an ordinary user, as in the demo.
        os.execvp("unshare", ["unshare", "--map-user=1000", "--map-group=1000", *sys.orig_argv])
    for elsewhere, where in [(False, "this machine"), (True, "another machine")]:
        timing = Timing()
        for _ in range(RUNS):
            with tempfile.TemporaryDirectory(prefix="yoke-bench-", dir="/var/tmp") as folder:
                timing.seconds.append(time_failover(Path(folder), elsewhere))
        measured = f"{duration(timing.median)}, slowest {duration(max(timing.seconds))}"
        job = f"usage limit to the other agent's start, on {where}, 100 files"
        report(job, measured, "2 s", timing.median < 2)


if __name__ == "__main__":
    main()
