"""Writes a session file as Claude Code does, for tests that need to choose each moment."""

import json
import re
import uuid
from datetime import UTC, datetime, timedelta
from pathlib import Path

from yoke.e2e.rig.computer import Computer, eventually
from yoke.e2e.rig.steps import Json


class Session:
    def __init__(self, computer: Computer, folder: Path, age: timedelta = timedelta()) -> None:
        self.computer, self.folder, self.age = computer, folder, age
        self.id, self.turn = str(uuid.uuid4()), 0
        project = computer.home / ".claude/projects" / re.sub(r"\W", "-", str(folder))
        project.mkdir(parents=True, exist_ok=True)
        self.file = project / f"{self.id}.jsonl"

    def _append(self, role: str, content: Json, **message: Json) -> None:
        line = {
            "type": role,
            "uuid": str(uuid.uuid4()),
            "sessionId": self.id,
            "cwd": str(self.folder),
            "timestamp": (datetime.now(UTC) - self.age).isoformat(),
            "message": {"role": role, "content": content, **message},
        }
        with self.file.open("a") as file:
            file.write(json.dumps(line, separators=(",", ":")) + "\n")

    def prompt(self, text: str) -> None:
        self.turn += 1
        self._append("user", text)

    def write(self, name: str, content: str) -> None:
        path, call = self.folder / name, uuid.uuid4().hex
        arguments = {"file_path": str(path), "content": content}
        use = {"type": "tool_use", "id": call, "name": "Write", "input": arguments}
        self._append("assistant", [use], id=call, stop_reason="tool_use")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content)
        self._append("user", [{"type": "tool_result", "tool_use_id": call, "content": "ok"}])

    def answer(self, text: str = "Done.") -> None:
        content = [{"type": "text", "text": text}]
        self._append("assistant", content, id=uuid.uuid4().hex, stop_reason="end_turn")

    def work(self, prompt: str, files: dict[str, str]) -> None:
        self.prompt(prompt)
        for name, content in files.items():
            self.write(name, content)
        self.answer()

    def diff(self) -> Json:
        """Waits for the latest turn's snapshot."""
        return await_diff(self.computer, self.id, self.turn)


def await_diff(computer: Computer, session: str, turn: int) -> Json:
    argv = ["yield", "diff", session, "--turn", str(turn), "--json"]
    return eventually(lambda: json.loads(computer.run(*argv, code=None).stdout).get("result"), 30)
