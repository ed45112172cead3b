"""The quick set and `yoke status`, with the real agents installed, before and after an import."""

import uuid

from benchmarks.measure import TRUE, compare, duration, report, scratch_computer
from yoke.e2e.capture import lines
from yoke.e2e.rig.computer import Computer
from yoke.e2e.rig.model import ScriptedModel

SESSIONS = 2000
TARGETS = {"yoke doctor": 0.1, "yoke-doctor": 0.1, "yoke status": 0.02}


def measure(computer: Computer, case: str) -> None:
    true, *timings = compare(computer, TRUE, *(job.split() for job in TARGETS), runs=30)
    for (job, target), timing in zip(TARGETS.items(), timings, strict=True):
        measured = f"{duration(timing.median)}, {timing.median / true.median:.0f}x /bin/true"
        report(f"{job}, {case}", measured, f"at most {duration(target)}", timing.median <= target)


def main() -> None:
    model = ScriptedModel()
    with scratch_computer() as computer:
        computer.install_claude(model)
        computer.install_codex(model)
        computer.new_repository()
        computer.run("yoke", "onboard", "--yes")
        measure(computer, "just onboarded")
        for number in range(SESSIONS):
            path = lines.claude_file(computer, str(uuid.uuid4()), f"-project-{number % 40}")
            lines.append(path, lines.turn(f"Task {number}"))
        computer.run("yield", "login", "--yes")
        measure(computer, f"{SESSIONS} captured sessions")
    model.close()


if __name__ == "__main__":
    main()
