"""Writes Claude Code session files, for cases that need exact words or times."""

import json
import re
import uuid
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path

from yoke.e2e.rig.computer import Computer
from yoke.e2e.rig.steps import Json


class Transcript:
    """A session that began `age` ago. Each line is a millisecond after the one before."""

    def __init__(
        self, computer: Computer, folder: Path | None = None, age: timedelta = timedelta(minutes=1)
    ) -> None:
        self.id = str(uuid.uuid4())
        self.folder = folder or computer.cwd
        self.time = datetime.now(UTC) - age
        slug = re.sub("[^A-Za-z0-9]", "-", str(self.folder))
        self.path = computer.home / ".claude/projects" / slug / f"{self.id}.jsonl"
        self._common: Json = {"sessionId": self.id, "cwd": str(self.folder), "entrypoint": "cli"}

    def subagent(self, computer: Computer) -> "Transcript":
        child = Transcript(computer, self.folder)
        name = "a" + uuid.uuid4().hex[:16]
        child.path = self.path.with_suffix("") / "subagents" / f"agent-{name}.jsonl"
        child._common = self._common | {"isSidechain": True, "agentId": name}
        return child

    def append(self, line: Json) -> "Transcript":
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("a") as file:
            file.write(json.dumps(line, separators=(",", ":")) + "\n")
        return self

    def _message(self, role: str, content: Json, **members: Json) -> "Transcript":
        self.time += timedelta(milliseconds=1)
        stamp = self.time.isoformat(timespec="milliseconds").replace("+00:00", "Z")
        message = {"role": role, "content": content, **members}
        line = {"type": role, "message": message, "uuid": str(uuid.uuid4()), "timestamp": stamp}
        return self.append(line | self._common)

    def title(self, text: str) -> "Transcript":
        return self.append({"type": "custom-title", "customTitle": text, "sessionId": self.id})

    def prompt(self, text: str) -> "Transcript":
        return self._message("user", text)

    def call(self, tool: str, arguments: Json) -> str:
        call_id = "toolu_" + uuid.uuid4().hex
        block = {"type": "tool_use", "id": call_id, "name": tool, "input": arguments}
        self._message("assistant", [block], id=call_id, stop_reason="tool_use")
        return call_id

    def turn(self, prompt: str, answer: str = "Done.", files: Sequence[str] = ()) -> "Transcript":
        self.prompt(prompt)
        for name in files:
            call_id = self.call("Write", {"file_path": str(self.folder / name), "content": ""})
            self._message("user", [{"type": "tool_result", "tool_use_id": call_id, "content": ""}])
        text = [{"type": "text", "text": answer}]
        return self._message("assistant", text, id=str(uuid.uuid4()), stop_reason="end_turn")


def log_in(computer: Computer) -> None:
    """Turns capture on, and returns once the files that exist are in the store."""
    computer.run("yield", "login", "--yes")
    computer.run("yield", "sync")
