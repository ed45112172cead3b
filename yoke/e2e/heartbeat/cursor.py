"""Installs the stand-in for Cursor on a computer, and steers it."""

import json
import shlex
import sys
from pathlib import Path

from yoke.e2e.rig.computer import Computer
from yoke.e2e.rig.steps import Json

DEFAULTS = {
    "version": "2026.10.01-fd13201",
    "models": {
        "auto": "Auto",
        "composer-2.5": "Composer 2.5",
        "cursor-grok-4.6-medium": "Grok 4.6 Medium",
        "cursor-grok-4.6-high": "Grok 4.6 High",
        "cursor-grok-4.6-high-fast": "Grok 4.6  High Fast",
        "claude-opus-5-thinking-high": "Opus 5 1M Thinking",
    },
    "writes": {},  # What each turn writes: {path: text}.
    "answer": "Done.",
    "turn_error": "",  # Printed on stderr once a turn has begun; it then exits 1.
    "error": "",  # The same, before any listing or turn.
    "hang": False,
}


class Cursor:
    def __init__(self, computer: Computer, signed_in: bool = True, **state: Json) -> None:
        self._folder = computer.home / ".cursor"
        self._folder.mkdir(exist_ok=True)
        self._state: Json = dict(DEFAULTS)
        self.set(**state)
        if signed_in:
            self.sign_in()
        script = Path(__file__).with_name("cursor_agent.py").resolve()
        program = computer.bin / "cursor-agent"
        program.write_text(
            f'#!/bin/sh\nexec {shlex.join([sys.executable, "-IS", str(script)])} "$@"\n'
        )
        program.chmod(0o755)

    def sign_in(self) -> None:
        (self._folder / "auth.json").write_text("{}")

    def set(self, **state: Json) -> None:
        """Changes any of DEFAULTS."""
        self._state |= state
        (self._folder / "stand-in.new").write_text(json.dumps(self._state))
        (self._folder / "stand-in.new").replace(self._folder / "stand-in.json")

    def calls(self) -> list[Json]:
        """Each start so far: its argv, its prompt and the names of its variables."""
        log = self._folder / "stand-in.log"
        return [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []
