"""A stand-in for Cursor's command line, which cannot be installed for tests.

It follows Cursor's documented and publicly reported output, and was never compared with the real
program. ~/.cursor/stand-in.json holds its state; see cursor.py.
"""

import argparse
import json
import os
import signal
import sys
import uuid
from pathlib import Path

FOLDER = Path.home() / ".cursor"
STATE = json.loads((FOLDER / "stand-in.json").read_text())


def emit(session: str, kind: str, **fields: object) -> None:
    print(json.dumps({"type": kind, **fields, "session_id": session}), flush=True)


def message(role: str, text: str) -> dict[str, object]:
    return {"role": role, "content": [{"type": "text", "text": text}]}


def list_models() -> None:
    print("\x1b[2mAvailable models\x1b[22m\n")
    for model, label in STATE["models"].items():
        marks = " (current, default)" if model == "auto" else ""
        print(f"\x1b[36m{model}\x1b[39m \x1b[2m- {label}\x1b[22m{marks}")
    print("\nTip: use --model <id> (or /model <id> in interactive mode) to switch.")


def run_turn(args: argparse.Namespace, prompt: str) -> None:
    if args.model not in STATE["models"]:
        names = ", ".join(STATE["models"])
        sys.exit(f"Cannot use this model: {args.model}. Available models: {names}")
    if not (args.trust or args.force):
        sys.exit("Workspace Trust Required. Pass --trust, --yolo, or -f.")
    session, workspace = args.resume or str(uuid.uuid4()), Path(args.workspace).resolve()
    source = "env" if "CURSOR_API_KEY" in os.environ else "login"
    init = {"apiKeySource": source, "cwd": str(workspace), "model": STATE["models"][args.model]}
    emit(session, "system", subtype="init", **init, permissionMode="default")
    emit(session, "user", message=message("user", prompt))
    if STATE["turn_error"]:
        sys.exit(STATE["turn_error"])
    # Without --force it only proposes changes.
    for path, text in STATE["writes"].items() if args.force else ():
        call: dict[str, object] = {"args": {"path": path, "fileText": text}}
        tool = {"call_id": str(uuid.uuid4()), "tool_call": {"writeToolCall": call}}
        emit(session, "tool_call", subtype="started", **tool)
        (workspace / path).write_text(text)
        call["result"] = {"success": {"path": str(workspace / path), "fileSize": len(text)}}
        emit(session, "tool_call", subtype="completed", **tool)
    emit(session, "assistant", message=message("assistant", STATE["answer"]))
    times = {"duration_ms": 1, "duration_api_ms": 1}
    emit(session, "result", subtype="success", is_error=False, result=STATE["answer"], **times)


def main() -> None:
    parser = argparse.ArgumentParser(allow_abbrev=False)
    for switch in ["--version", "--list-models", "--trust", "--force -f --yolo", "--print -p"]:
        parser.add_argument(*switch.split(), action="store_true")
    parser.add_argument("--output-format", choices=["stream-json"])
    parser.add_argument("--model", default="auto")
    parser.add_argument("--workspace", default=".")
    parser.add_argument("--resume")
    parser.add_argument("words", nargs="*")
    args = parser.parse_args()
    prompt = (" ".join(args.words) or sys.stdin.read()) if args.print else ""
    with (FOLDER / "stand-in.log").open("a") as log:
        call = {"argv": sys.argv[1:], "prompt": prompt, "variables": sorted(os.environ)}
        log.write(json.dumps(call) + "\n")

    signed_in = (FOLDER / "auth.json").exists() or "CURSOR_API_KEY" in os.environ
    if args.version:
        print(STATE["version"])
    elif args.words == ["status"]:
        print("✓ Logged in as dev@example.com" if signed_in else "Not logged in")
    elif not signed_in:
        sys.exit("Error: Authentication required. Run 'agent login', or set CURSOR_API_KEY.")
    elif STATE["hang"]:
        signal.pause()
    elif STATE["error"]:
        sys.exit(STATE["error"])
    elif args.list_models:
        list_models()
    elif args.print:
        run_turn(args, prompt)
    else:
        sys.exit("The stand-in has no terminal UI.")


if __name__ == "__main__":
    main()
