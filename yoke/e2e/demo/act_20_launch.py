import json
from pathlib import Path

from yoke.e2e.demo.stage import Stage
from yoke.e2e.rig.steps import Say, Shell, Write

TITLE = "Route work and launch it"

ROUTING = {
    "claude-cli": {"tier1": "claude-opus-5", "tier2": "claude-sonnet-5"},
    "codex-cli": {"tier1": "gpt-6-astra", "tier2": "gpt-5.6-terra"},
}
REFUND = "def refund(order):\n    return {'order': order['id'], 'amount': -order['total']}\n"
CHANGELOG = "# Changes\n\n- Orders can be refunded.\n"


def launch(stage: Stage, surface: str, kind: str, task: str, file: str, content: str) -> str:
    """Returns the worker's branch."""
    commit = Shell(f"git add {file} && git commit -qm '{task}'")
    stage.model.script(task, Write(file, content), commit, Say(f"Committed {file}."))
    stage.show(
        "yoke", "launch", "create", "--surface", surface, "--work-kind", kind, "--wait", task
    )
    record = stage.laptop.result("yoke", "launch", "list")["launches"][0]
    assert stage.show("cat", Path(record["directory"]) / file) == content
    assert record["served"]["model"] == stage.model.saw(task)[-1].model
    return str(record["branch"])


def play(stage: Stage) -> None:
    stage.laptop.configure(session_model_routing=ROUTING)
    stage.tell("~/.yoke/config.json says which model each tier of work asks for:")
    for surface, tiers in ROUTING.items():
        print(f"  {surface}: {json.dumps(tiers)}")
    stage.show("yoke", "launch", "preview", "--work-kind", "difficult")

    stage.tell("Hard work goes to the strong model, simple work to the cheap one.")
    branches = [
        launch(stage, "claude-cli", "difficult", "Add refunds", "refund.py", REFUND),
        launch(stage, "codex-cli", "simple", "Start a changelog", "CHANGES.md", CHANGELOG),
    ]

    stage.tell("Each worker had a worktree of its own. Your checkout changes only when you merge.")
    assert not (stage.laptop.cwd / "refund.py").exists()
    stage.show("yoke", "launch", "list")
    stage.show("git", "merge", "--quiet", "--no-edit", *branches)
    assert stage.show("yoke", "worktrees", "prune").count("removed") == len(branches)
