from pathlib import Path

from yoke.e2e.failover.fleet import GO_ON, OTHER, fall_back, finished, moves
from yoke.e2e.heartbeat.cursor import Cursor
from yoke.e2e.launch.workers import MODELS, both_agents, create, get, onboard
from yoke.e2e.rig.computer import eventually
from yoke.e2e.rig.steps import Say, Shell, UsageLimit, Write

pytest_plugins = ["yoke.e2e.rig.fixtures"]


def with_both(computer, model, agent, other_billing="plan"):
    computer.configure(machine_name="laptop")
    getattr(computer, f"install_{OTHER[agent]}")(model, other_billing)
    onboard(computer, model, agent)


def await_waiting(computer, launch):
    def waits():
        now = get(computer, launch)
        assert now["state"] not in ("failed", "succeeded"), now
        return now if "resumes_at" in now["runs"][-1].get("move", {}) else None

    return eventually(waits)


@both_agents
def test_a_worker_finishes_on_the_other_agent(computer, model, agent):
    with_both(computer, model, agent)
    fall_back(computer, agent)
    computer.run("yoke", "items", "create", "Add refunds", "--body", "The word is heron.")
    claim = Shell("yoke claims work acquire --item SHOP-1")
    model.script("is heron", claim, Write("refund.py", "HALF = 1\n"), UsageLimit())
    model.script(GO_ON, Shell("git add refund.py && git commit -qm Refunds"), Say("Finished."))
    launch = finished(computer, create(computer, "--item", "SHOP-1", "--surface", f"{agent}-cli"))

    assert (launch["answer"], moves(launch)) == ("Finished.", [("fallback", "laptop")])
    resumed = model.saw(GO_ON)[0]
    assert (resumed.vendor, resumed.model) == (OTHER[agent], MODELS[OTHER[agent]])
    assert "heron" in resumed.text
    assert "refund.py" in resumed.text
    assert computer.git("show", f"{launch['branch']}:refund.py") == "HALF = 1"
    claim = computer.result("yoke", "items", "get", "SHOP-1")["claim"]
    assert claim["session_id"] == launch["session_id"]
    first, second = (run["progress"] for run in launch["runs"])
    assert first["session_id"] != second["session_id"]
    shown = computer.run("yoke", "launch", "get", launch["id"]).stdout
    assert f"Failover 1: {agent}-cli" in shown
    assert f"the fallback {OTHER[agent]}-cli" in shown


@both_agents
def test_with_no_fallback_it_resumes_at_the_reset(computer, model, agent):
    with_both(computer, model, agent)
    task = model.script("Remember heron", UsageLimit(resets_in=4))
    model.script(GO_ON, Say("Finished."))
    launch = create(computer, task, "--surface", f"{agent}-cli", "--wait")
    assert moves(launch) == [("reset", "laptop")]
    first, second = launch["runs"]
    assert second["created_at"][:19] >= second["move"]["origin"]["resets_at"][:19]
    assert second["progress"]["session_id"] == first["progress"]["session_id"]
    assert task in model.saw(GO_ON)[0].text
    assert {(r.vendor, r.model) for r in model.saw(task)} == {(agent, launch["served"]["model"])}


def test_it_spends_only_what_the_config_names(computer, model):
    with_both(computer, model, "claude", other_billing="api_key")
    fall_back(computer, "claude")
    model.script(GO_ON, Say("Finished."))
    launch = await_waiting(computer, create(computer, model.script("Try", UsageLimit())))
    assert "waits until" in computer.run("yield", "inbox").stdout
    assert computer.result("yoke", "launch", "list", "--state", "waiting")["launches"]
    assert not model.saw(GO_ON)

    fallbacks = {"fallbacks": [f"codex-cli:{MODELS['codex']}"]}
    routing = {"claude-cli": fallbacks, "codex-cli": {"allow_api_key": True}}
    computer.configure(session_model_routing=routing)
    launch = computer.result("yoke", "launch", "retry", launch["id"], "--wait")
    assert (launch["billing"], launch["answer"]) == ("api_key", "Finished.")


def test_a_named_model_waits_and_can_be_cancelled(computer, model):
    with_both(computer, model, "codex")
    fall_back(computer, "codex")
    launch = create(computer, model.script("Try", UsageLimit()), "--model", MODELS["codex"])
    await_waiting(computer, launch)
    assert computer.result("yoke", "launch", "cancel", launch["id"])["state"] == "cancelled"
    assert not model.saw(GO_ON)


def test_an_agent_that_takes_no_conversation_gets_the_task_and_the_files(computer, model):
    Cursor(computer, writes={"rest.txt": "rest\n"})
    onboard(computer, model, "codex")
    fall_back(computer, "codex", to="cursor-cli:auto")
    task = model.script("Write both halves", Write("half.txt", "half\n"), UsageLimit())
    launch = create(computer, task, "--surface", "codex-cli", "--wait")
    assert {"half.txt", "rest.txt"} <= {path.name for path in Path(launch["directory"]).iterdir()}
    assert "not the conversation" in computer.run("yoke", "launch", "logs", launch["id"]).stdout
    sent = computer.yoke_home / "launcher/runs" / launch["runs"][-1]["id"] / "task"
    assert sent.read_text().startswith(task)


@both_agents
def test_a_persons_session_gets_the_command_that_continues_it(computer, model, agent):
    with_both(computer, model, agent)
    computer.run("yield", "login", "--yes")
    computer.run("yoke", "launch", "preview")
    task = model.script("Remember heron", Write("half.txt", "half\n"), UsageLimit())
    computer.ask(agent, task, code=1)

    def entries():
        inbox = computer.result("yield", "inbox")["entries"]
        return [entry for entry in inbox if entry["kind"] == "usage_limit"]

    [entry] = eventually(entries)
    *command, last = entry["command"].split()
    assert (command[-1].removesuffix("-code"), last) == (OTHER[agent], "--open")
    assert "resume" in computer.run(*command).stdout
    refused = computer.refusal("yoke", "launch", "create", "x", "--surface", f"{agent}-cli")
    assert "exhausted" in refused["code"]
