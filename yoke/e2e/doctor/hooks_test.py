"""Hook files, guidance and skills. yoke/e2e/hooks/verdict_test.py compares more files with the
real agents."""

import json
import shutil

import pytest

from yoke.e2e.doctor.checks import edit_json, expect, onboard, recover
from yoke.e2e.hooks.trust import review_hooks, trust_folder
from yoke.e2e.rig.steps import Say, Shell

pytest_plugins = ["yoke.e2e.rig.fixtures"]

VALIDITY = "project-hook-config-validity"
ORIENTATION = "[Yoke] You are session"


def add_hook(path, event, entry):
    hooks = json.loads(path.read_text())["hooks"]
    edit_json(path, hooks=hooks | {event: [*hooks.get(event, []), entry]})


def test_one_flat_entry_turns_off_claudes_hooks_until_the_fix(computer, model):
    computer.install_claude(model)
    shop = onboard(computer)
    path = shop / ".claude/settings.json"
    add_hook(path, "PreToolUse", {"matcher": "Bash", "command": "touch ~/mine"})
    broken = path.read_text()
    (shop / "CLAUDE.md").write_text("Be brief.\n")
    prompt = model.script("Look", Shell("true"), Say("Done."))
    computer.ask("claude", prompt)
    assert not model.saw(ORIENTATION)
    assert not model.saw("Yoke keeps them apart")

    recover(computer, VALIDITY, "fail", "hook_file_dropped")
    assert path.with_name("settings.json.before-repair").read_text() == broken
    expect(computer, "hooks-fired", "warn", "hooks_never_fired")
    line = expect(computer, "agents-md", "warn", "agents_md_hidden")["recovery_hint"].split("`")[1]
    (shop / "CLAUDE.md").write_text(f"Be brief.\n{line}\n")
    computer.ask("claude", prompt)
    assert model.saw(ORIENTATION)
    assert model.saw("Yoke keeps them apart")
    assert (computer.home / "mine").exists()
    expect(computer, "hooks-fired", "pass")
    expect(computer, "agents-md", "pass")


def test_codex_hooks_that_are_not_trusted(computer, model):
    computer.install_codex(model)
    onboard(computer)
    trust_folder(computer)
    computer.ask("codex", "First")
    assert not model.saw(ORIENTATION)
    assert "/hooks" in expect(computer, "hooks-fired", "warn", "hooks_untrusted")["recovery_hint"]
    review_hooks(computer)
    expect(computer, "hooks-fired", "warn", "hooks_never_fired")
    computer.ask("codex", "Second")
    assert model.saw(ORIENTATION)
    expect(computer, "hooks-fired", "pass")


@pytest.mark.parametrize(
    ("file", "keys"),
    [(".codex/hooks.json", {"version": 1}), (".cursor/hooks.json", {"version": None})],
)
def test_the_other_agents_files(computer, file, keys):
    path = onboard(computer) / file
    sound = json.loads(path.read_text())
    edit_json(path, **keys)
    recover(computer, VALIDITY, "fail", "hook_file_dropped")
    assert json.loads(path.read_text()) == sound


def test_a_file_that_does_not_parse_is_left_alone(computer):
    path = onboard(computer) / ".claude/settings.json"
    sound = path.read_text()
    path.write_text(sound + ",")
    assert not expect(computer, VALIDITY, "fail", "hook_file_dropped")["fixable"]
    expect(computer, "hooks-installed", "fail")
    computer.run("yoke", "doctor", "run", "--fix", code=1)
    assert path.read_text() == sound + ","
    path.write_text(sound)
    expect(computer, VALIDITY, "pass")


def test_the_users_own_settings(computer):
    onboard(computer)
    path = computer.home / ".claude/settings.json"
    path.parent.mkdir()
    edit_json(path, hooks={"Stop": [{"command": "true"}]})
    recover(computer, "user-hook-config-validity", "fail", "hook_entry_skipped")
    edit_json(path, disableAllHooks=True, enabledPlugins={"agents-md@builtin": False})
    expect(computer, "hooks-fired", "fail", "hooks_disabled")
    expect(computer, "agents-md", "warn", "agents_md_plugin_disabled")
    edit_json(path, disableAllHooks=None, enabledPlugins=None)
    expect(computer, "hooks-fired", "warn", "hooks_never_fired")
    expect(computer, "agents-md", "pass")


def test_files_that_were_deleted(computer):
    shop = onboard(computer)
    (shop / ".codex/hooks.json").unlink()
    recover(computer, "hooks-installed", "fail", "hooks_missing")
    (shop / ".claude/skills/yoke").unlink()
    recover(computer, "skills-link", "fail", "skills_missing")
    shutil.rmtree(shop / ".agents")
    recover(computer, "skills-link", "fail", "skills_missing")
    (shop / "AGENTS.md").unlink()
    recover(computer, "agents-md", "fail", "agents_md_missing")


def test_a_hook_that_failed(computer):
    onboard(computer)
    computer.run("yoke-hook", "PreToolUse", stdin="[1]")
    recover(computer, "hook-failures", "fail", "hook_failed")
