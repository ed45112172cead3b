"""Plays the first act, then all the others or those whose file names hold an argument."""

import contextlib
import importlib
import sys
import tempfile
from pathlib import Path

from yoke.e2e.demo.stage import Stage


def play(folder: Path, wanted: list[str]) -> None:
    first, *others = sorted(path.stem for path in Path(__file__).parent.glob("act_*.py"))
    for word in wanted:
        if not any(word in name for name in [first, *others]):
            sys.exit(f"There is no act {word}. There are: {', '.join([first, *others])}")
    chosen = [name for name in others if not wanted or any(word in name for word in wanted)]
    with contextlib.closing(Stage(folder)) as stage:
        stage.tell(
            "Yoke, Claude Code, Codex and git are real here. The model is scripted: a program on"
            " this computer answers in its place, so no account is needed and no quota is spent."
            " Everything happens in a scratch home, which is deleted afterwards."
        )
        for name in [first, *chosen]:
            act = importlib.import_module(f"yoke.e2e.demo.{name}")
            stage.heading(act.TITLE)
            act.play(stage)
        stage.heading("Your turn")
        stage.tell("Run ./dev install. Then, in a repository of yours: yoke onboard")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        play(Path(scratch), sys.argv[1:])
