"""Workers that are given items, woken and terminated, and the worktrees that they leave."""

from pathlib import Path

from yoke.e2e.launch.workers import (
    MODELS,
    await_state,
    both_agents,
    create,
    get,
    onboard,
    start_held,
    worker_pid,
)
from yoke.e2e.rig.computer import eventually
from yoke.e2e.rig.steps import Fail, Say, Shell

pytest_plugins = ["yoke.e2e.rig.fixtures"]

CLAIM = Shell("yoke claims work acquire --item SHOP-1")
COMMIT = "echo x > work && git add work && git commit -qm Work"


def test_an_item_learns_its_branch_and_its_dependant_waits_for_the_merge(computer, model):
    onboard(computer, model, "claude")
    computer.run("yoke", "items", "create", "Add refunds", "--body", "Whole orders only.")
    computer.run("yoke", "items", "create", "Announce them", "--depends-on", "SHOP-1")
    finish = Shell(f"{COMMIT} && yoke items update SHOP-1 --status done")
    model.script("Whole orders only.", CLAIM, finish, Say("Done."))
    launch = create(computer, "--item", "shop-1", "Be brief.", "--wait")

    assert model.saw("Be brief.")
    item = computer.result("yoke", "items", "get", "SHOP-1")
    assert (item["status"], item["branch"]) == ("done", launch["branch"])
    assert launch["branch"].startswith("yoke/shop-1-")
    assert (
        computer.refusal("yoke", "launch", "create", "--item", "SHOP-2")["code"] == "item_waiting"
    )
    computer.git("merge", "-q", launch["branch"])
    assert (Path(create(computer, "--item", "SHOP-2", "--wait")["directory"]) / "work").exists()


def test_an_item_has_one_worker_and_terminate_ends_it(computer, model):
    onboard(computer, model, "codex")
    computer.run("yoke", "items", "create", "Add refunds")
    launch, release = start_held(computer, model, "--item", "SHOP-1", first=(CLAIM,))
    second = computer.refusal("yoke", "launch", "create", "--item", "SHOP-1")
    assert second["code"] == "item_already_launched"
    computer.run("yoke", "sessions", "terminate", launch["session_id"], "--reason", "stuck")
    assert "stuck" in await_state(computer, launch, "cancelled")["failure"]["message"]
    assert worker_pid(launch) not in computer.processes()
    release.set()


def test_a_retry_inherits_the_claim(computer, model):
    onboard(computer, model, "codex")
    computer.run("yoke", "items", "create", "Add refunds")
    model.script("Add refunds", CLAIM, Fail(400, "Something broke."))
    launch = await_state(computer, create(computer, "--item", "SHOP-1"), "failed")
    model.script("Add refunds", Say("Later."))
    retried = computer.result("yoke", "launch", "retry", launch["id"], "--wait")
    assert retried["session_id"] != launch["session_id"]
    holder = computer.result("yoke", "items", "get", "SHOP-1")["claim"]["session_id"]
    assert holder == retried["session_id"]


@both_agents
def test_a_wake_restates_model_effort_folder_and_bypass(computer, model, agent):
    onboard(computer, model, agent)
    flags = ("--model", MODELS[agent], "--reasoning-effort", "low")
    launch = create(computer, "Remember the word heron.", *flags, "--wait")
    computer.run("yoke", "worktrees", "prune")
    assert not Path(launch["directory"]).exists()

    model.script("You have mail", Shell(f"{COMMIT} && pwd > ~/woken-in"), Say("Awake."))
    computer.run("yoke", "say", "--session", launch["session_id"], "One more thing")
    eventually(lambda: get(computer, launch)["answer"] == "Awake.")
    woken = get(computer, launch)
    last = model.requests[-1]
    assert "heron" in last.text
    assert (last.model, last.effort) == (MODELS[agent], "low")
    assert (computer.home / "woken-in").read_text().strip() == launch["directory"]
    assert [run["kind"] for run in woken["runs"]][:2] == ["launch", "wake"]
    assert (woken["session_id"], woken["changes"]["commits"]) == (launch["session_id"], 1)


def test_prune_never_deletes_work(computer, model):
    shop = onboard(computer, model, "codex")
    (shop / ".git/info/exclude").write_text("*.local\n")
    computer.git("config", "status.showUntrackedFiles", "no")
    launch, release = start_held(computer, model)
    folder = Path(launch["directory"])

    def kept_as():
        [entry] = computer.result("yoke", "worktrees", "prune")["worktrees"]
        assert folder.exists()
        return entry["state"]

    assert kept_as() == "running"
    release.set()
    await_state(computer, launch, "succeeded")
    (folder / "work").write_text("x\n")
    assert kept_as() == "uncommitted"
    computer.run("sh", "-c", COMMIT, cwd=folder)
    assert kept_as() == "unmerged"
    computer.run("sh", "-c", f"git merge -q --squash {launch['branch']} && git commit -qm Squashed")
    computer.git("update-index", "--assume-unchanged", "work", cwd=folder)
    assert kept_as() == "uncommitted"
    computer.git("update-index", "--no-assume-unchanged", "work", cwd=folder)
    (folder / "notes.local").write_text("x\n")
    assert kept_as() == "ignored_files"
    computer.run("yoke", "worktrees", "prune", "--include-ignored", "--dry-run")
    assert launch["branch"] in computer.run("yoke", "worktrees", "list").stdout
    computer.run("yoke", "worktrees", "prune", "--include-ignored")
    assert not folder.exists()
    assert computer.git("show", f"{launch['branch']}:work") == "x"
