"""The files and history that go with a handoff, and come back."""

import shutil
from pathlib import Path

import pytest

from yoke.e2e.handoffs.work import connect, files_in, give

pytest_plugins = ["yoke.e2e.rig.fixtures"]


def commit(computer, name, cwd=None):
    ((cwd or computer.cwd) / name).write_text(name)
    computer.git("add", name, cwd=cwd)
    computer.git("commit", "-qm", f"Add {name}", cwd=cwd)


def take(computer, link):
    return Path(computer.result("yield", "take", link)["directory"])


def state_of(computer, root):
    index = (root / ".git/index").read_bytes()
    return files_in(root), index, computer.git("rev-parse", "HEAD", cwd=root)


@pytest.fixture
def upstream(computer):
    computer.git("clone", "-q", "--bare", computer.new_repository("seed"), computer.home / "up.git")
    return computer.home / "up.git"


@pytest.mark.parametrize("connection", ["https"])
def test_history_unpushed_commits_and_uncommitted_files_arrive(computer, new_computer, upstream):
    desktop = new_computer("desktop")
    stale = connect(desktop, upstream)
    shop = connect(computer, upstream)
    commit(computer, "pushed")
    computer.git("push", "-q")
    computer.git("switch", "-qc", "feature/x")
    commit(computer, "unpushed")
    (shop / "README.md").unlink()
    (shop / "new").write_text("new")
    link = give(computer, "--no-session")

    before = files_in(stale / ".git")
    folder = take(desktop, link)
    assert files_in(stale / ".git") == before
    shutil.rmtree(stale)
    assert files_in(folder) == files_in(shop)
    for question in (["status", "--short"], ["log", "--format=%H"], ["branch", "--show-current"]):
        assert desktop.git(*question, cwd=folder) == computer.git(*question)
    assert desktop.git("remote", "get-url", "origin", cwd=folder) == str(upstream)
    assert desktop.git("remote", cwd=folder) == "origin"
    desktop.git("fsck", "--full", cwd=folder)


@pytest.mark.parametrize("connection", ["https"])
def test_a_take_that_fails_leaves_nothing_and_the_handoff_open(computer, new_computer, upstream):
    connect(computer, upstream)
    link = give(computer, "--no-session")
    desktop = new_computer("desktop")
    into = desktop.home / "into"
    assert desktop.refusal("yield", "take", link, "--into", into)["code"] == "commits_missing"
    assert not into.exists()
    desktop.new_repository(clone_of=upstream)
    assert desktop.refusal("yield", "take", link, "--into", ".")["code"] == "directory_not_empty"
    assert desktop.refusal("yield", "take", link, "--agent", "vim")["code"] == "agent_unknown"
    assert (take(desktop, link) / "README.md").exists()


@pytest.mark.parametrize("connection", ["https"])
@pytest.mark.parametrize("commits", [True, False])
def test_a_repository_without_a_remote_needs_no_clone(computer, new_computer, commits):
    shop = computer.new_repository()
    if not commits:
        computer.git("update-ref", "-d", "HEAD")
    computer.run("yield", "connect")
    desktop = new_computer("desktop")
    link = give(computer, "--no-session")
    folder = take(desktop, link)
    assert files_in(folder) == files_in(shop)
    (folder / "more").write_text("more")
    desktop.run("yield", "done", "ok", cwd=folder)
    assert (
        computer.git("show", computer.result("yield", "pull", link)["branch"] + ":more") == "more"
    )


@pytest.mark.parametrize("taker_commits", [False, True])
def test_the_result_comes_back_whole_and_changes_nothing(computer, taker_commits):
    shop = connect(computer)
    for name in ("gone", "tool"):
        commit(computer, name)
    (shop / "draft").write_text("one\n")
    (shop / ".gitignore").write_text("*.log\n")
    (shop / "kept.log").write_text("added by force")
    computer.git("add", "-f", "kept.log")
    link = give(computer, "--no-session", "--task", "Finish the draft")
    assert computer.refusal("yield", "pull", link)["code"] == "no_result"

    folder = take(computer, link)
    if taker_commits:
        commit(computer, "theirs", folder)
    (folder / "draft").write_bytes(b"one\r\ntwo")
    (folder / "gone").unlink()
    (folder / "tool").chmod(0o755)
    (folder / "pïc ture").write_bytes(bytes(range(256)))
    (folder / "link").symlink_to("../nowhere")
    computer.run("yield", "done", "Finished.", cwd=folder)

    before = state_of(computer, shop)
    branch = computer.result("yield", "pull", link)["branch"]
    assert computer.result("yield", "pull", link)["branch"] == branch
    patch = computer.result("yield", "pull", link, "--patch")["patch"]
    assert state_of(computer, shop) == before
    assert ("Add theirs" in computer.git("log", branch)) == taker_commits
    computer.git("worktree", "add", "-q", computer.home / "look", branch)
    assert files_in(computer.home / "look") == files_in(folder) | {
        ".git": files_in(computer.home / "look")[".git"]
    }
    computer.git("apply", patch)
    assert files_in(shop) == files_in(folder)

    (folder / "later").write_text("later")
    computer.run("yield", "done", "More.", cwd=folder)
    assert computer.result("yield", "pull", link)["branch"] == branch + "-2"
    computer.new_repository("unrelated")
    assert computer.refusal("yield", "pull", link)["code"] == "wrong_repository"


def test_clones_are_recognised_however_their_remote_is_spelled(computer):
    shop = computer.new_repository()
    computer.git("remote", "add", "origin", "git@git.invalid:Acme/shop.git")
    computer.run("yield", "login", "--yes")
    assert computer.refusal("yield", "--no-session")["code"] == "project_not_connected"
    project = computer.result("yield", "connect")["id"]
    computer.new_repository("other name")
    computer.git("remote", "add", "origin", "https://me@git.invalid/acme/shop/")
    assert computer.result("yield", "--no-session")["handoff"]["project_id"] == project
    assert computer.result("yield", "connect", cwd=shop)["id"] == project
