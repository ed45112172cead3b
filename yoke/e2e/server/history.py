"""Fills a universe through real use, so that most tables have rows."""

from yoke.e2e.launch.workers import create, onboard
from yoke.e2e.rig.computer import Computer, eventually
from yoke.e2e.rig.model import ScriptedModel
from yoke.e2e.rig.steps import Json, Say, Write

PRIVATE = "zanzibar"  # In every prompt, answer, file name and file that only its account may see.


def work(computer: Computer, model: ScriptedModel) -> Json:
    """Files two items, launches a worker and captures it. Returns the launch."""
    onboard(computer, model, "codex")
    computer.run("yield", "login", "--yes")
    computer.run("yoke", "items", "create", "First")
    computer.run("yoke", "items", "create", "Second", "--depends-on", "SHOP-1")
    computer.run("yoke", "claims", "work", "acquire", "--item", "SHOP-1")
    steps = Write(f"{PRIVATE}.txt", f"{PRIVATE} inside\n"), Say(f"Wrote {PRIVATE}.")
    launch = create(computer, model.script(f"Describe {PRIVATE}", *steps), "--wait")
    computer.run("yield", "sync")
    diff = ["yield", "diff", launch["session_id"], "--turn", "1"]
    eventually(lambda: f"{PRIVATE} inside" in computer.run(*diff, code=None).stdout)
    return launch
