"""1 GB of test output through a wrapper against `tee | grep -E`, and the latency of a tail."""

import json
import random
import shlex
import time
from pathlib import Path

from benchmarks import measure
from yoke.e2e.rig.computer import Computer, Word

WORDS = "order refund cart error failed parser retry token cache user invoice index"
LINES = {  # A passing and a failing line of each tool, in its verbose form.
    "pytest": (
        "tests/{0}/test_{1}.py::test_{2}_{3}[{4}] PASSED{5:>20}",
        "FAILED tests/{0}.py::test_{1} - {2}",
    ),
    "cargo": ("test {0}::{1}::tests::{2}_{3}_{4} ... ok", "test {0}::{1}_{2} ... FAILED"),
    "run": ("2027-01-02 10:00:00 INFO {0}.{1} - {2} {3} took {4} ms {5}", "ERROR {0}: {1} {2}"),
}


def write_output(path: Path, wrapper: str) -> None:
    chance = random.Random(measure.SEED)
    passing, failing = LINES[wrapper]
    block = "".join(
        (failing if chance.random() < 1e-4 else passing).format(
            *chance.choices(WORDS.split(), k=4), chance.randrange(10**4), f"[{n // 2000:3}%]"
        )
        + "\n"
        for n in range(200_000)
    ).encode()
    with path.open("wb") as file:
        while file.tell() < 10**9:
            file.write(block)


def throughput(computer: Computer, wrapper: str) -> None:
    output, raw = computer.home / "output", computer.home / "raw"
    write_output(output, wrapper)
    spec = json.loads(Path(f"watch/wrappers/{wrapper}.json").read_text())
    # Without the progress patterns, which would make grep print nearly everything.
    patterns = [p.replace(r"\d", "[0-9]") for p in spec.get("summary", []) + spec["urgent"]]
    # In the C locale, where it is fastest; into a file, since it stops early on /dev/null.
    grep = f"LC_ALL=C grep -aE {shlex.quote('|'.join(patterns))} >shown"
    ours: list[Word] = [
        "yoke-watch",
        wrapper,
        "--raw-capture",
        raw,
        "--whole-command",
        "--",
        "cat",
        output,
    ]
    watch, pipeline = measure.compare(
        computer,
        ours,
        ["sh", "-c", f"cat output | tee raw | {grep}"],
        runs=5,
        before=lambda: raw.unlink(missing_ok=True),
    )
    measure.report_ratio(
        f"watch {wrapper}, 1 GB", watch.median, "tee and grep", pipeline.median, 0.5
    )
    raw.unlink()
    peak = measure.peak_megabytes(computer, ours)
    measure.report(f"watch {wrapper}, 1 GB, memory", f"{peak:.1f} MB", "under 30 MB", peak < 30)


def latency(computer: Computer) -> None:
    progress, timing = computer.home / "progress", measure.Timing()
    command: list[Word] = [
        "yoke-watch",
        "run",
        "--progress-capture",
        progress,
        "--flush-seconds",
        0,
    ]
    with (
        computer.start(*command, "--", "cat") as run,
        computer.start("yoke-watch", "tail", progress) as tail,
    ):
        assert run.stdin
        assert tail.stdout
        tail.stdout.readline()
        tail.stdout.readline()
        for n in range(200):
            time.sleep(0.01)
            start = time.perf_counter()
            print(f"FAILED {n}", file=run.stdin, flush=True)
            assert tail.stdout.readline().endswith(f"FAILED {n}\n")
            timing.seconds.append(time.perf_counter() - start)
        run.communicate()
    measured = f"{measure.duration(timing.median)}, p99 {measure.duration(timing.p99)}"
    measure.report("a failure line reaches the tail", measured, "within 50 ms", timing.p99 < 0.05)


def main() -> None:
    with measure.scratch_computer() as computer:
        latency(computer)
        for wrapper in LINES:
            throughput(computer, wrapper)


if __name__ == "__main__":
    main()
