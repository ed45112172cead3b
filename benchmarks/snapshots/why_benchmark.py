"""`yield why` over 350 MB of sessions that all worked in one repository, against ripgrep."""

import random
from datetime import timedelta

from benchmarks.measure import SEED, compare, report_ratio, scratch_computer
from yoke.e2e.rig.computer import prefix
from yoke.e2e.snapshots.session import Session

SESSIONS, TURNS, WRITES, WRITE_BYTES = 500, 12, 3, 19_000


def main() -> None:
    dice = random.Random(SEED)
    words = [dice.randbytes(dice.randint(1, 5)).hex() for _ in range(2000)]
    texts = [" ".join(dice.choices(words, k=WRITE_BYTES // 7)) for _ in range(200)]
    names = [f"src/m{n // 20}/file{n}.py" for n in range(400)]
    with scratch_computer() as computer:
        shop = computer.new_repository()
        for number in range(SESSIONS):
            session = Session(computer, shop, age=timedelta(hours=number + 1))
            for _ in range(TURNS):
                files = {name: dice.choice(texts) for name in dice.sample(names, WRITES)}
                session.work(" ".join(dice.choices(words, k=30)), files)
        computer.run("yield", "login", "--yes")
        name = dice.choice(names)
        assert computer.result("yield", "why", name)["turns"]
        search = [str(prefix("tools") / "bin/rg"), "-lF", name]
        why, ripgrep = compare(
            computer,
            ["yield", "why", name],
            [*search, f"{computer.home}/.claude/projects"],
            runs=21,
        )
        report_ratio("yield why, 350 MB of sessions", why.median, "rg -l", ripgrep.median, 1)


if __name__ == "__main__":
    main()
