"""`yoke doctor run --session`, run by the real agents."""

import json
import re

from yoke.e2e.doctor.checks import by_name, edit_json, expect, follow, onboard
from yoke.e2e.hooks.session import Session
from yoke.e2e.hooks.trust import review_hooks, trust_folder
from yoke.e2e.rig.steps import Say, Shell

pytest_plugins = ["yoke.e2e.rig.fixtures"]

DOCTOR = "yoke doctor run --session"


def codes(report):
    return {problem["code"]: problem for c in report["checks"] for problem in c["problems"]}


def test_outside_a_session(computer):
    onboard(computer)
    report = computer.result(*DOCTOR.split(), code=1)
    assert (report["failed"], report["passed"]) == (1, 0)
    assert "session_unknown" in codes(report)


def test_claude_takes_up_new_hooks_without_a_new_session(computer, model):
    computer.install_claude(model)
    computer.run("yoke", "onboard", "--yes")  # Claude Code keeps its token from its commands.
    shop = computer.new_repository()
    check = Shell(f"yoke onboard --yes; {DOCTOR} --json >~/report")
    first = computer.ask("claude", model.script("First", check, Say("Done.")))
    report = json.loads((computer.home / "report").read_text())["result"]
    assert set(codes(report)) == {"session_hook_unobserved", "prompt_needed"}

    session = json.loads(first.splitlines()[-1])["session_id"]
    edit_json(shop / ".claude/settings.local.json", permissions={"allow": ["Bash(yoke *)"]})
    prompt = model.script("Second", Shell(DOCTOR), Say("Done."))
    computer.run("claude", "-p", "--resume", session, "--permission-mode", "default", prompt)
    assert model.saw("4 passed, 0 warned, 0 failed")


def test_a_session_that_is_signed_out_or_must_ask(computer, model):
    computer.install_claude(model, billing=None)
    shop = onboard(computer)
    session = Session(computer)
    session.fire("SessionStart")
    env = {"CLAUDE_CODE_SESSION_ID": session.id}
    found = codes(computer.result(*DOCTOR.split(), code=1, env=env))
    assert set(found) == {"signed_out", "commands_not_allowed"}
    [rule] = re.findall('"(.+?)"', found["commands_not_allowed"]["recovery_hint"])
    edit_json(shop / ".claude/settings.local.json", permissions={"allow": [rule]})
    computer.run("yoke", "relay", "stop")
    computer.env["CLAUDE_CODE_OAUTH_TOKEN"] = "dummy-token"
    follow(computer, found["signed_out"])
    assert computer.result(*DOCTOR.split(), env=env)["passed"] == 4
    edit_json(shop / ".claude/settings.json", permissions={"deny": [rule]})
    expect(computer, "session-command-permission", "fail", "commands_not_allowed", env=env)


def test_codex_needs_an_allow_rule_and_a_new_session(computer, model):
    computer.install_codex(model)
    onboard(computer)
    trust_folder(computer)
    old = {"CODEX_THREAD_ID": Session(computer).id}
    expect(computer, "session-restart", "fail", "hooks_untrusted", env=old)
    review_hooks(computer)
    expect(computer, "session-restart", "fail", "new_session_needed", env=old)

    def sandboxed(phrase):
        prompt = model.script(phrase, Shell(DOCTOR + " --json"), Say("Done."))
        argv = ["codex", "exec", "--json", "-c", "allow_login_shell=false", "-s", "workspace-write"]
        computer.run(*argv, prompt)
        # Codex prints no event for a sandboxed command that fails at once, so ask the model.
        output = json.loads(model.saw(prompt)[-1].body["input"][-1]["output"][-1]["text"])["output"]
        print(output)
        return json.loads(output.splitlines()[-1])["result"]

    first = sandboxed("First")
    assert first["failed"] == 1
    [problem] = by_name(first)["session-command-permission"]["problems"]
    rules = computer.home / ".codex/rules/default.rules"
    assert str(rules) in problem["recovery_hint"]
    rules.parent.mkdir(exist_ok=True)
    rules.write_text(problem["recovery_hint"].split("`")[1] + "\n")
    assert sandboxed("Second")["passed"] == 4
