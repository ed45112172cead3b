"""A launch from start to finish, on the real agents."""

import json
from pathlib import Path

import pytest

from yoke.e2e.heartbeat.cursor import Cursor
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
from yoke.e2e.rig.marks import on_every_connection
from yoke.e2e.rig.steps import Say, Shell, Tool, Write

pytest_plugins = ["yoke.e2e.rig.fixtures"]


@on_every_connection
@both_agents
def test_a_worker_runs_what_was_asked_in_its_own_worktree(computer, model, agent):
    shop = onboard(computer, model, agent)
    commit = Shell("git add a.txt && git commit -qm A && echo later > b.txt")
    task = model.script("Add a file", Write("a.txt", "one\n"), commit, Say("Added it."))
    launch = create(computer, task, "--model", MODELS[agent], "--reasoning-effort", "low", "--wait")

    assert {(r.model, r.effort) for r in model.saw(task)} == {(MODELS[agent], "low")}
    assert (launch["state"], launch["answer"]) == ("succeeded", "Added it.")
    assert launch["request"]["surface"] == ""
    assert launch["selection"]["surface"] == f"{agent}-cli"
    assert launch["selection"]["model_source"] == "explicit request"
    assert launch["served"]["model"] == MODELS[agent]
    assert launch["served"]["reasoning_effort"] == "low"
    assert launch["served"]["context_window"] > 100_000
    assert launch["runs"][0]["progress"]["exit_code"] == 0
    assert launch["runs"][0]["progress"]["meter"]["windows"][0]["used_percent"] == 42
    assert launch["changes"]["files"] == ["a.txt", "b.txt"]
    assert (launch["changes"]["commits"], launch["changes"]["uncommitted_files"]) == (1, 1)
    assert computer.git("show", f"{launch['branch']}:a.txt") == "one"
    assert not (shop / "a.txt").exists()

    session = computer.result("yoke", "sessions", "get", launch["session_id"])
    assert (session["launch_id"], session["state"]) == (launch["id"], "ended")
    assert session["requested"]["model"] == session["served"]["model"] == MODELS[agent]
    short = launch["id"][:8]
    assert (
        launch["branch"] in computer.run("yoke", "session-control", "launch", "get", short).stdout
    )
    assert short in computer.run("yoke", "launch", "list", "--state", "succeeded").stdout
    log = computer.run("yoke", "launch", "logs", short).stdout
    assert "git commit" in log
    assert log.endswith("Added it.\n")
    raw = computer.run("yoke", "launch", "logs", short, "--raw").stdout
    assert launch["session_id"] in raw
    assert all(json.loads(line) for line in raw.splitlines())


def test_the_cursor_stand_in_gets_its_exact_variant_and_the_bypass(computer):
    cursor = Cursor(computer, writes={"a.txt": "one\n"})
    computer.new_repository()
    computer.run("yoke", "onboard", "--yes")
    flags = ("--model", "cursor-grok-4.6", "--reasoning-effort", "high", "--wait")
    launch = create(computer, "Add a file", *flags)
    [call] = [call for call in cursor.calls() if "--print" in call["argv"]]
    assert {"--force", "--trust", "cursor-grok-4.6-high", launch["directory"]} <= set(call["argv"])
    assert call["prompt"] == "Add a file"
    assert (launch["answer"], launch["changes"]["files"]) == ("Done.", ["a.txt"])

    cursor.set(turn_error="Cannot use this model: x. Available models: auto")
    error = computer.refusal("yoke", "launch", "create", "Again", *flags)
    assert error["code"] == "model_combo_unsupported"


def test_tiers_and_machine_defaults_reach_the_model(computer, model):
    computer.configure(
        preferred_session_models={"claude-cli": "claude-sonnet-4-6[1m]"},
        preferred_session_reasoning_efforts={"claude-cli": "medium"},
    )
    onboard(computer, model, "claude")
    launch = create(computer, "By default", "--wait")
    [request] = model.saw("By default")
    assert (request.model, request.effort) == ("claude-sonnet-4-6", "medium")
    assert "context-1m" in request.headers["anthropic-beta"]
    assert "preferred_session_models" in launch["selection"]["model_source"]
    assert launch["served"]["context_window"] == 1_000_000

    computer.configure(session_model_routing={"claude-cli": {"tier2": "claude-sonnet-5"}})
    create(computer, "By tier", "--work-kind", "simple", "--wait")
    assert model.saw("By tier")[0].model == "claude-sonnet-5"


@both_agents
def test_a_task_too_big_for_argv_arrives_whole(computer, model, agent):
    onboard(computer, model, agent)
    task = "--help $(touch x) 'é\"\n" + "a line of the task\n" * 11_000 + "The end."
    launch = create(computer, "--stdin", "--wait", stdin="\ufeff" + task.replace("\n", "\r\n"))
    assert len(model.saw(task)) == 1
    assert launch["title"].startswith("--help")


def test_the_environment_is_the_listed_one(computer, model):
    computer.env |= {"PRIVATE_THING": "leak", "ANTHROPIC_API_KEY": "dummy-inherited"}
    onboard(computer, model, "claude")
    launch, release = start_held(computer, model, first=(Shell("yoke --version > version"),))
    variables = Path(f"/proc/{worker_pid(launch)}/environ").read_text().strip("\0").split("\0")
    environment = dict(variable.split("=", 1) for variable in variables)
    release.set()

    assert environment["YOKE_LAUNCH_ID"] == launch["id"]
    assert len(environment["YOKE_LAUNCH_TOKEN"]) == 32
    assert environment["BASH_DEFAULT_TIMEOUT_MS"] == environment["BASH_MAX_TIMEOUT_MS"] == "3600000"
    assert "PRIVATE_THING" not in environment
    assert (Path(launch["directory"]) / "version").read_text().startswith("yoke ")
    # The plan pays, so the key that the relay inherited reaches neither the worker nor a file.
    assert launch["billing"] == "plan"
    assert all("x-api-key" not in request.headers for request in model.requests)
    computer.run("grep", "-rq", "dummy-", computer.yoke_home, code=1)


def test_our_programs_are_on_the_path_of_the_shell_that_codex_chooses(computer, model):
    onboard(computer, model, "codex")
    # As Debian's /etc/profile does for a login shell.
    (computer.home / ".profile").write_text("export PATH=/usr/bin:/bin\n")
    run = Tool("exec", 'text(await tools.exec_command({cmd: "yoke --version > version"}));')
    launch = create(computer, model.script("Look", run, Say("Done.")), "--wait")
    assert (Path(launch["directory"]) / "version").read_text().startswith("yoke ")


@both_agents
def test_in_place_and_without_hooks(computer, model, agent):
    shop = onboard(computer, model, agent)
    (shop / ".claude/settings.json").write_text('{"disableAllHooks": true}')
    for config in computer.home.glob(".codex/config.toml"):
        config.write_text(config.read_text().replace("[features]", "[features]\nhooks = false"))
    computer.run("yoke", "relay", "stop")
    task = model.script("Here", Write("here.txt", "x\n"), Say("Done."))
    launch = create(computer, task, "--in-place", "--wait")
    assert (launch["directory"], launch["branch"]) == (str(shop), "")
    assert launch["session_id"]
    assert (shop / "here.txt").exists()
    events = computer.run("yoke", "events", "query", "--session", launch["session_id"]).stdout
    assert "LaunchBound" in events
    assert "ToolCall" not in events


def test_a_key_makes_racing_creates_one_launch(computer, model):
    onboard(computer, model, "codex")
    words = ("yoke", "launch", "create", "Only once", "--idempotency-key", "k", "--wait", "--json")
    racers = [computer.start(*words) for _ in range(6)]
    assert len({json.loads(racer.communicate()[0])["result"]["id"] for racer in racers}) == 1
    assert len(model.saw("Only once")) == 1
    other = computer.refusal("yoke", "launch", "create", "Another", "--idempotency-key", "k")
    assert other["code"] == "idempotency_conflict"


def test_workers_start_side_by_side(computer, model):
    onboard(computer, model, "codex")
    launches = [create(computer, f"Task {n}") for n in range(2)]
    assert len({await_state(computer, one, "succeeded")["directory"] for one in launches}) == 2


@both_agents
def test_cancel_ends_the_worker_and_its_commands_and_keeps_its_files(computer, model, agent):
    onboard(computer, model, agent)
    launch = create(
        computer, model.script("Sleep", Shell("echo $$ > p && mv p pid && exec sleep 600"))
    )
    pid_file = Path(await_state(computer, launch, "running")["directory"]) / "pid"
    eventually(pid_file.exists)
    computer.run("yoke", "launch", "cancel", launch["id"], "--reason", "no longer wanted")
    cancelled = await_state(computer, launch, "cancelled")
    assert "no longer wanted" in cancelled["failure"]["message"]
    assert worker_pid(cancelled) not in computer.processes()
    eventually(lambda: int(pid_file.read_text()) not in computer.processes(), 20)
    assert computer.refusal("yoke", "launch", "retry", launch["id"])["code"] == "invalid_state"


def test_refusals_are_those_of_preview_and_leave_nothing(computer, model):
    computer.configure(session_model_routing={"codex-cli": {"excluded": ["gpt-5.5"]}})
    onboard(computer, model, "codex")
    for flags in (["--context-window", "1m"], ["--model", "gpt-5.5"], ["--machine", "nowhere"]):
        words = ["--surface", "codex-cli", *flags]
        previewed = computer.run("yoke", "launch", "preview", *words, "--json", code=None).stdout
        assert f'"{computer.refusal("yoke", "launch", "create", "x", *words)["code"]}"' in previewed
    assert computer.refusal("yoke", "launch", "create", " ", code=2)["code"] == "usage"
    for task, code in (("x" * (2**20 + 1), "task_too_large"), ("a\0b", "task_not_text")):
        assert computer.refusal("yoke", "launch", "create", "--stdin", stdin=task)["code"] == code
    elsewhere = computer.refusal("yoke", "launch", "create", "x", cwd=computer.home)
    assert elsewhere["code"] == "project_required"
    assert computer.refusal("yoke", "launch", "get", "abc")["code"] == "launch_not_found"
    assert computer.result("yoke", "launch", "list")["launches"] == []


@pytest.mark.parametrize("base", ["older", "--force"])
def test_the_branch_starts_at_the_base(computer, model, base):
    onboard(computer, model, "codex")
    computer.git("branch", "older")
    computer.git("commit", "--allow-empty", "-qm", "Newer")
    launch = await_state(computer, create(computer, "x", f"--base={base}"), "succeeded", "failed")
    if base == "older":
        assert computer.git("rev-parse", launch["branch"]) == computer.git("rev-parse", "older")
    else:
        assert get(computer, launch)["failure"]["code"] == "base_not_found"
