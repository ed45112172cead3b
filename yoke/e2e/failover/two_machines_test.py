from pathlib import Path

import pytest

from yoke.e2e.failover.fleet import GO_ON, fall_back, files_of, finished, listen, moves
from yoke.e2e.launch.workers import create, get, onboard
from yoke.e2e.rig.computer import eventually
from yoke.e2e.rig.steps import Say, Shell, UsageLimit

pytest_plugins = ["yoke.e2e.rig.fixtures"]

WORK = Shell(
    "yoke claims work acquire --item SHOP-1; echo one > committed && git add committed"
    " && git commit -qm Half && printf 'a\\r\\n\\0' > loose && chmod +x loose && rm README.md"
)
ENDS = {"claude": UsageLimit(), "codex": Say("Finished.")}


@pytest.fixture
def connection():
    return "https"


def pair(new_computer, model, agent):
    """The laptop has Claude Code and the desk has `agent`. Neither has run `yield login`."""
    laptop, desk = new_computer("laptop"), new_computer("desk")
    shop = onboard(laptop, model, "claude")
    onboard(desk, model, agent, clone_of=shop)
    listen(desk)
    fall_back(laptop, "claude")
    laptop.run("yoke", "items", "create", "Add refunds", "--body", "The word is heron.")
    model.script("is heron", WORK, UsageLimit())
    model.script(GO_ON, Shell("git status --short > ~/seen"), Say("Finished."))
    return laptop, desk


def start(laptop):
    return create(laptop, "--item", "SHOP-1", "--surface", "claude-cli")


def await_reason(computer, launch, text):
    eventually(lambda: text in get(computer, launch)["runs"][-1].get("move", {}).get("reason", ""))


@pytest.mark.parametrize(("agent", "kind"), [("claude", "other_machine"), ("codex", "fallback")])
def test_the_work_moves_with_its_files_conversation_and_claim(new_computer, model, agent, kind):
    laptop, desk = pair(new_computer, model, agent)
    launch = finished(laptop, start(laptop))

    assert moves(launch) == [(kind, "desk")]
    old = launch["runs"][0]["progress"]["directory"]
    assert Path(launch["directory"]).is_relative_to(desk.yoke_home)
    assert files_of(launch["directory"]) == files_of(old)
    assert files_of(old)["loose"] == (b"a\r\n\0", 0o100)
    assert (desk.home / "seen").read_text() == " D README.md\n?? loose\n"
    assert desk.git("rev-parse", launch["branch"]) == laptop.git("rev-parse", launch["branch"])
    assert launch["changes"]["commits"] == 1
    resumed = model.saw(GO_ON)[0]
    assert "heron" in resumed.text
    assert "git add committed" in resumed.text
    assert agent == "codex" or resumed.model == model.saw("heron")[0].model
    claim = laptop.result("yoke", "items", "get", "SHOP-1")["claim"]
    assert claim["session_id"] == launch["session_id"]


def test_work_that_comes_back_leaves_its_first_worktree_alone(new_computer, model):
    laptop, desk = new_computer("laptop"), new_computer("desk")
    laptop.install_codex(model)
    onboard(desk, model, "claude", clone_of=onboard(laptop, model, "claude"))
    listen(desk)
    fall_back(laptop, "claude")
    laptop.run("yoke", "items", "create", "Add refunds", "--body", "The word is heron.")
    model.script("is heron", WORK, UsageLimit())
    model.script(GO_ON, Shell("echo more >> more"), lambda r: ENDS[r.vendor])
    launch = finished(laptop, start(laptop))
    assert moves(launch) == [("other_machine", "desk"), ("fallback", "laptop")]
    folders = [Path(run["progress"]["directory"]) / "more" for run in launch["runs"]]
    assert [f.read_text().count("more") if f.exists() else 0 for f in folders] == [0, 1, 2]


@pytest.mark.parametrize("privacy", [("pause",), ("exclude", "."), ("exclude", "private")])
def test_private_work_never_leaves(new_computer, model, privacy):
    laptop, desk = pair(new_computer, model, "claude")
    (laptop.cwd / "private").mkdir()
    laptop.run("yield", *privacy)
    launch = start(laptop)
    await_reason(laptop, launch, "It stays on laptop")
    assert get(laptop, launch)["state"] == "waiting"
    assert not model.saw(GO_ON)
    assert not (desk.yoke_home / "worktrees").exists()
    assert desk.result("yield", "gc", "--dry-run")["kept_snapshots"] == 0


def test_work_that_cannot_arrive_waits_where_it_was(new_computer, model):
    laptop, desk = pair(new_computer, model, "claude")
    (desk.yoke_home / "worktrees").write_text("in the way")
    launch = start(laptop)
    await_reason(laptop, launch, "did not start on desk")
    launch = get(laptop, launch)
    assert (launch["state"], launch["machine_name"]) == ("waiting", "laptop")
    assert (Path(launch["directory"]) / "loose").exists()
