"""What the scripted model can answer. A step means the same to Claude Code and to Codex."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

type Json = Any


@dataclass
class Request:
    """One call that an agent made to the model."""

    vendor: str  # "claude" or "codex"
    headers: dict[str, str]
    body: Json
    text: str  # Every string of the conversation, one after another.

    @property
    def model(self) -> str:
        return str(self.body["model"])

    @property
    def effort(self) -> str | None:
        options = self.body.get("output_config") or self.body.get("reasoning") or {}
        effort: str | None = options.get("effort")
        return effort


@dataclass(kw_only=True)
class Answer:
    served: str | None = None  # The model to name in the reply, if not the one asked for.
    headers: dict[str, str] = field(default_factory=dict)
    hold: threading.Event | None = None  # The reply waits until this is set.


@dataclass
class Say(Answer):
    """Ends the turn."""

    text: str


@dataclass
class Shell(Answer):
    command: str


@dataclass
class Write(Answer):
    """Writes a file, absolute or relative to the agent's folder, with the agent's own tool."""

    path: str
    content: str


@dataclass
class Tool(Answer):
    """Any of the vendor's own tools. Codex takes a string for a free-form one."""

    name: str
    input: Json
    namespace: str | None = None


@dataclass
class Fail(Answer):
    status: int
    message: str
    type: str = "invalid_request_error"
    extra: dict[str, Json] = field(default_factory=dict)  # More members of the error.


@dataclass
class UsageLimit(Answer):
    """The plan's five-hour window is spent."""

    resets_in: int = 7200


# A function chooses its answer from the request.
type Step = Answer | Callable[[Request], Answer]
