"""Each vendor's wire format for a step."""

import json
import time
import uuid
from collections.abc import Iterator
from dataclasses import dataclass

from yoke.e2e.rig.steps import Answer, Fail, Json, Request, Say, Shell, Tool, UsageLimit, Write

WEEK = 7 * 86400


@dataclass
class Reply:
    status: int
    content_type: str
    body: str
    headers: dict[str, str]


def _id(prefix: str) -> str:
    return prefix + uuid.uuid4().hex[:20]


def _claude_events(answer: Answer, model: str) -> Iterator[Json]:
    match answer:
        case Shell():
            answer = Tool("Bash", {"command": answer.command})
        case Write():
            answer = Tool("Write", {"file_path": answer.path, "content": answer.content})
    block: Json
    if isinstance(answer, Tool):
        block = {"type": "tool_use", "id": _id("toolu_"), "name": answer.name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(answer.input)}
    else:
        assert isinstance(answer, Say)
        block = {"type": "text", "text": ""}
        delta = {"type": "text_delta", "text": answer.text}
    usage = {"input_tokens": 120, "output_tokens": 1, "cache_read_input_tokens": 400}
    message = {"id": _id("msg_"), "type": "message", "role": "assistant", "model": model}
    stop = "tool_use" if isinstance(answer, Tool) else "end_turn"
    yield {"type": "message_start", "message": {**message, "content": [], "usage": usage}}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    yield {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": {"output_tokens": 25}}
    yield {"type": "message_stop"}


def _codex_tool(name: str, arguments: Json, model: str) -> Tool:
    """Every bundled model but one reaches its tools through JavaScript."""
    if model == "gpt-5.5" or not model.startswith("gpt-"):
        return Tool(name, arguments)
    return Tool("exec", f"text(await tools.{name}({json.dumps(arguments)}));")


def _codex_events(answer: Answer, asked: str, model: str) -> Iterator[Json]:
    match answer:
        case Shell():
            arguments = {"cmd": answer.command, "login": False, "yield_time_ms": 30000}
            answer = _codex_tool("exec_command", arguments, asked)
        case Write():
            lines = "".join(f"+{line}\n" for line in answer.content.splitlines())
            patch = f"*** Begin Patch\n*** Add File: {answer.path}\n{lines}*** End Patch\n"
            answer = _codex_tool("apply_patch", patch, asked)
    item: Json
    if isinstance(answer, Tool):
        item = {"call_id": _id("call_"), "name": answer.name}
        if answer.namespace:
            item["namespace"] = answer.namespace
        if isinstance(answer.input, str):
            item |= {"type": "custom_tool_call", "input": answer.input}
        else:
            item |= {"type": "function_call", "arguments": json.dumps(answer.input)}
    else:
        assert isinstance(answer, Say)
        item = {"type": "message", "id": _id("msg_"), "role": "assistant", "phase": "final_answer"}
        item["content"] = [{"type": "output_text", "text": answer.text}]
    response = {"id": _id("resp_"), "model": model}
    usage = {"input_tokens": 520, "output_tokens": 25, "total_tokens": 545}
    yield {"type": "response.created", "response": response}
    yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": {**response, "usage": usage}}


def _quota_headers(vendor: str, used_percent: float, reset: int) -> dict[str, str]:
    weekly_reset = str(int(time.time()) + WEEK // 2)
    if vendor == "codex":
        return {
            "x-codex-primary-used-percent": str(used_percent),
            "x-codex-primary-window-minutes": "300",
            "x-codex-primary-reset-at": str(reset),
            "x-codex-secondary-used-percent": "17",
            "x-codex-secondary-window-minutes": "10080",
            "x-codex-secondary-reset-at": weekly_reset,
        }
    values = {
        "status": "rejected" if used_percent >= 100 else "allowed",
        "representative-claim": "five_hour",
        "reset": str(reset),
        "5h-utilization": str(used_percent / 100),
        "5h-reset": str(reset),
        "7d-utilization": "0.17",
        "7d-reset": weekly_reset,
    }
    return {f"anthropic-ratelimit-unified-{name}": value for name, value in values.items()}


def encode(answer: Answer, request: Request, used_percent: float) -> Reply:
    spent = isinstance(answer, UsageLimit)
    reset = int(time.time()) + (answer.resets_in if isinstance(answer, UsageLimit) else 7200)
    headers = _quota_headers(request.vendor, 100 if spent else used_percent, reset) | answer.headers
    if spent:
        kind = "usage_limit_reached" if request.vendor == "codex" else "rate_limit_error"
        answer = Fail(429, "Usage limit reached.", kind, {"plan_type": "plus", "resets_at": reset})
    if isinstance(answer, Fail):
        error = {"type": answer.type, "message": answer.message, **answer.extra}
        body = json.dumps({"type": "error", "error": error})
        return Reply(answer.status, "application/json", body, headers)
    model = answer.served or request.model
    if request.vendor == "claude":
        events = _claude_events(answer, model)
    else:
        events = _codex_events(answer, request.model, model)
        headers["openai-model"] = model
    body = "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
    return Reply(200, "text/event-stream", body, headers)


def codex_usage(used_percent: float) -> Reply:
    """What Codex's own meter reads when it is signed in to a plan."""

    def window(used: float, seconds: int, left: int) -> Json:
        times = {"reset_after_seconds": left, "reset_at": int(time.time()) + left}
        return {"used_percent": int(used), "limit_window_seconds": seconds, **times}

    limit = {
        "allowed": used_percent < 100,
        "limit_reached": used_percent >= 100,
        "primary_window": window(used_percent, 18000, 7200),
        "secondary_window": window(17, WEEK, WEEK // 2),
    }
    body = json.dumps({"plan_type": "plus", "rate_limit": limit})
    return Reply(200, "application/json", body, {})
