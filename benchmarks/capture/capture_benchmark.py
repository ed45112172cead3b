"""First sync, store size, memory, usage, following and the idle daemon.

$YOKE_LARGE adds the 3.5 GB corpus and the 2 GB session.
"""

import os
import shutil
import statistics
import time
from pathlib import Path

from benchmarks.capture.corpus import write_corpus
from benchmarks.measure import (
    SEED,
    compare,
    duration,
    peak_megabytes,
    process_megabytes,
    report,
    report_ratio,
    scratch_computer,
    time_once,
)
from yoke.e2e.capture.lines import LONG_AGO, append, claude_file, log_in_without_daemon, turn
from yoke.e2e.rig.computer import Computer, eventually, prefix

ZSTD = prefix("tools") / "bin/zstd"
TOKSCALE = prefix("test-peers") / "node_modules/@tokscale/cli-linux-x64-gnu/bin/tokscale"


def first_sync(name: str, size: int, file_bytes: int = 0, runs: int = 3) -> None:
    with scratch_computer() as computer:
        log_in_without_daemon(computer)
        empty = shutil.copytree(computer.yoke_home, computer.home / "empty")
        corpus = write_corpus(computer.home, size, SEED, file_bytes)
        os.sync()

        def forget_all() -> None:
            shutil.rmtree(computer.yoke_home)
            shutil.copytree(empty, computer.yoke_home)

        # zstd uses a second core only within a large file, so many files go to two processes.
        listing = computer.home / "files"
        listing.write_text("\n".join(map(str, corpus.files)))
        half = (len(corpus.files) + 1) // 2
        baseline = ["xargs", "-a", str(listing), "-P2", f"-n{half}", str(ZSTD), "-3qc"]
        baseline.append("-T2" if file_bytes else "--single-thread")
        theirs, ours = compare(computer, baseline, ["yield", "sync"], runs=runs, before=forget_all)
        report_ratio(f"First sync, {name}", ours.median, "zstd -3", theirs.median, 2)
        stored = sum(f.stat().st_size for f in computer.yoke_home.rglob("*") if f.is_file())
        share = stored / corpus.size
        report(f"Store size, {name}", f"{share:.1%} of the raw bytes", "15%", share <= 0.15)
        forget_all()
        peak = peak_megabytes(computer, ["yield", "sync"])
        report(f"Peak memory of sync, {name}", f"{peak:.0f} MB", "200 MB", peak <= 200)
        totals = computer.result("yield", "usage")["totals"]
        assert {key: totals[key] for key in corpus.totals} == corpus.totals
        if not file_bytes:
            usage(computer, name)


def usage(computer: Computer, name: str) -> None:
    # Its price list is a download, which is not part of the job.
    computer.env["TOKSCALE_PRICING_CACHE_ONLY"] = "1"
    baseline = [str(TOKSCALE), "models", "--json", "--no-spinner", "-c", "claude,codex"]
    time_once(computer, baseline)
    ours, theirs = compare(computer, ["yield", "usage", "--json"], baseline, runs=9)
    report_ratio(f"usage, {name}", ours.median, "tokscale", theirs.median, 0.25)


def cpu_seconds(pid: int) -> float:
    threads = Path(f"/proc/{pid}/task").glob("*/schedstat")
    return sum(int(path.read_text().split()[0]) for path in threads) / 1e9


def following() -> None:
    with scratch_computer() as computer:
        for n in range(5_000):
            append(
                claude_file(computer, f"session-{n}", f"-project-{n % 200}"),
                turn(f"task {n}", LONG_AGO),
            )
        [large] = write_corpus(computer.home, 100_000_000, SEED, 100_000_000).files
        computer.run("yield", "login")
        computer.run("yield", "sync")
        pid = computer.result("yield", "daemon", "status")["pid"]

        delays = []
        for n in range(20):
            time.sleep(0.05)
            title = f"Title number {n}."
            append(
                large, turn("go") + b'{"type":"custom-title","customTitle":"%s"}\n' % title.encode()
            )
            start = time.perf_counter()
            eventually(lambda: title in computer.run("yield", "ps", "--json").stdout)  # noqa: B023
            delays.append(time.perf_counter() - start)
        delay = statistics.median(delays)
        report(
            "Line appended to 100 MB, until `ps` has shown it",
            duration(delay),
            "100 ms",
            delay <= 0.1,
        )

        # Long enough to hold one of the daemon's scans of every file.
        seconds = int(os.environ.get("YOKE_IDLE_SECONDS", "125"))
        before = cpu_seconds(pid)
        time.sleep(seconds)
        share, memory = (cpu_seconds(pid) - before) / seconds, process_megabytes(pid, "VmRSS")
        report(
            "Idle daemon, 5,000 session files",
            f"{share:.3%} of a core, {memory:.0f} MB",
            "0.2%, 40 MB",
            share < 0.002 and memory < 40,
        )


if __name__ == "__main__":
    first_sync("350 MB", 350_000_000)
    if os.environ.get("YOKE_LARGE"):
        first_sync("3.5 GB", 3_500_000_000, runs=1)
        first_sync("one 2 GB session", 2_000_000_000, file_bytes=2_000_000_000, runs=1)
    following()
