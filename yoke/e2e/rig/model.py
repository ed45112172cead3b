"""A scripted model on loopback, which the real Claude Code and Codex talk to."""

import contextlib
import json
import threading
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from yoke.e2e.rig.steps import Answer, Json, Request, Say, Step
from yoke.e2e.rig.wire import Reply, codex_usage, encode

VENDORS = {"/v1/messages": "claude", "/v1/responses": "codex"}
NOT_FOUND = Reply(404, "application/json", "{}", {})


def _strings(value: Json) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for member in value.values() if isinstance(value, dict) else value:
            yield from _strings(member)


class ScriptedModel:
    """Keeps no conversation state, so resumed and moved sessions work.

    The newest user message that holds a scripted phrase picks the script, and the number of tool
    results since then picks the step. The last step repeats. With no phrase it says "OK.".
    """

    def __init__(self) -> None:
        self.requests: list[Request] = []
        self.used_percent: dict[str, float] = {"claude": 42, "codex": 42}  # Of the 5-hour window.
        self._scripts: dict[str, tuple[Step, ...]] = {}
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _handler(self))
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def script(self, phrase: str, *steps: Step) -> str:
        """Returns the phrase, for use as the prompt."""
        self._scripts = {**self._scripts, phrase: steps}
        return phrase

    def saw(self, text: str, vendor: str | None = None) -> list[Request]:
        """The requests whose conversation held `text`."""
        return [r for r in list(self.requests) if text in r.text and vendor in (None, r.vendor)]

    def close(self) -> None:
        self._server.shutdown()
        self._server.server_close()

    def _step(self, history: list[Json]) -> Step:
        results = 0
        for item in reversed(history):
            content = item.get("content") or []
            blocks = [{"text": content}] if isinstance(content, str) else content
            if item.get("role") == "user":
                text = "\n".join(block.get("text", "") for block in blocks)
                if found := [phrase for phrase in self._scripts if phrase in text]:
                    steps = self._scripts[max(found, key=text.rfind)]
                    return steps[min(results, len(steps) - 1)]
            results += item.get("type", "").endswith("_call_output")
            results += sum(block.get("type") == "tool_result" for block in blocks)
        return Say("OK.")

    def reply(self, path: str, headers: dict[str, str], body: bytes) -> Reply:
        if path == "/backend-api/wham/usage":
            return codex_usage(self.used_percent["codex"])
        if path not in VENDORS or not body:
            return NOT_FOUND
        vendor, payload = VENDORS[path], json.loads(body)
        history = payload.get("messages") or payload["input"]
        request = Request(
            vendor, headers, payload, "\n".join(_strings([payload.get("system"), history]))
        )
        self.requests.append(request)
        step = self._step(history)
        answer = step if isinstance(step, Answer) else step(request)
        if answer.hold:
            answer.hold.wait(300)
        return encode(answer, request, self.used_percent[vendor])


def _handler(model: ScriptedModel) -> type[BaseHTTPRequestHandler]:
    class Handler(BaseHTTPRequestHandler):
        def log_message(self, *_: object) -> None:
            pass

        def serve(self) -> None:
            # An agent may be stopped in the middle of a request.
            with contextlib.suppress(ConnectionError, json.JSONDecodeError):
                body = self.rfile.read(int(self.headers.get("content-length", 0)))
                headers = {name.lower(): value for name, value in self.headers.items()}
                reply = model.reply(self.path.partition("?")[0], headers, body)
                data = reply.body.encode()
                self.send_response(reply.status)
                framing = {"content-type": reply.content_type, "content-length": str(len(data))}
                for name, value in (reply.headers | framing).items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(data)

        # It is also the agents' proxy, which refuses every other host.
        do_GET = do_HEAD = do_POST = do_CONNECT = serve

    return Handler
