"""Every page in a real browser. The cases are in pages.ts, so that they share one Chromium."""

import os
import tempfile
from pathlib import Path

import pytest

from yoke.e2e.rig.steps import Say, UsageLimit
from yoke.e2e.snapshots.session import Session
from yoke.e2e.ui.browser import drive
from yoke.e2e.ui.scene import set_scene

pytest_plugins = ["yoke.e2e.rig.fixtures"]

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture
def connection():
    return "https"


@pytest.fixture
def tmp_path():
    """A short one, since it shows in the screenshots."""
    with tempfile.TemporaryDirectory(prefix="", dir="/tmp") as folder:
        yield Path(folder)


def test_pages(server, new_computer, model):
    laptop, facts = set_scene(server, new_computer, model)
    if folder := os.environ.get("YOKE_SCREENSHOTS"):
        drive(laptop, "yoke/e2e/ui/screenshots.ts", facts | {"folder": folder})
    marked = Session(laptop, laptop.cwd)
    marked.work(f"{MARKUP} zeppelin", {f"{MARKUP}.txt": f"{MARKUP}\n"})
    marked.diff()
    long = Session(laptop, laptop.cwd)
    for number in range(1, 61):
        long.work(f"Question {number}.", {})
    laptop.run("yield", "sync")
    task = model.script("Say hello from the browser", Say(f"Hello {MARKUP}"))
    facts |= {"markup": MARKUP, "marked": marked.id, "long": long.id, "task": task}
    facts["limited"] = model.script("Run out of quota", UsageLimit())
    assert "fail 0" in drive(laptop, "yoke/e2e/ui/pages.ts", facts)
