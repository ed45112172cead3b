"""Times whole processes side by side, and prints the rows that ./dev bench gathers.

A benchmark is a yoke_py_binary tagged "benchmark", with //benchmarks:measure as data. $YOKE_SEED
picks the inputs, so that none can be tuned to.
"""

import contextlib
import json
import os
import shlex
import shutil
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from yoke.e2e.rig.computer import Computer, Word, prefix

SEED = int(os.environ.get("YOKE_SEED", "1"))
TRUE = ["/bin/true"]


@dataclass
class Timing:
    seconds: list[float] = field(default_factory=list)

    @property
    def median(self) -> float:
        return statistics.median(self.seconds)

    @property
    def p99(self) -> float:
        return sorted(self.seconds)[len(self.seconds) * 99 // 100]


@contextlib.contextmanager
def scratch_computer() -> Iterator[Computer]:
    with tempfile.TemporaryDirectory(prefix="yoke-bench-", dir="/var/tmp") as folder:
        computer = Computer(Path(folder) / "home")
        try:
            yield computer
        finally:
            computer.power_off()


def time_once(computer: Computer, argv: Sequence[Word], stdin: Path | None = None) -> float:
    """From spawn to exit, in the computer's `cwd`, with the output discarded. It must exit 0."""
    words = [str(word) for word in argv]
    program = shutil.which(words[0], path=computer.env["PATH"])
    assert program, f"{words[0]} is not on PATH"
    streams = [
        (os.POSIX_SPAWN_OPEN, 0, str(stdin or os.devnull), os.O_RDONLY, 0),
        (os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0),
    ]
    with contextlib.chdir(computer.cwd):
        start = time.perf_counter()
        _, status = os.waitpid(
            os.posix_spawn(program, words, computer.env, file_actions=streams), 0
        )
        elapsed = time.perf_counter() - start
    assert status == 0, f"{words} failed"
    return elapsed


def compare(
    computer: Computer,
    *commands: Sequence[Word],
    runs: int = 50,
    stdin: Path | None = None,
    before: Callable[[], object] = lambda: None,
) -> list[Timing]:
    """Runs the commands in turn, so that noise falls on all alike. `before` is not timed."""
    timings = [Timing() for _ in commands]
    for _ in range(runs):
        for timing, argv in zip(timings, commands, strict=True):
            before()
            timing.seconds.append(time_once(computer, argv, stdin))
    return timings


def process_megabytes(pid: int, kind: str = "VmHWM") -> float:
    """A running process's peak memory, or with "VmRSS" its present."""
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(kind)) * 1024 / 1e6


def peak_megabytes(computer: Computer, argv: Sequence[Word]) -> float:
    """One run's peak memory. It needs a small parent: Python's own size would count."""
    report = computer.home / ".peak.json"
    quoted = shlex.join(str(word) for word in argv)
    computer.run(prefix("tools") / "bin/hyperfine", "-Nr1", "--export-json", report, quoted)
    return int(json.loads(report.read_text())["results"][0]["memory_usage_byte"][0]) / 1e6


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def report(job: str, measured: str, target: str, met: bool) -> None:
    print(f"| {job} | {measured} | {target} | {'met' if met else 'MISSED'} |", flush=True)


def report_ratio(job: str, ours: float, baseline: str, theirs: float, at_most: float) -> None:
    """`ours` and `theirs` are seconds. "4x faster" is at_most=0.25."""
    measured = f"{duration(ours)}, {ours / theirs:.2f}x {baseline} ({duration(theirs)})"
    report(job, measured, f"at most {at_most:g}x", ours <= at_most * theirs)
