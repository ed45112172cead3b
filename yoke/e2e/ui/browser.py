"""Runs a Playwright script against a computer's workbench."""

import json
import shutil
import subprocess
import tempfile
from pathlib import Path

from yoke.e2e.rig.computer import Computer, prefix
from yoke.e2e.rig.postgres import free_port


def start_workbench(computer: Computer) -> str:
    return str(computer.result("yoke", "ui", "up", "--port", free_port())["url"])


def drive(computer: Computer, script: str, facts: dict[str, str]) -> str:
    """Returns what the script printed. It runs on the computer, and finds `facts` in `scene`."""
    chromium = shutil.which("chromium")
    assert chromium, "Chromium is not on PATH. On Debian: sudo apt-get install chromium"
    scene = facts | {"chromium": chromium, "modules": f"{prefix('test-browser')}/"}
    # Chromium makes a socket in its temporary folder, whose path must therefore be short.
    with tempfile.TemporaryDirectory(dir="/tmp") as short:
        done = subprocess.run(
            [prefix("tools") / "bin/node", Path(script).resolve()],
            cwd=computer.cwd,
            env=computer.env | {"YOKE_SCENE": json.dumps(scene), "TMPDIR": short},
            capture_output=True,
            text=True,
            check=False,
        )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout
