"""Preview and the model list, from what the real agents report."""

from yoke.e2e.rig.marks import on_every_connection, on_shared_connections

pytest_plugins = ["yoke.e2e.rig.fixtures"]

PREVIEW = ["yoke", "launch", "preview"]


def onboard(computer, clone_of=None):
    repository = computer.new_repository(clone_of=clone_of)
    computer.run("yoke", "onboard", "--yes")
    return repository


@on_every_connection
def test_preview_works_straight_after_onboarding(computer, model):
    computer.install_codex(model)
    model.used_percent["codex"] = 38
    onboard(computer)
    decision = computer.result("yoke", "session-control", "launch", "preview")
    assert decision["selection"]["surface"] == "codex-cli"
    assert decision["selection"]["model_source"] == "vendor default"
    assert (decision["billing"], decision["pool"]["remaining_percent"]) == ("plan", 62)

    computer.run("yoke", "relay", "stop")
    computer.configure(preferred_session_reasoning_efforts={"codex-cli": "high"})
    text = computer.run(*PREVIEW, "--explain").stdout
    assert "preferred_session_reasoning_efforts.codex-cli" in text
    assert "62% left" in text
    assert "62% left" in computer.run("yoke", "machines", "list").stdout


def test_the_real_lists_decide_what_is_refused_and_yoke_route_agrees(computer, model):
    computer.install_claude(model)
    computer.install_codex(model)
    onboard(computer)
    claude, codex, cursor = computer.result("yoke", "launch", "--list-models")["surfaces"]
    assert [each["listing"]["status"] for each in (claude, codex, cursor)] == [
        "ok",
        "ok",
        "unknown",
    ]
    [opus] = [each for each in claude["listing"]["models"] if each["model"] == "opus"]
    gpt = codex["listing"]["models"][0]["model"]
    assert gpt in computer.run("yoke", "launch", "--list-models", "--surface", "codex-cli").stdout

    table = {"excluded": [opus["resolved_model"]], "tier1": "sonnet"}
    computer.configure(session_model_routing={"claude-cli": table})
    for flags, code in [
        (["--model", "opus"], "model_excluded"),
        (["--model", "gpt-none"], "codex_model_unsupported"),
        (["--model", gpt, "--context-window", "1m"], "codex_context_window_unsupported"),
        (["--surface", "cursor-cli"], "surface_absent"),
    ]:
        assert computer.refusal(*PREVIEW, *flags)["code"] == code

    flags = ["--surface", "claude-cli", "--context-window", "1M", "--reasoning-effort", "low"]
    decision = computer.result(*PREVIEW, *flags)
    assert decision["arguments"] == ["--model", "sonnet[1m]", "--effort", "low"]
    fleet = computer.home / "fleet.json"
    fleet.write_text(computer.run("yoke", "machines", "list", "--models", "--json").stdout)
    config = computer.yoke_home / "config.json"
    offline = computer.result("yoke-route", "--config", config, "--fleet", fleet, *flags)
    assert offline["selection"] == decision["selection"]


def test_an_empty_plan_falls_back_and_a_key_pays_only_when_allowed(computer, model):
    computer.install_claude(model, "api_key")
    computer.install_codex(model)
    model.used_percent["codex"] = 100
    table = {"codex-cli": {"fallbacks": ["claude-cli:sonnet"]}}
    computer.configure(session_model_routing=table)
    onboard(computer)
    assert computer.refusal(*PREVIEW)["code"] == "quota_exhausted"
    computer.configure(session_model_routing=table | {"claude-cli": {"allow_api_key": True}})
    decision = computer.result(*PREVIEW, "--surface", "codex-cli")
    assert (decision["outcome"], decision["billing"]) == ("assigned_fallback", "api_key")


@on_shared_connections
def test_defaults_come_from_the_machine_that_runs(new_computer, model):
    laptop, desk = new_computer("laptop"), new_computer("desk")
    desk.install_codex(model)
    desk.configure(preferred_session_reasoning_efforts={"codex-cli": "high"})
    laptop.configure(preferred_session_reasoning_efforts={"codex-cli": "low"})
    onboard(desk, clone_of=onboard(laptop))
    desk.run(*PREVIEW)
    decision = laptop.result(*PREVIEW)
    assert (decision["machine_name"], decision["selection"]["reasoning_effort"]) == ("desk", "high")


def test_history_can_be_replayed(computer, model):
    computer.install_codex(model)
    onboard(computer)
    computer.run("yoke", "launch", "create", "--wait", "Say hello")
    trace = computer.home / "trace.jsonl"
    trace.write_text(computer.run("yoke", "launch", "export-trace").stdout)
    computer.configure(session_model_routing={"codex-cli": {"tier1": "gpt-none"}})
    config = computer.yoke_home / "config.json"
    results = computer.result("yoke-route", "replay", "--trace", trace, "--config", config)
    assert [(each["placed"], each["refused"]) for each in results["results"]] == [(1, 0), (0, 1)]
