import re
import threading

from yoke.e2e.demo.stage import Stage
from yoke.e2e.rig.computer import eventually
from yoke.e2e.rig.steps import Say, Shell, Write

TITLE = "Two agents share the work"


def file_item(stage: Stage, title: str, *options: str) -> str:
    shown = stage.show("yoke", "items", "create", title, *options)
    return str(re.findall(r"SHOP-\d+", shown)[0])


def play(stage: Stage) -> None:
    laptop, model = stage.laptop, stage.model
    receipts = file_item(stage, "Print receipts")
    taxes = file_item(stage, "Charge sales tax")
    file_item(stage, "Mail the receipts", "--depends-on", receipts)

    sent = threading.Event()
    launches = {}
    for agent, item, title in [
        ("claude", receipts, "Print receipts"),
        ("codex", taxes, "Charge sales tax"),
    ]:
        model.script(
            title,
            Shell(f"yoke claims work acquire --item {item}"),
            Write(f"{agent}.py", "CENTS = 100\n", hold=sent),
            Shell(f"git add {agent}.py && git commit -qm '{title}'"),
            Shell(f"yoke items update {item} --status done"),
            Say("Done."),
        )
        stage.show("yoke", "launch", "create", "--item", item, "--surface", f"{agent}-cli")
        launches[item] = laptop.result("yoke", "launch", "list")["launches"][0]["id"]
    eventually(lambda: laptop.result("yoke", "frontier", "list")["claimed"]["total"] == 2)

    stage.tell("Both are in the middle of a turn. Nobody else can take their items.")
    stage.show("yoke", "claims", "work", "acquire", "--item", taxes, code=1)
    stage.show("yoke", "say", "--item", taxes, "Round half up.")
    sent.set()
    records = [laptop.result("yoke", "launch", "get", i, "--wait") for i in launches.values()]
    assert model.saw("> Round half up.", "codex")
    stage.tell("A hook put that into Codex's running turn. A worker that has stopped is woken:")
    stage.show("yoke", "say", "--session", records[0]["session_id"], "Thanks, that is all.")
    eventually(lambda: model.saw("> Thanks, that is all.", "claude"))
    laptop.run("yoke", "launch", "get", records[0]["id"], "--wait")

    stage.tell("The third item waits until the work that it needs is merged.")
    assert records[0]["branch"] in stage.show("yoke", "frontier", "list")
    stage.show("git", "merge", "--quiet", "--no-edit", *(record["branch"] for record in records))
    assert "Mail the receipts" in stage.show("yoke", "board", "rebuild", "--print-only")
