"""Fires the installed hook entries as an agent would, for what real agents cannot be made to do."""

import json
import uuid
from pathlib import Path

from yoke.e2e.rig.computer import Computer
from yoke.e2e.rig.steps import Json


class Session:
    """A conversation of Claude Code in `folder`."""

    def __init__(self, computer: Computer, folder: Path | None = None) -> None:
        self.computer = computer
        self.id = str(uuid.uuid4())
        self.folder = folder or computer.cwd

    def payload(self, event: str, **fields: Json) -> str:
        common = {"session_id": self.id, "cwd": str(self.folder), "hook_event_name": event}
        return json.dumps(common | fields)

    def fire(self, event: str, **fields: Json) -> str:
        """What the hook puts before the model."""
        done = self.computer.run("yoke-hook", event, stdin=self.payload(event, **fields))
        assert not done.stderr
        if not done.stdout:
            return ""
        reply = json.loads(done.stdout)
        return str(reply.get("reason") or reply["hookSpecificOutput"]["additionalContext"])

    def yoke(self, *argv: str) -> Json:
        return self.computer.result("yoke", *argv, env={"CLAUDE_CODE_SESSION_ID": self.id})
