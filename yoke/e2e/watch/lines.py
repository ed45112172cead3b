"""Reading what `yoke watch` prints."""

from pathlib import Path
from typing import IO

from yoke.e2e.rig.computer import Computer, Word

# For a child's script: waits until the test creates the file.
GATE = "while [ ! -e {} ]; do sleep 0.02; done"


def bodies(output: str, label: str = "") -> list[str]:
    """What follows `label` in each line that has it."""
    assert all(line.startswith("# watch_") for line in output.splitlines()), output
    found = [line.split(" ", 2)[2] for line in output.splitlines()]
    return [body.removeprefix(label) for body in found if body.startswith(label)]


def read_until(stream: IO[str], text: str) -> str:
    """The lines up to and including the first that holds `text`."""
    seen = ""
    while text not in (line := stream.readline()):
        assert line, f"no {text!r} in:\n{seen}"
        seen += line
    return seen + line


def captures(computer: Computer) -> tuple[Path, Path]:
    return computer.home / "out.raw", computer.home / "out.progress"


def watched(computer: Computer, script: str, *options: Word, wrapper: str = "run") -> list[Word]:
    """The command that runs a shell script into captures()."""
    raw, progress = captures(computer)
    files: list[Word] = ["--raw-capture", raw, "--progress-capture", progress]
    return ["yoke-watch", wrapper, *files, *options, "--", "sh", "-c", script]
