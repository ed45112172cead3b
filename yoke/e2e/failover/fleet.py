"""Computers between which work moves."""

import json
from pathlib import Path

from yoke.e2e.launch.workers import MODELS, get
from yoke.e2e.rig.computer import Computer, eventually
from yoke.e2e.rig.steps import Json

GO_ON = "A usage limit interrupted your work"
OTHER = {"claude": "codex", "codex": "claude"}


def fall_back(computer: Computer, agent: str, to: str = "") -> None:
    """By default, to the other agent."""
    entry = to or f"{OTHER[agent]}-cli:{MODELS[OTHER[agent]]}"
    computer.configure(session_model_routing={f"{agent}-cli": {"fallbacks": [entry]}})


def listen(computer: Computer) -> None:
    """Starts its relay, and waits until it can take work."""
    computer.run("yoke", "relay", "start")

    def is_ready() -> bool:
        devices = computer.result("yield", "devices")["devices"]
        return any(d["name"] == computer.home.name and d["agents"] for d in devices)

    eventually(is_ready)


def finished(computer: Computer, launch: Json) -> Json:
    """Fails at once if it settles down to wait for quota."""

    def succeeded() -> Json:
        now = get(computer, launch)
        assert now["state"] != "failed", json.dumps(now)
        assert "resumes_at" not in now["runs"][-1].get("move", {}), json.dumps(now)
        return now if now["state"] == "succeeded" else None

    return eventually(succeeded)


def moves(launch: Json) -> list[tuple[str, str]]:
    return [(run["move"]["kind"], run["machine_name"]) for run in launch["runs"] if "move" in run]


def files_of(folder: str | Path) -> dict[str, tuple[bytes, int]]:
    root = Path(folder)
    paths = [p for p in root.rglob("*") if p.is_file() and ".git" not in p.relative_to(root).parts]
    return {str(p.relative_to(root)): (p.read_bytes(), p.stat().st_mode & 0o100) for p in paths}
