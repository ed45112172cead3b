import re
from pathlib import Path

from yoke.e2e.demo.stage import Stage
from yoke.e2e.rig.steps import Say, Write

TITLE = "Hand a conversation and its files to the other agent"


def play(stage: Stage) -> None:
    laptop, shop = stage.laptop, stage.laptop.cwd
    laptop.run("yield", "login", "--yes")
    clone = laptop.new_repository("shop-invoices", clone_of=shop)
    stage.tell("Claude Code has started on invoices. Nothing is committed.")
    steps = Write("invoice.py", "VAT = 0.2\n"), Say("Invoices now carry VAT at 20%.")
    laptop.ask("claude", stage.model.script("Put VAT on invoices", *steps))
    link = stage.show("yield", "--task", "add a test", "--to", "codex").split()[-1]

    stage.tell("On this computer or any other, the link brings back the files and the turns.")
    folder = Path(laptop.home, "invoices")
    [session] = re.findall(
        r"codex resume (\S+)", stage.show("yield", "take", link, "--into", folder)
    )
    laptop.cwd = folder
    steps = Write("invoice_test.py", "assert VAT == 0.2\n"), Say("The test is in.")
    laptop.ask("codex", stage.model.script("Carry on, please", *steps), "resume", session, "-")
    assert "VAT at 20%" in stage.model.saw("Carry on, please", "codex")[0].text
    stage.tell("Codex resumes it knowing what Claude Code said, and writes the test.")
    stage.show("yield", "done", "Added a test of the rate.")

    laptop.cwd = clone
    assert "1 file changed" in stage.show("yield", "pull", link)
    laptop.cwd = shop
