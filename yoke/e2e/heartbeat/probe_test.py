"""`yoke relay probe-models` on the real Claude Code and Codex, and on the stand-in for Cursor."""

import json

import pytest

from yoke.e2e.heartbeat.cursor import Cursor
from yoke.e2e.rig.wire import Reply

pytest_plugins = ["yoke.e2e.rig.fixtures"]


def probe(computer, surface):
    [reading] = computer.result("yoke", "relay", "probe-models", "--surface", surface)["surfaces"]
    return reading


def models(reading):
    return {entry["model"]: entry for entry in reading["listing"]["models"]}


def default_model(reading):
    [entry] = [entry for entry in reading["listing"]["models"] if entry["is_default"]]
    return entry["resolved_model"] or entry["model"]


def test_every_surface_has_a_reading_of_its_own(computer):
    surfaces = computer.result("yoke", "relay", "probe-models")["surfaces"]
    listings = {surface["surface"]: surface["listing"] for surface in surfaces}
    assert len(listings) == 8
    for name, listing in listings.items():
        cli = name.endswith("-cli")
        assert listing["status"] == ("unknown" if cli else "unsupported")
        assert ("not installed" if cli else name) in listing["reason"]
    error = computer.refusal("yoke", "relay", "probe-models", "--surface", "codex-web")
    assert error["code"] == "unsupported_surface"


@pytest.mark.parametrize("agent", ["claude", "codex"])
@pytest.mark.parametrize("billing", ["plan", "api_key", None])
def test_sign_in_and_billing(computer, model, agent, billing):
    getattr(computer, f"install_{agent}")(model, billing)
    reading = probe(computer, agent)
    assert reading["sign_in"] == ("signed_in" if billing else "signed_out")
    assert reading["billing"] == (billing or "unknown")
    assert reading["version"] in computer.run(agent, "--version").stdout.split()
    assert not reading["version_below_floor"]
    assert reading["listing"]["status"] == "ok"
    assert reading["listing"]["partial"] == (agent == "claude")
    assert not model.requests


def test_claude_is_probed_without_hooks_a_session_or_a_key_that_does_not_pay(computer, model):
    computer.install_claude(model, "plan")
    computer.env["ANTHROPIC_API_KEY"] = "dummy-key"
    path = computer.home / ".claude/settings.json"
    hooks = {"SessionStart": [{"hooks": [{"type": "command", "command": "touch ~/fired"}]}]}
    path.write_text(json.dumps(json.loads(path.read_text()) | {"hooks": hooks, "model": "sonnet"}))
    reading = probe(computer, "claude-cli")
    assert reading["billing"] == "plan"
    assert "high" in models(reading)["opus"]["reasoning_efforts"]
    assert default_model(reading).startswith("claude-sonnet-")
    assert not (computer.home / "fired").exists()
    assert not list((computer.home / ".claude").rglob("*.jsonl"))

    computer.configure(agent_environment=["ANTHROPIC_API_KEY"])
    assert probe(computer, "claude-cli")["billing"] == "api_key"


def test_claude_is_found_in_an_editors_extension(computer, model):
    computer.install_claude(model)
    folder = computer.home / ".vscode/extensions/anthropic.claude-code-2/resources/native-binary"
    folder.mkdir(parents=True)
    (computer.bin / "claude").rename(folder / "claude")
    assert probe(computer, "claude-cli")["sign_in"] == "signed_in"


def test_codex_meter_goes_stale_and_its_account_is_hashed(computer, model):
    account = {"id": "dummy", "account_routing_override": "NO_CONSTRAINT"}
    accounts = {"accounts": [account | {"workspace_backend_origin": "https://backend.invalid"}]}
    known, otherwise = Reply(200, "application/json", json.dumps(accounts), {}), model.reply
    model.reply = lambda path, *rest: known if "accounts/check" in path else otherwise(path, *rest)
    computer.install_codex(model)
    first = probe(computer, "codex-cli")
    assert len(models(first)) == 12
    assert len({tuple(entry["reasoning_efforts"]) for entry in models(first).values()}) > 1
    windows = {(w["scope"], w["window_minutes"]): w for w in first["meter"]["windows"]}
    assert windows["all", 300]["used_percent"] == 42
    assert first["meter"]["plan_tier"] == "plus"
    assert len(first["vendor_account"]) == 32
    for path in (computer.yoke_home / "readings").iterdir():
        assert b"dev@example.com" not in path.read_bytes()
        assert b"dummy" not in path.read_bytes()

    model.close()
    second = probe(computer, "codex-cli")
    assert (second["sign_in"], second["vendor_account"]) == ("signed_in", first["vendor_account"])
    assert second["meter"]["status"] == "stale"
    assert second["meter"]["windows"] == first["meter"]["windows"]
    assert second["meter"]["observed_at"] == first["meter"]["observed_at"]


def test_codex_with_a_provider_of_its_own(computer, model):
    computer.install_codex(model, None)
    path = computer.home / ".codex/config.toml"
    text = path.read_text().replace("requires_openai_auth = true", 'env_key = "GATEWAY_KEY"')
    path.write_text('model = "in-house"\n' + text)
    reading = probe(computer, "codex-cli")
    assert reading["sign_in"] == "signed_out"
    assert "GATEWAY_KEY" in reading["login_command"]
    computer.env["GATEWAY_KEY"] = "dummy-key"
    reading = probe(computer, "codex-cli")
    assert reading["billing"] == "api_key"
    assert default_model(reading) == "in-house"


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ({"error": "Error: service unavailable"}, "exited with 1: Error: service unavailable"),
        ({"hang": True}, "did not answer in time"),
        ({"models": {}}, "no models"),
    ],
)
def test_a_failed_probe_keeps_the_list_and_its_time(computer, fault, reason):
    cursor = Cursor(computer, models={f"model-{n}": f"Model {n} 1M" for n in range(275)})
    first = probe(computer, "cursor-cli")["listing"]
    assert len(first["models"]) == 275
    cursor.set(**fault)
    if "hang" in fault:
        computer.configure(settings={"probe_timeout_seconds": 1})
    second = probe(computer, "cursor-cli")["listing"]
    assert second["status"] == "stale"
    assert reason in second["reason"]
    assert (second["models"], second["observed_at"]) == (first["models"], first["observed_at"])


def test_cursor_gets_its_key_only_when_signed_out(computer):
    cursor = Cursor(computer, signed_in=False, version="2026.01.28-fd13201")
    reading = probe(computer, "cursor-cli")
    assert (reading["sign_in"], reading["listing"]["status"]) == ("signed_out", "unknown")
    assert reading["version_below_floor"]
    computer.env["CURSOR_API_KEY"] = "dummy-key"
    assert probe(computer, "cursor-cli")["sign_in"] == "signed_in"
    cursor.sign_in()
    before = len(cursor.calls())
    assert probe(computer, "cursor-cli")["sign_in"] == "signed_in"
    assert all("CURSOR_API_KEY" not in call["variables"] for call in cursor.calls()[before:])


def test_a_meter_command_gives_one_percent_then_exhaustion_then_a_stale_reading(computer):
    output = computer.home / "meter.json"
    computer.configure(meter_commands={"cursor-cli": ["cat", str(output)]})
    for used, shown in [(1.0, "99% left"), (101, ": 0% left")]:
        window = {"scope": "Cursor Models", "window_minutes": 43200, "used_percent": used}
        text = json.dumps({"windows": [window | {"resets_at": "2099-01-01T00:00:00Z"}]}, indent=1)
        output.write_text("\ufeff" + text, newline="\r\n")
        assert shown in computer.run("yoke", "relay", "probe-models").stdout
    output.write_text("HTTP 429")
    meter = probe(computer, "cursor-cli")["meter"]
    assert (meter["status"], meter["windows"][0]["used_percent"]) == ("stale", 101)
    assert "windows" in meter["reason"]


@pytest.mark.parametrize(
    ("keys", "named"),
    [
        ({"meter_commands": {"cursor-cli": "meter --json"}}, "$.meter_commands.cursor-cli"),
        ({"meter_commands": {"cursor_cli": ["meter"]}}, '"cursor-cli"'),
        ({"agent_environment": ["A=b"]}, "$.agent_environment[0]"),
        ({"settings": {"max_worker_lanes": -1}}, "$.settings.max_worker_lanes"),
    ],
)
def test_a_fault_in_the_config_is_named(computer, keys, named):
    computer.configure(**keys)
    error = computer.refusal("yoke", "relay", "probe-models")
    assert named in error["message"] + error["recovery_hint"]
