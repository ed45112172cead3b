"""Each way in which a vendor turns a worker away."""

import pytest

from yoke.e2e.launch.workers import MODELS, await_state, both_agents, create, get, onboard
from yoke.e2e.rig.steps import Fail, Say, Shell, UsageLimit

pytest_plugins = ["yoke.e2e.rig.fixtures"]


def failure(computer, *words):
    """The failed launch, after checking that --wait fails with its code."""
    error = computer.refusal("yoke", "launch", "create", *words, "--wait")
    launch = get(computer, computer.result("yoke", "launch", "list")["launches"][0])
    assert (launch["state"], launch["failure"]["code"]) == ("failed", error["code"])
    return launch


@both_agents
def test_a_refused_model_is_never_retried_under_defaults(computer, model, agent):
    onboard(computer, model, agent)
    said = "The requested model does not exist. \x1b[2J" + "More. " * 1000
    task = model.script("Try", Fail(400, said, extra={"code": "model_not_found", "param": "model"}))
    launch = failure(computer, task, "--model", MODELS[agent])
    assert launch["failure"]["code"] == "model_combo_unsupported"
    assert "does not exist" in launch["failure"]["vendor_message"]
    assert "\x1b" not in launch["failure"]["vendor_message"]
    assert len(launch["failure"]["vendor_message"]) <= 400

    model.script(task, Say("Now it works."))
    retried = computer.result("yoke", "launch", "retry", launch["id"], "--wait")
    assert [run["state"] for run in retried["runs"]] == ["failed", "succeeded"]
    assert retried["directory"] == launch["directory"]
    assert {request.model for request in model.saw(task)} == {MODELS[agent]}
    assert "--- retry" in computer.run("yoke", "launch", "logs", launch["id"]).stdout


def test_codex_is_refused_an_effort(computer, model):
    onboard(computer, model, "codex")
    refusal = Fail(400, "Unsupported value: 'xhigh'.", extra={"param": "reasoning.effort"})
    launch = failure(computer, model.script("Try", refusal), "--reasoning-effort", "xhigh")
    assert launch["failure"]["code"] == "model_combo_unsupported"
    assert launch["failure"]["vendor_message"] == "Unsupported value: 'xhigh'."


def test_claude_is_stopped_when_it_drops_an_effort(computer, model):
    onboard(computer, model, "claude")
    refusal = Fail(400, "This model does not support the effort parameter.")
    task = model.script("Try", lambda request: refusal if request.effort else Shell("sleep 600"))
    launch = failure(computer, task, "--model", "claude-opus-5-6", "--reasoning-effort", "high")
    assert launch["failure"]["code"] == "model_combo_unsupported"
    assert "no effort in place of high" in launch["failure"]["vendor_message"]


def test_claude_is_stopped_when_it_falls_back_from_an_alias(computer, model):
    onboard(computer, model, "claude")

    def only_older(request):
        newest = request.model == model.requests[0].model
        return Fail(404, "model: gone", "not_found_error") if newest else Shell("sleep 600")

    launch = failure(computer, model.script("Try", only_older), "--model", "opus")
    assert launch["failure"]["code"] == "model_combo_unsupported"
    assert "Switched to" in launch["failure"]["vendor_message"]


@pytest.mark.parametrize(("agent", "other"), [("claude", "claude-haiku-4-5"), ("codex", "gpt-5.5")])
def test_a_worker_that_is_served_another_model_is_stopped(computer, model, agent, other):
    onboard(computer, model, agent)
    task = model.script("Try", Shell("sleep 600", served=other))
    launch = failure(computer, task, "--model", MODELS[agent])
    assert launch["failure"]["code"] == "model_combo_unsupported"
    assert launch["served"]["model"] == other


def test_an_alias_and_a_dated_id_are_no_mismatch(computer, model):
    onboard(computer, model, "claude")
    task = model.script("Try", lambda request: Say("Hello.", served=request.model + "-20270101"))
    assert create(computer, task, "--model", "opus", "--wait")["served"]["model"].endswith("0101")


@both_agents
def test_a_rejected_key_fails_without_the_vendors_retries(computer, model, agent):
    onboard(computer, model, agent, "api_key")
    task = model.script("Try", Fail(401, "Incorrect API key provided.", "authentication_error"))
    launch = failure(computer, task)
    assert launch["failure"]["code"] == "signed_out"
    assert "login" in launch["failure"]["recovery_hint"]
    assert len(model.saw(task)) <= 4


@both_agents
def test_signed_out_is_refused_before_any_worker(computer, model, agent):
    onboard(computer, model, agent, None)
    error = computer.refusal("yoke", "launch", "create", "Try", "--surface", f"{agent}-cli")
    assert "signed_out" in error["code"]
    assert "login" in error["recovery_hint"]


@pytest.mark.parametrize(
    ("agent", "billing"), [("claude", "plan"), ("claude", "api_key"), ("codex", "plan")]
)
def test_a_usage_limit_stops_it_at_once_and_empties_the_pool(computer, model, agent, billing):
    onboard(computer, model, agent, billing)
    task = model.script("Try", UsageLimit())
    launch = await_state(computer, create(computer, task, "--model", MODELS[agent]), "waiting")
    assert launch["runs"][0]["progress"]["failure"]["code"] == "quota_exhausted"
    assert len(model.saw(task)) <= 4
    again = computer.refusal("yoke", "launch", "create", task, "--model", MODELS[agent])
    assert "exhausted" in again["code"]


@both_agents
def test_a_passing_429_is_not_exhaustion(computer, model, agent):
    onboard(computer, model, agent, "api_key")
    busy = Fail(429, "Too many requests this minute.", "rate_limit_error")
    task = model.script("Try", lambda _: busy if len(model.requests) == 1 else Say("Through."))
    launch = await_state(computer, create(computer, task), "succeeded", "failed")
    if agent == "codex":  # It does not try again by itself.
        assert launch["failure"]["code"] == "rate_limited"
        launch = computer.result("yoke", "launch", "retry", launch["id"], "--wait")
    assert launch["answer"] == "Through."


def wrap_claude(computer, script):
    """Puts a shell script in front of the real CLI, for the runs of workers only."""
    real = (computer.bin / "claude").resolve()
    (computer.bin / "claude").unlink()
    lines = f'#!/bin/sh\nREAL={real}\n[ -n "$YOKE_LAUNCH_ID" ] || exec $REAL "$@"\n{script}\n'
    (computer.bin / "claude").write_text(lines)
    (computer.bin / "claude").chmod(0o755)


def test_claude_refuses_root(computer, model):
    onboard(computer, model, "claude")
    if computer.run("unshare", "-r", "true", code=None).returncode:
        pytest.skip("there are no user namespaces in which to be root")
    wrap_claude(computer, 'exec unshare -r $REAL "$@"')
    assert failure(computer, "Try")["failure"]["code"] == "running_as_root"
    assert not model.requests


def test_the_bypass_disclaimer_is_reported(computer, model):
    onboard(computer, model, "claude")
    # Only a background session raises it.
    wrap_claude(computer, "exec $REAL --bg --dangerously-skip-permissions Try")
    problem = failure(computer, "Try")["failure"]
    assert problem["code"] == "permission_bypass_unaccepted"
    assert "claude --dangerously-skip-permissions" in problem["recovery_hint"]


def test_a_crash_before_the_conversation_keeps_its_last_words(computer, model):
    onboard(computer, model, "claude")
    wrap_claude(computer, 'exec $REAL --no-such-flag "$@"')
    problem = failure(computer, "Try")["failure"]
    assert problem["code"] == "native_exited_unregistered"
    assert "--no-such-flag" in problem["vendor_message"]


def test_the_relay_takes_only_a_registered_checkout(computer, model):
    shop = onboard(computer, model, "codex")
    task = model.script("Try", Fail(400, "Something else."))
    launch = failure(computer, task)
    assert launch["failure"]["code"] == "worker_failed"
    # The project stays on this machine, but in another folder than the launch names.
    other = computer.new_repository("other", clone_of=shop)
    computer.git("remote", "remove", "origin")
    computer.run("yoke", "onboard", "--yes")
    registry = computer.yoke_home / "checkouts.json"
    registry.write_text(registry.read_text().replace(f'"{shop}"', f'"{other}"'))
    error = computer.refusal("yoke", "launch", "retry", launch["id"], "--wait")
    assert error["code"] == "project_checkout_missing"
    assert str(shop) in error["message"]
    assert len(model.saw(task)) == 1
