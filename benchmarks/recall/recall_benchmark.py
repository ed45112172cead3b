"""Times `yield search` and `yield ps` against `rg -l` over 350 MB of the same sessions.

Arguments are corpus sizes in MB; the default is 350 and 3500.
"""

import random
import sys
from pathlib import Path

from benchmarks.capture.corpus import Language, write_corpus
from benchmarks.measure import SEED, compare, report_ratio, scratch_computer
from yoke.e2e.recall.transcript import log_in
from yoke.e2e.rig.computer import Word, prefix

BASELINE_MB = 350


def first_files(files: list[Path], size: int) -> list[Path]:
    chosen = []
    for path in files:
        if size > 0:
            chosen.append(path)
            size -= path.stat().st_size
    return chosen


def measure(megabytes: int) -> None:
    with scratch_computer() as computer:
        corpus = write_corpus(computer.home, megabytes * 10**6, SEED)
        log_in(computer)
        words = Language(random.Random(SEED)).words  # The corpus's own, commonest first.
        rare = max(words[6000:6100], key=len)
        query = f"{words[20]} {words[400]} {rare}"
        assert len(computer.result("yield", "search", query)["sessions"]) == 10
        files = first_files(corpus.files, BASELINE_MB * 10**6)
        grep: list[Word] = [prefix("tools") / "bin/rg", "-l", rare, *files]
        jobs = {"search": ["yield", "search", query], "ps": ["yield", "ps"]}
        baseline, *timings = compare(computer, grep, *jobs.values(), runs=30)
        for name, timing in zip(jobs, timings, strict=True):
            report_ratio(
                f"`yield {name}` over {megabytes} MB",
                timing.median,
                f"`rg -l` over {BASELINE_MB} MB",
                baseline.median,
                at_most=1 if megabytes <= BASELINE_MB else 3,
            )


if __name__ == "__main__":
    for size in sys.argv[1:] or ["350", "3500"]:
        measure(int(size))
