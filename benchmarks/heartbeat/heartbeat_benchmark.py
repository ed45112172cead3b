"""What probing the agents costs a relay that has nothing to do."""

import os
import time
from pathlib import Path

from benchmarks import measure
from yoke.e2e.rig.model import ScriptedModel

IDLE_SECONDS = 65  # One heartbeat and its probes.
METER_SECONDS = 240  # How often an idle relay starts an agent that is signed in to a plan.


def cpu_seconds(pid: int) -> tuple[float, float]:
    """Its own, and that of the children that have ended."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    user, system, child_user, child_system = (
        int(f) / os.sysconf("SC_CLK_TCK") for f in fields[11:15]
    )
    return user + system, child_user + child_system


def main() -> None:
    model = ScriptedModel()
    with measure.scratch_computer() as computer:
        computer.install_claude(model)
        computer.install_codex(model)
        computer.run("yoke", "onboard", "--yes")
        pid = computer.result("yoke", "relay", "status")["pid"]
        before = cpu_seconds(pid)[1]
        for _ in range(5):
            computer.run("yoke", "relay", "probe-models")
        probes = (cpu_seconds(pid)[1] - before) / 5 / METER_SECONDS
        before = cpu_seconds(pid)[0]
        time.sleep(IDLE_SECONDS)
        own = (cpu_seconds(pid)[0] - before) / IDLE_SECONDS
        measured = f"{own:.3%} of a core, and {probes:.3%} for starting Claude Code and Codex"
        measure.report("an idle relay", measured, "under 0.2%", own + probes < 0.002)
    model.close()


if __name__ == "__main__":
    main()
