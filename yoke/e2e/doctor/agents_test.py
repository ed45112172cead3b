"""Versions, sign-in, meters and routing, on the real agents and the stand-in for Cursor."""

import json

from yoke.e2e.doctor.checks import by_name, edit_json, expect, follow, onboard, recover
from yoke.e2e.heartbeat.cursor import DEFAULTS, Cursor

pytest_plugins = ["yoke.e2e.rig.fixtures"]


def test_a_cli_that_is_missing_too_old_or_signed_out(computer):
    onboard(computer)
    problem = expect(computer, "harness-cli-version", "warn", "harness_cli_missing")
    cursor = Cursor(computer, signed_in=False, version="2025.01.01-abc")
    follow(computer, problem)
    problem = expect(computer, "harness-cli-version", "fail", "version_below_floor")
    cursor.set(version=DEFAULTS["version"])
    (computer.bin / "cursor-agent").touch()
    follow(computer, problem)
    expect(computer, "harness-cli-version", "pass")

    problem = expect(computer, "harness-cli-auth", "warn", "signed_out")
    cursor.sign_in()
    follow(computer, problem)
    computer.run("yoke", "relay", "stop")
    calls = cursor.calls()
    assert by_name(computer.result("yoke", "doctor"))["harness-cli-auth"]["verdict"] == "pass"
    assert cursor.calls() == calls


def test_a_meter_that_cannot_be_read(computer):
    Cursor(computer)
    reading = computer.home / "usage.json"
    computer.configure(meter_commands={"cursor-cli": ["cat", str(reading)]})
    onboard(computer)
    expect(computer, "quota-meters", "warn", "meter_unreadable")
    reading.write_text(json.dumps({"windows": [{"scope": "all", "used_percent": 5}]}))
    recover(computer, "quota-meters", "warn", "meter_unreadable")


def test_models_that_are_missing_excluded_or_retiring(computer, model):
    computer.install_codex(model)
    onboard(computer)
    [reading] = computer.result("yoke", "relay", "probe-models", "--surface", "codex")["surfaces"]
    models = reading["listing"]["models"]
    good = next(entry["model"] for entry in models if entry["is_default"])
    old = next(entry for entry in models if entry["replaced_by"])

    def route(**rules):
        computer.configure(session_model_routing={"codex-cli": rules})

    route(tier1=good, tier2="gpt-0")
    problem = expect(computer, "routing-models", "fail", "model_missing")
    assert "set session_model_routing.codex-cli.tier2" in problem["recovery_hint"]
    assert good in computer.run("sh", "-c", problem["recovery_hint"].split("`")[1]).stdout
    assert "model_missing" in computer.run("yoke", "status", code=1).stdout
    preview = ["yoke", "launch", "preview", "--surface", "codex-cli", "--work-kind", "simple"]
    computer.run(*preview, code=1)
    route(tier1=good, fallbacks=["gpt-0"])
    expect(computer, "routing-models", "fail", "model_missing")
    route(tier1=good, excluded=[good.upper()])
    expect(computer, "routing-models", "fail", "model_excluded")
    route(tier1=old["model"])
    [check] = computer.result("yoke", "doctor", "--only", "routing-models", code=None)["checks"]
    [problem] = check["problems"]
    assert problem["code"] == "model_retiring"
    assert problem["recovery_hint"].endswith(f"tier1 to {old['replaced_by']}.")
    route(tier1=good, tier2=old["replaced_by"])
    expect(computer, "routing-models", "pass")
    computer.run(*preview)


def test_the_bypass_disclaimer(computer, model):
    computer.install_claude(model)
    onboard(computer)
    expect(computer, "bypass-disclaimer", "warn", "permission_bypass_unaccepted")
    refused = computer.run("claude", "--bg", "--dangerously-skip-permissions", "Hello", code=1)
    assert "disclaimer" in refused.stderr
    settings = computer.home / ".claude/settings.json"
    edit_json(settings, skipDangerousModePermissionPrompt=True)  # What accepting it stores.
    expect(computer, "bypass-disclaimer", "pass")
    edit_json(settings, permissions={"disableBypassPermissionsMode": "disable"})
    expect(computer, "bypass-disclaimer", "warn", "permission_bypass_disabled")
