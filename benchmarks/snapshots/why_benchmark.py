"""`yield why` over sessions that all worked in one repository, against ripgrep."""

import random
from datetime import timedelta

from benchmarks.measure import SEED, compare, report_ratio, scratch_computer
from yoke.e2e.rig.computer import Word, prefix
from yoke.e2e.snapshots.session import Session

TURNS, WRITES, WRITE_BYTES = 12, 3, 19_000
SIZES = [("350 MB", range(500), 1), ("3.5 GB", range(500, 5000), 3)]


def main() -> None:
    dice = random.Random(SEED)
    words = [dice.randbytes(dice.randint(1, 5)).hex() for _ in range(2000)]
    texts = [" ".join(dice.choices(words, k=WRITE_BYTES // 7)) for _ in range(200)]
    names = [f"src/m{n // 20}/file{n}.py" for n in range(400)]
    with scratch_computer() as computer:
        shop = computer.new_repository()
        name = dice.choice(names)
        search: list[Word] = [prefix("tools") / "bin/rg", "-lF", name]
        for size, numbers, at_most in SIZES:
            for number in numbers:
                session = Session(computer, shop, age=timedelta(hours=number + 1))
                for _ in range(TURNS):
                    files = {path: dice.choice(texts) for path in dice.sample(names, WRITES)}
                    session.work(" ".join(dice.choices(words, k=30)), files)
            if numbers.start == 0:
                search += (computer.home / ".claude/projects").rglob("*.jsonl")
            computer.run("yield", "login", "--yes")
            computer.run("yield", "daemon", "stop")
            assert computer.result("yield", "why", name)["turns"]
            why, ripgrep = compare(computer, ["yield", "why", name], search, runs=21)
            job = f"`yield why` over {size}"
            report_ratio(job, why.median, "`rg -l` over 350 MB", ripgrep.median, at_most)


if __name__ == "__main__":
    main()
