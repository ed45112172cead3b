"""What a release stored opens, whole, in this version."""

import json
import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

import pytest

from yoke.e2e.capture.lines import ONE, found, raw

pytest_plugins = ["yoke.e2e.rig.fixtures"]


@pytest.fixture(params=sorted(Path("yoke/e2e/stored/testdata").iterdir()), ids=lambda p: p.name)
def facts(computer, request):
    with tarfile.open(request.param) as tar:
        tar.extractall(computer.yoke_home, filter="data")
    return json.loads((computer.yoke_home / "facts.json").read_text())


def test_a_released_store_opens_whole(computer, facts, tmp_path):
    assert computer.run("yoke", "items", "get", "SHOP-1", "body").stdout == "A cent off.\n"
    assert "SHOP-1" in computer.run("yoke", "items", "get", "SHOP-2").stdout
    [claim] = computer.result("yoke", "claims", "work", "list", "--project", "SHOP")["claims"]
    assert claim["target"] == "SHOP-1"
    assert "WorkClaimed" in computer.run("yoke", "events", "query", "--item", "SHOP-1").stdout
    assert (
        computer.result("yoke", "launch", "get", facts["launch"])["answer"] == "Added the refund."
    )
    assert raw(computer) == facts["raw"].encode()
    assert found(computer, "cafe invoice") == [ONE]
    assert "Finish the notes" in computer.run("yield", "show", facts["handoff"]).stdout
    computer.run("yield", "restore", facts["snapshot"], "--into", tmp_path / "restored")
    assert (tmp_path / "restored/notes.txt").read_text() == "unsaved\n"
    made = computer.result("yoke", "items", "create", "New", "--project", "SHOP")
    assert made["ref"] == "SHOP-3"


def test_a_store_from_a_newer_version_is_refused_untouched(computer, facts):
    path = computer.yoke_home / "store/main.db"
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("INSERT INTO migrations VALUES ('items', 1000, 0)")
    before = path.read_bytes()
    assert (
        computer.refusal("yoke", "items", "create", "New", "--project", "SHOP")["code"]
        == "store_too_new"
    )
    assert path.read_bytes() == before
