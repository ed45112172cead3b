"""What Yoke says about an agent's setup, against what the real agent does with it."""

import json

import pytest

from yoke.e2e.hooks.trust import review_hooks, trust_folder
from yoke.e2e.rig.steps import Say, Shell

pytest_plugins = ["yoke.e2e.rig.fixtures"]

FILES = {"claude": ".claude/settings.json", "codex": ".codex/hooks.json"}
FLAT = [{"matcher": "Bash", "command": "touch ~/repaired"}]


def problems(computer):
    found = computer.result("yoke", "project", "install", "--plan")["problems"]
    return {problem["code"]: problem for problem in found}


@pytest.mark.parametrize(
    ("agent", "mark", "top", "hooks", "verdict"),
    [
        ("claude", "", {}, {"PreToolUse": FLAT}, "hook_file_dropped"),
        ("claude", "", {}, {"PreToolUse": [{"hooks": FLAT}]}, "hook_file_dropped"),
        ("claude", "\ufeff", {}, {"PostToolUse": FLAT}, "hook_entry_skipped"),
        ("codex", "", {}, {"PreToolUse": FLAT}, "hook_entry_skipped"),
        ("codex", "", {"version": 1}, {"PreToolUse": FLAT}, "hook_file_dropped"),
        ("codex", "\ufeff", {}, {"PreToolUse": FLAT}, "hook_file_dropped"),
    ],
)
def test_a_hook_file_is_judged_as_the_agent_judges_it_and_repaired(
    computer, model, agent, mark, top, hooks, verdict
):
    getattr(computer, f"install_{agent}")(model)
    path = computer.new_repository() / FILES[agent]
    path.parent.mkdir()
    sound = {"SessionStart": [{"hooks": [{"type": "command", "command": "touch ~/sound"}]}]}
    text = mark + json.dumps(top | {"hooks": sound | hooks})
    path.write_text(text)
    options = []
    if agent == "codex":
        trust_folder(computer)
        options = ["--dangerously-bypass-hook-trust"]
    prompt = model.script("Look", Shell("true"), Say("Done."))

    assert verdict in problems(computer)
    computer.ask(agent, prompt, *options)
    assert (computer.home / "sound").exists() == (verdict == "hook_entry_skipped")
    assert not (computer.home / "repaired").exists()

    computer.run("yoke", "project", "repair")
    assert verdict not in problems(computer)
    assert path.with_name(path.name + ".before-repair").read_text() == text
    computer.ask(agent, prompt, *options)
    assert (computer.home / "sound").exists()
    assert (computer.home / "repaired").exists()


def test_codex_hooks_that_are_installed_but_never_run(computer, model):
    computer.install_codex(model)
    path = computer.new_repository() / FILES["codex"]
    assert "/hooks" in computer.run("yoke", "onboard", "--yes").stdout
    trust_folder(computer)
    computer.ask("codex", "First")
    assert not model.saw("[Yoke] You are session")
    assert "none has run" in computer.run("yoke", "status", code=None).stdout

    review_hooks(computer)
    assert "hooks_untrusted" not in problems(computer)
    computer.ask("codex", "Second")
    assert model.saw("[Yoke] You are session")
    assert "ran in Codex" in computer.run("yoke", "status", code=None).stdout

    moved = json.loads(path.read_text())
    moved["hooks"]["Stop"].insert(0, {"hooks": [{"type": "command", "command": "true"}]})
    path.write_text(json.dumps(moved))
    assert "skips 1 of" in problems(computer)["hooks_untrusted"]["message"]
    assert computer.result("yoke", "project", "install")["changes"] == []


def plugin_option(mode):
    return {"pluginConfigs": {"agents-md@builtin": {"options": {"instructionFiles": mode}}}}


@pytest.mark.parametrize(
    ("files", "settings", "verdict"),
    [
        ({"CLAUDE.md": "See AGENTS.md."}, {}, "agents_md_hidden"),
        ({"../CLAUDE.local.md": "Hello."}, {}, "agents_md_hidden"),
        ({".claude/CLAUDE.md": "Hello.\r\n@../AGENTS.md\r\n"}, {}, None),
        ({"../.claude/CLAUDE.md": "The user's own."}, {}, None),
        ({"CLAUDE.md": "Hello."}, plugin_option("claude-md-and-agents-md"), None),
        ({}, plugin_option("claude-md"), "agents_md_hidden"),
        ({}, {"enabledPlugins": {"agents-md@builtin": False}}, "agents_md_plugin_disabled"),
    ],
)
def test_whether_claude_reads_the_guidance(computer, model, files, settings, verdict):
    computer.install_claude(model)
    shop = computer.new_repository()
    computer.run("yoke", "project", "install")
    for name, text in files.items():
        (shop / name).write_text(text)
    users = computer.home / ".claude/settings.json"
    users.write_text(json.dumps(json.loads(users.read_text()) | settings))
    assert [code for code in problems(computer) if "agents_md" in code] == [verdict] * bool(verdict)
    computer.ask("claude", "Hello")
    assert bool(model.saw("Yoke keeps them apart")) == (verdict is None)


def test_an_allow_rule_is_enough_to_run_yoke(computer, model):
    computer.install_claude(model)
    shop = computer.new_repository()
    prompt = model.script("Look", Shell("yoke projects list"), Say("Done."))
    argv = ["claude", "-p", "--output-format", "json", "--permission-mode", "default", prompt]
    assert "Bash(yoke *)" in problems(computer)["commands_not_allowed"]["recovery_hint"]
    assert json.loads(computer.run(*argv).stdout)["permission_denials"]
    (shop / ".claude").mkdir()
    (shop / ".claude/settings.local.json").write_text('{"permissions":{"allow":["Bash(yoke *)"]}}')
    assert "commands_not_allowed" not in problems(computer)
    assert not json.loads(computer.run(*argv).stdout)["permission_denials"]


def test_a_teammate_without_yoke_sees_no_errors(computer, model):
    computer.install_claude(model)
    shop = computer.new_repository()
    computer.run("yoke", "project", "install")
    computer.env["PATH"] = f"{computer.bin}:/usr/bin:/bin"
    lines = computer.ask("claude", "Hello " * 40000, "--include-hook-events").splitlines()
    replies = [e for e in map(json.loads, lines) if e.get("subtype") == "hook_response"]
    assert len(replies) >= 3
    assert {(e["outcome"], e["output"]) for e in replies} == {("success", "")}
    command = json.loads((shop / ".cursor/hooks.json").read_text())["hooks"]["stop"][0]["command"]
    for shell in ["sh", "bash"]:
        done = computer.run(shell, "-c", command, stdin="{}")
        assert done.stdout + done.stderr == ""
