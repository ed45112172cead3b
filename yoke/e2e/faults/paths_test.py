"""Spaces, accents, quotes and newlines in the home, the repository and its files."""

import json
import os
from pathlib import Path
from shlex import quote

import pytest

from yoke.e2e.launch.workers import both_agents, create
from yoke.e2e.rig.computer import eventually
from yoke.e2e.rig.steps import Say, Shell
from yoke.e2e.snapshots.session import await_diff

pytest_plugins = ["yoke.e2e.rig.fixtures"]

FILE = 'données d\'été/a "b"\nc.txt'


@both_agents
@pytest.mark.parametrize("name", ["Zoë's café $HOME", "two\nlines"])
def test_the_whole_loop(new_computer, model, agent, name):
    computer = new_computer(name)
    computer.configure(machine_name="laptop")
    getattr(computer, f"install_{agent}")(model)
    shop = computer.new_repository(name)
    computer.run("yoke", "onboard", "--yes", "--prefix", "SHOP")
    computer.run("yield", "login", "--yes")
    assert computer.result("yoke", "project", "install", "--plan")["changes"] == []

    write = Shell(f"mkdir {quote(os.path.dirname(FILE))} && echo tall > {quote(FILE)}")
    task = model.script("add giraffes", write, Say("Added."))
    launch = create(computer, task, "--wait")
    assert (launch["state"], launch["changes"]["files"]) == ("succeeded", [FILE])
    session = computer.result("yoke", "sessions", "get", launch["session_id"])
    assert session["directory"] == launch["directory"]
    diff = await_diff(computer, launch["session_id"], 1)
    assert [file["path"] for file in diff["files"]] == [FILE]
    computer.run("git", "apply", stdin=computer.run("yield", "diff", launch["session_id"]).stdout)
    assert (shop / FILE).read_text() == "tall\n"
    assert eventually(lambda: computer.result("yield", "why", FILE)["turns"])[0]["turn"] == 1
    restored = Path(computer.result("yield", "restore", launch["session_id"])["directory"])
    assert (restored / FILE).read_text() == "tall\n"

    first = json.loads(computer.ask(agent, model.script("feed okapis", Say("Fed."))).split("\n")[0])
    own = first.get("session_id") or first["thread_id"]
    [found] = eventually(lambda: computer.result("yield", "search", "okapis")["sessions"])
    assert (found["id"], found["folder"]) == (own, str(shop))
    assert own in computer.result("yield", "forget", "--folder", shop, "--yes")["sessions"]
