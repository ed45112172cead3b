"""Writes a store with this version, for every later version to open.

usage: ./dev bazel run //yoke/e2e/stored:record -- "$PWD/yoke/e2e/stored/testdata/NAME.tar.xz"

Add one when a migration is added. Never replace one that was released.
"""

import json
import sys
import tarfile
import tempfile
from pathlib import Path

from yoke.e2e.capture.lines import ONE, append, claude_file, turn
from yoke.e2e.heartbeat.cursor import Cursor
from yoke.e2e.rig.computer import Computer


def record(computer: Computer, archive: Path) -> None:
    Cursor(computer, writes={"refund.py": "x = 1\n"}, answer="Added the refund.")
    computer.configure(machine_name="desk")
    shop = computer.new_repository()
    computer.run("yoke", "onboard", "--yes", "--prefix", "SHOP")
    computer.run("yield", "login")
    computer.run("yoke", "items", "create", "Round VAT once", "--body", "A cent off.")
    computer.run("yoke", "items", "create", "Show VAT", "--depends-on", "SHOP-1")
    computer.run("yoke", "claims", "work", "acquire", "--item", "SHOP-1")
    computer.run("yoke", "say", "--item", "SHOP-1", "Use the formatter")
    launch = computer.result("yoke", "launch", "create", "Add a refund", "--wait")

    computer.run("yoke", "project", "uninstall")
    (shop / "notes.txt").write_text("unsaved\n")
    raw = append(claude_file(computer), turn("Explain the café invoices", cwd=str(shop)))
    computer.run("yield", "sync")
    computer.run("yield", "--task", "Finish the notes", "--session", ONE)
    [handoff] = computer.result("yield", "handoffs")["handoffs"]
    computer.run("yoke", "relay", "stop")
    computer.run("yoke", "projects", "list")  # The last to close the store empties its log.
    computer.run("yield", "usage")

    facts = {"launch": launch["id"], "raw": raw.decode(), "handoff": handoff["id"]}
    facts["snapshot"] = handoff["snapshot_id"]
    (computer.yoke_home / "facts.json").write_text(json.dumps(facts))
    with tarfile.open(archive, "w:xz") as tar:
        for name in (
            "facts.json",
            "config.json",
            "machine_id",
            "store/main.db",
            "store/archive.db",
        ):
            tar.add(
                computer.yoke_home / name,
                name,
                filter=lambda f: f.replace(uname="", gname="", deep=False),
            )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        scratch = Computer(Path(folder) / "dev")
        try:
            record(scratch, Path(sys.argv[1]))
        finally:
            scratch.power_off()
