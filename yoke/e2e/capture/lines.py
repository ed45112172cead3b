"""Lines as the agents write them, and reading back what was captured."""

import json
import uuid
from datetime import UTC, datetime
from pathlib import Path

from yoke.e2e.rig.computer import Computer, Word
from yoke.e2e.rig.steps import Json

ONE = "11111111-1111-4111-8111-111111111111"
TWO = "22222222-2222-4222-8222-222222222222"
LONG_AGO = "2026-01-01T10:00:00.000Z"


def line(record: dict[str, Json], at: str | None = None) -> bytes:
    stamp = at or datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
    return json.dumps(record | {"timestamp": stamp}, ensure_ascii=False).encode() + b"\n"


def user(text: Json, at: str | None = None, **more: Json) -> bytes:
    record = {"type": "user", "uuid": str(uuid.uuid4()), "cwd": "/home/dev/shop"}
    return line(record | {"message": {"role": "user", "content": text}} | more, at)


def assistant(
    text: Json, at: str | None = None, name: str = "", output: int = 5, **more: Json
) -> bytes:
    message = {
        "id": name or str(uuid.uuid4()),
        "model": "opus",
        "content": [{"type": "text", "text": text}] if isinstance(text, str) else text,
        "stop_reason": "end_turn" if isinstance(text, str) else "tool_use",
        "usage": {"input_tokens": 1, "output_tokens": output},
    }
    return line({"type": "assistant", "uuid": str(uuid.uuid4()), "message": message} | more, at)


def turn(prompt: str, at: str | None = None, **more: Json) -> bytes:
    return user(prompt, at, **more) + assistant(f"Did: {prompt}", at, **more)


def codex(kind: str, at: str | None = None, **payload: Json) -> bytes:
    return line({"type": kind, "payload": payload}, at)


def codex_turn(prompt: str, at: str | None = None, paginated: bool = False) -> bytes:
    item = {"type": "UserMessage", "content": [{"type": "text", "text": prompt}]}
    content = [{"type": "input_text", "text": prompt}]
    return (
        codex("event_msg", at, type="task_started")
        + codex("response_item", at, type="message", role="user", content=content)
        + (
            codex("event_msg", at, type="item_completed", item=item)
            if paginated
            else codex("event_msg", at, type="user_message", message=prompt)
        )
        + codex("event_msg", at, type="task_complete", last_agent_message=f"Did: {prompt}")
    )


def claude_file(computer: Computer, session: str = ONE, slug: str = "-shop") -> Path:
    return computer.home / f".claude/projects/{slug}/{session}.jsonl"


def codex_file(computer: Computer, session: str = ONE) -> Path:
    return computer.home / f".codex/sessions/2026/01/01/rollout-2026-01-01T10-00-00-{session}.jsonl"


def append(path: Path, data: bytes) -> bytes:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab") as file:
        file.write(data)
    return data


def log_in_without_daemon(computer: Computer, *options: Word) -> None:
    computer.run("yield", "login", *options)
    computer.run("yield", "daemon", "stop")


def raw(computer: Computer, session: str = ONE) -> bytes | None:
    """None if the session is not captured."""
    with computer.start("yield", "session", "read", session, "--raw") as process:
        assert process.stdout
        data: bytes = process.stdout.buffer.read()  # type: ignore[attr-defined]
    return data if process.returncode == 0 else None


def read(computer: Computer, session: str = ONE, *options: Word) -> Json:
    return computer.result("yield", "session", "read", session, *options)


def prompts(computer: Computer, session: str = ONE) -> list[tuple[int, str]]:
    entries = read(computer, session)["entries"]
    return [(e["turn"], e["text"]) for e in entries if e["kind"].upper() == "USER"]


def found(computer: Computer, words: str) -> list[str]:
    return [hit["id"] for hit in computer.result("yield", "search", words)["sessions"]]
