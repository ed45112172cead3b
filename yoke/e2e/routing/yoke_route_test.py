"""yoke-route, on the config and the fleet file that docs/routing.md shows."""

import json
import re
from pathlib import Path

import pytest

pytest_plugins = ["yoke.e2e.rig.fixtures"]

CONFIG, FLEET = re.findall(r"```json\n(.*?)```", Path("docs/routing.md").read_text(), re.S)
ROUTE = ["yoke-route", "--config", "config.json", "--fleet", "fleet.json"]
MODELS, EFFORTS = "preferred_session_models", "preferred_session_reasoning_efforts"
TABLE = "session_model_routing"


@pytest.fixture
def ci(computer):
    (computer.home / "config.json").write_text(CONFIG)
    (computer.home / "fleet.json").write_text(FLEET)
    yield computer
    assert not computer.yoke_home.exists()


def test_the_documented_example_falls_back_only_while_the_reading_is_fresh(ci):
    decision = ci.result(*ROUTE, "--explain")
    assert decision["outcome"] == "assigned_fallback"
    assert decision["arguments"] == ["--model", "claude-opus-5-thinking-high"]
    assert decision["pool"]["name"] == "Other Models"
    assert "confirmed empty" in " ".join(decision["explanation"])
    text = ci.run(*ROUTE).stdout
    assert "REQUESTED MODEL POOL" in text
    assert "Cursor Models: exhausted" in text
    assert "Other Models: 62% left" in text
    later = ci.result(*ROUTE, "--now", "2026-03-01T12:04:00Z", "--work-kind", "simple")
    assert later["selection"]["model"] == "cursor-grok-4.6-medium"
    assert later["pool"]["state"] == "stale"


def test_a_refusal_names_its_cause(ci):
    error = ci.refusal(*ROUTE, "--model", "composer-2.5")
    assert error["code"] == "quota_exhausted"
    assert "2026-03-09 00:00 UTC" in error["message"]
    assert ci.refusal(*ROUTE, "--model", "Auto")["code"] == "model_excluded"
    assert ci.refusal(*ROUTE, "--work-kind", "hard", code=2)["code"] == "usage"


def test_files_as_users_save_them_give_the_same_decision(ci):
    expected = ci.result(*ROUTE)
    for name, text in [("config.json", CONFIG), ("fleet.json", FLEET)]:
        text = text.replace('"cursor-auto"', '" Cursor-Auto "').replace('"plan"', '"Plan "')
        (ci.home / name).write_bytes(("\ufeff" + text.replace("\n", " \r\n\r\n")).encode())
    assert ci.result(*ROUTE) == expected


@pytest.mark.parametrize(
    ("config", "code", "named"),
    [
        ({MODELS: []}, f"{MODELS}_invalid", f"$.{MODELS}:"),
        ({MODELS: {"codex-cli": 5}}, f"{MODELS}_invalid", ".codex-cli:"),
        ({MODELS: {"codex-cli": "gpt[1m]"}}, f"{MODELS}_model_invalid", ".codex-cli:"),
        ({MODELS: {"claude_cli": ""}}, f"{MODELS}_surface_invalid", '"claude-cli"?'),
        ({EFFORTS: {"claude-cli": "ultra"}}, "claude_reasoning_effort_unsupported", "xhigh"),
        ({EFFORTS: {"cursor-cli": "low"}}, "cursor_model_required_for_reasoning_effort", EFFORTS),
        (
            {MODELS: {"cursor-cli": "grok-high"}, EFFORTS: {"cursor-cli": "low"}},
            "cursor_reasoning_effort_conflict",
            f"$.{EFFORTS}.cursor-cli:",
        ),
        ({"session_model_route": {}}, "config_key_unknown", f'"{TABLE}"?'),
        ({TABLE: {"codex-cli": {"exclude": []}}}, f"{TABLE}_key_unknown", '"excluded"?'),
        ({TABLE: {"codex-cli": {"excluded": "a"}}}, f"{TABLE}_invalid", ".excluded:"),
        ({TABLE: {"codex-cli": {"worker_tier": 2}}}, f"{TABLE}_invalid", ".worker_tier:"),
        ({TABLE: {"codex-cli": {"fallbacks": ["a", "x:b"]}}}, f"{TABLE}_model_invalid", "[1]:"),
    ],
)
def test_a_config_fault_has_a_path_and_a_fix(ci, config, code, named):
    (ci.home / "config.json").write_text(json.dumps(config))
    error = ci.refusal("yoke-route", "check", "config.json")
    assert error["code"] == code
    assert named in error["message"] + error["recovery_hint"]


@pytest.mark.parametrize(
    ("right", "wrong"), [("signed_in", "signedin"), ("used_percent", "used"), ("cursor-cli", "x")]
)
def test_a_slip_in_a_fleet_file_is_refused(ci, right, wrong):
    (ci.home / "fleet.json").write_text(FLEET.replace(right, wrong))
    error = ci.refusal(*ROUTE)
    assert error["code"] == "fleet_invalid"
    assert wrong in error["message"]


def test_replay_shows_that_a_reserved_tier_places_more(ci):
    (ci.home / "lavish.json").write_text(CONFIG.replace(', "worker_tier": "tier2"', ""))
    replay = ["yoke-route", "replay", "--config", "config.json", "--config", "lavish.json"]
    generated = ci.result(*replay, "--save-trace", "trace.jsonl")["results"]
    _, thrifty, lavish = generated
    assert thrifty["placed"] + thrifty["refused"] == 2000
    assert thrifty["placed"] > lavish["placed"] > 0
    assert lavish["fallen_back"] > 0
    again = ci.result(*replay, "--trace", "trace.jsonl")["results"]
    for result in generated + again:
        assert result.pop("decisions_per_second") > 0
    assert again == generated


def test_replay_charges_work_and_counts_what_was_left(ci):
    def at(time, **event):
        return json.dumps({"at": f"2026-01-01T{time}:00Z", **event})

    surface = {"surface": "codex-cli", "sign_in": "signed_in"}
    window = {"window_minutes": 60, "used_percent": 0, "resets_at": "2026-01-01T01:00:00Z"}
    work = {"costs": [{"window_minutes": 60, "percent": 60}]}
    lines = [
        at("00:00", machine={"heartbeat": {"name": "a", "surfaces": [surface]}}),
        at("00:00", meter={"machine_id": "a", "surface": "codex-cli", **window}),
        *(at(time, work=work) for time in ["00:10", "00:20", "00:30", "01:10", "02:10"]),
    ]
    (ci.home / "trace.jsonl").write_text("\n".join(lines))
    [result] = ci.result("yoke-route", "replay", "--trace", "trace.jsonl")["results"]
    assert (result["placed"], result["refusals"]) == (4, [{"name": "quota_exhausted", "count": 1}])
    assert result["unused"] == [{"window_minutes": 60, "resets": 2, "percent": 20}]
    (ci.home / "trace.jsonl").write_text("\n".join([*lines, "{}"]))
    assert "line 8" in ci.refusal("yoke-route", "replay", "--trace", "trace.jsonl")["message"]
