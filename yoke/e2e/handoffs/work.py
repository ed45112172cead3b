"""What the tests of handoffs share."""

import os
from pathlib import Path

from yoke.e2e.rig.computer import Computer, Word
from yoke.e2e.rig.steps import Json


def connect(computer: Computer, clone_of: Path | None = None, name: str = "shop") -> Path:
    """Turns capture on, in a repository that is connected to its project."""
    root = computer.new_repository(name, clone_of)
    computer.run("yield", "login", "--yes")
    computer.run("yield", "connect")
    return root


def give(computer: Computer, *options: Word) -> str:
    return str(computer.result("yield", *options)["handoff"]["link"])


def files_in(root: Path) -> dict[str, tuple[bytes, str]]:
    """Each file's bytes and kind, outside .git."""
    files = {}
    for folder, folders, names in root.walk():
        folders[:] = [name for name in folders if name != ".git"]
        for path in (folder / name for name in names):
            kind = "executable" if os.access(path, os.X_OK) else "plain"
            files[str(path.relative_to(root))] = (
                (os.fsencode(path.readlink()), "link")
                if path.is_symlink()
                else (path.read_bytes(), kind)
            )
    return files


def resume(computer: Computer, placed: Json, prompt: str, *options: Word) -> str:
    """Runs the printed command, made headless."""
    command = placed["resume_command"].replace("&& claude ", "&& claude -p ")
    command = command.replace("&& codex ", "&& codex exec --skip-git-repo-check ")
    return computer.run("sh", "-c", command + ' "$@"', "sh", prompt, *options).stdout


def needs_you(computer: Computer) -> list[tuple[str, str]]:
    entries = computer.result("yield", "ps")["needs_you"]
    return [(e["kind"], e["command"]) for e in entries if e["kind"].startswith("handoff")]
