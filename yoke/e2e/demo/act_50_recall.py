import shutil
from pathlib import Path

from yoke.e2e.demo.stage import Stage
from yoke.e2e.rig.computer import Computer, eventually
from yoke.e2e.rig.steps import Say, Write

TITLE = "Find, explain and continue earlier work"

ONCE = "seen = set()\n\ndef on_event(event):\n    if event['id'] in seen:\n        return\n"
SIGNED = "from signing import verify\n\n" + ONCE
WORK = [
    ("claude", "Stripe webhooks are handled twice", ONCE, "Events are now skipped once seen."),
    ("codex", "Check the signature of each event", SIGNED, "Events are verified first."),
]


def wait_until_explained(computer: Computer, prompt: str) -> None:
    eventually(lambda: prompt in computer.run("yield", "why", "hooks.py", code=None).stdout)


def play(stage: Stage) -> None:
    laptop, shop = stage.laptop, stage.laptop.cwd
    stage.show("yield", "login", "--yes")

    stage.tell("You work with both agents as usual, in a scratch clone. Both touch hooks.py.")
    scratch = laptop.new_repository("shop-scratch", clone_of=shop)
    for agent, prompt, content, answer in WORK:
        print(f"  {agent}: {prompt}")
        laptop.ask(agent, stage.model.script(prompt, Write("hooks.py", content), Say(answer)))
        laptop.run("yield", "sync")
        wait_until_explained(laptop, prompt)
    assert "hooks.py" in stage.show("yield", "ps", "--all")
    assert "Two sessions wrote hooks.py" in stage.show("yield", "inbox")
    assert WORK[0][1] in stage.show("yield", "why", "hooks.py")

    stage.tell("Later you remember the work, but not the words that you used.")
    assert "claude --resume" in stage.show("yield", "continue", "duplicate payment callbacks")

    stage.tell("Every turn has a snapshot, so deleting the clone loses nothing.")
    laptop.cwd = shop
    shutil.rmtree(scratch)
    shown = stage.show("yield", "continue", "duplicate payment callbacks")
    assert stage.show("cat", Path(shown.split()[-5]) / "hooks.py") == ONCE
