"""Times the link and `take`, for a 50 MB session in a repository of 50,000 files."""

import random
import shutil
import statistics
import time

from benchmarks.capture.corpus import ClaudeSession, Corpus, Language
from benchmarks.measure import SEED, duration, report, report_ratio, scratch_computer, time_once
from benchmarks.snapshots.snapshots_benchmark import make_repository

SESSION_BYTES = 50_000_000
LINKS, TAKES = 7, 3


def main() -> None:
    dice = random.Random(SEED)
    with scratch_computer() as computer:
        paths = make_repository(computer, dice)
        computer.git("remote", "add", "origin", "https://git.invalid/acme/shop")
        session = ClaudeSession(Language(dice), Corpus(), str(computer.cwd), time.time() - 86_400)
        transcript, turns = session.path(computer.home), session.turns()
        transcript.parent.mkdir(parents=True)
        with transcript.open("w") as file:
            while file.tell() < SESSION_BYTES:
                file.write(next(turns))
        computer.run("yield", "login", "--yes")
        computer.run("yield", "connect")
        computer.env["CLAUDE_CODE_SESSION_ID"] = session.id

        # In use, an earlier turn has had the checkout's first snapshot taken.
        first, links = time_once(computer, ["yield"]), []
        for path in dice.sample(paths, LINKS):
            path.write_text(f"changed {path}\n")
            with transcript.open("a") as file:
                file.write(next(turns))
            links.append(time_once(computer, ["yield", "--task", "go on"]))
        link = statistics.median(links)
        measured = f"{duration(link)} ({duration(first)} if the checkout has no snapshot yet)"
        report("Handoff link: 50 MB session, 50,000 files", measured, "300 ms", link <= 0.3)

        ours, theirs = [], []
        into = computer.home / "into"
        for handoff in computer.result("yield", "handoffs")["handoffs"][:TAKES]:
            ours.append(time_once(computer, ["yield", "take", handoff["id"], "--into", into]))
            shutil.rmtree(into)
            theirs.append(time_once(computer, ["git", "worktree", "add", "-fq", "--detach", into]))
            shutil.rmtree(into)
        taken, baseline = statistics.median(ours), statistics.median(theirs)
        report_ratio("`yield take` of the same", taken, "`git worktree add`", baseline, 1.5)


if __name__ == "__main__":
    main()
