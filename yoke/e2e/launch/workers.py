"""Launching workers in tests."""

import threading
from pathlib import Path

import pytest

from yoke.e2e.rig.computer import Computer, Word, eventually
from yoke.e2e.rig.model import ScriptedModel
from yoke.e2e.rig.steps import Json, Say, Step

MODELS = {"claude": "claude-opus-5", "codex": "gpt-5.6-sol"}
both_agents = pytest.mark.parametrize("agent", MODELS)


def onboard(
    computer: Computer,
    model: ScriptedModel,
    agent: str,
    billing: str | None = "plan",
    clone_of: Path | None = None,
) -> Path:
    """Installs the agent, and onboards a repository as the project SHOP."""
    getattr(computer, f"install_{agent}")(model, billing)
    shop = computer.new_repository(clone_of=clone_of)
    computer.run("yoke", "onboard", "--yes", "--prefix", "SHOP")
    return shop


def create(computer: Computer, *words: Word, **options: Json) -> Json:
    return computer.result("yoke", "launch", "create", *words, **options)


def get(computer: Computer, launch: Json) -> Json:
    return computer.result("yoke", "launch", "get", launch["id"])


def await_state(computer: Computer, launch: Json, *states: str) -> Json:
    def reached() -> Json:
        now = get(computer, launch)
        assert now["state"] in states or now["state"] not in ("succeeded", "failed"), now
        return now if now["state"] in states else None

    return eventually(reached)


def start_held(
    computer: Computer, model: ScriptedModel, *words: Word, first: tuple[Step, ...] = ()
) -> tuple[Json, threading.Event]:
    """A running worker that has done `first`, and ends its turn when the event is set."""
    release = threading.Event()
    task = model.script("Take your time", *first, Say("Finished at last.", hold=release))
    launch = create(computer, task, *words)
    eventually(lambda: len(model.saw(task)) > len(first))
    return await_state(computer, launch, "running"), release


def worker_pid(launch: Json) -> int:
    return int(launch["runs"][-1]["progress"]["process"]["pid"])


def relay_pid(computer: Computer) -> int:
    return int(computer.result("yoke", "relay", "status")["pid"])
