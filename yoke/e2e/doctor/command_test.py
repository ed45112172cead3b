"""The two command lines, their output, and a project's own checks."""

import json
import shutil
from xml.etree import ElementTree

from yoke.e2e.doctor.checks import by_name, edit_json, expect, follow, onboard
from yoke.e2e.heartbeat.cursor import Cursor
from yoke.e2e.rig.computer import PROGRAMS
from yoke.e2e.rig.marks import on_every_connection

pytest_plugins = ["yoke.e2e.rig.fixtures"]

VALIDITY = "project-hook-config-validity"
FLAT = {"PreToolUse": [{"matcher": "Bash", "command": "true"}]}


@on_every_connection
def test_a_fresh_onboarding_gives_no_failure(computer, model, connection):
    if connection == "local":
        computer.install_claude(model)
        computer.install_codex(model)
    Cursor(computer)
    onboard(computer)
    computer.run("yield", "login", "--yes")
    quick = computer.result("yoke", "doctor")
    full = computer.result("yoke", "doctor", "run", "--full")
    assert set(by_name(quick)) < set(by_name(full))
    assert by_name(full)["store-integrity"]["verdict"] == "pass"
    *lines, _, counts = computer.run("yoke", "doctor").stdout.splitlines()
    print("\n".join(lines))
    starts = [line.split()[0] for line in lines if not line.startswith("     fix: ")]
    assert len(starts) == len(quick["checks"])
    assert set(starts) <= {"PASS", "WARN", "N/A"}
    assert counts.startswith(f"{starts.count('PASS')} passed")
    computer.run("yoke", "status")
    computer.run("yield", "status")


def test_one_cause_is_reported_once_and_nothing_is_written(computer):
    report = computer.result("yoke", "doctor", "run", "--full", code=1)
    assert (report["failed"], report["passed"]) == (1, 0)
    assert by_name(report)["store-access"]["detail"] == "Not run, as config-validation fails."
    assert not computer.yoke_home.exists()
    follow(computer, expect(computer, "stale-claims", "fail", "not_onboarded"))
    computer.run("yoke", "doctor")


def test_names(computer):
    onboard(computer)
    report = computer.result("yoke", "doctor", "run", "--only", " Clock, relay,", "--only", "clock")
    assert list(by_name(report)) == ["clock", "relay"]
    error = computer.refusal("yoke", "doctor", "run", "--only", "skils-link", code=2)
    assert "skills-link" in error["recovery_hint"]
    computer.refusal("yoke", "doctor", "run", "--only", ",", code=2)
    error = computer.refusal("yoke-doctor", "--only", "hooks-fired", code=2)
    assert "without a store" in error["message"]


def test_watch_and_status_show_a_failure_once(computer):
    edit_json(onboard(computer) / ".claude/settings.json", hooks=FLAT)
    watched = computer.run("yoke", "watch", "doctor", "--", "--only", VALIDITY, code=1).stdout
    assert f"FAIL {VALIDITY}" in watched
    assert "--fix" in watched
    [issue] = computer.result("yoke", "status", code=1)["issues"]
    assert issue["code"] == "hook_file_dropped"
    assert computer.result("yoke", "doctor", code=1)["failed"] == 1
    fixed = computer.result("yoke", "doctor", "run", "--fix")
    assert [name for name, c in by_name(fixed).items() if c["fixed"]] == [
        VALIDITY,
        "hooks-installed",
    ]
    computer.run("yoke", "status")


def test_yoke_doctor_runs_alone_in_ci(computer, tmp_path):
    shop = computer.new_repository("a <shop> & co")
    computer.run("yoke", "project", "install")
    shutil.rmtree(shop / ".git")
    program = shutil.copy(PROGRAMS / "yoke-doctor", tmp_path)
    binary = (tmp_path / "yoke-doctor").read_bytes()
    assert not [name for name in [b"sqlite3_", b"libpq"] if name in binary]
    computer.env = {"HOME": str(tmp_path / "none"), "PATH": "/usr/bin:/bin"}
    assert computer.result(program)["passed"] == 4

    path = shop / ".claude/settings.json"
    edit_json(path, hooks=json.loads(path.read_text())["hooks"] | FLAT)
    printed = computer.run(program, "--junit", tmp_path / "out.xml", code=1).stdout
    assert f"`yoke-doctor --only {VALIDITY} --fix`" in printed
    [suite] = ElementTree.parse(tmp_path / "out.xml").getroot()
    assert (suite.get("tests"), suite.get("failures")) == (str(len(suite)), "1")
    assert str(path) in suite.find(f"*[@name='{VALIDITY}']/failure").get("message")
    computer.run(program, "--only", VALIDITY, "--fix")
    assert computer.refusal(program, "--junit", tmp_path / "none/out.xml")
    assert not (tmp_path / "none").exists()


def test_a_projects_checks_run_only_on_request(computer):
    shop = onboard(computer)
    folder = shop / ".yoke/doctor"
    folder.mkdir()
    scripts = {
        "db": "echo >>ran; test -e db && exit; echo No database.; echo 'fix: `touch db`'; exit 2",
        "mac": "exit 77",
        "old": r"printf '\033[33mGetting\nPASS old'; exit 78",
        "plain": "true",
    }
    for name, text in scripts.items():
        (folder / name).write_text(f"#!/bin/sh\n{text}\n")
        (folder / name).chmod(0o644 if name == "plain" else 0o755)
    (folder / "README.md").write_text("Ours.")
    for argv in [("yoke", "doctor", "run", "--full", "--fix"), ("yoke-doctor", "--full")]:
        assert "4 in .yoke/doctor not run" in computer.run(*argv).stdout
    computer.run("yoke", "status")
    assert not (shop / "ran").exists()

    checks = by_name(computer.result("yoke-doctor", "--project-checks", "--fix", code=1))
    assert [c["verdict"] for c in checks.values()] == ["fail", "not_applicable", "warn", "fail"]
    assert checks["project:old"]["detail"] == "Getting PASS old"
    assert (shop / "ran").read_text() == "\n"
    for name in ["project:db", "project:plain"]:
        follow(computer, checks[name]["problems"][0])
        expect(computer, name, "pass", cwd=folder)
