"""Runs one check, and follows what it prints."""

import json
import re
from pathlib import Path

from yoke.e2e.rig.computer import Computer
from yoke.e2e.rig.steps import Json


def onboard(computer: Computer) -> Path:
    shop = computer.new_repository()
    computer.run("yoke", "onboard", "--yes", "--prefix", "SHOP")
    return shop


def by_name(report: Json) -> dict[str, Json]:
    return {check["name"]: check for check in report["checks"]}


def expect(computer: Computer, name: str, verdict: str, code: str = "", **options: Json) -> Json:
    """Returns the problem with that code, or without one the check."""
    exit_code = int(verdict == "fail")
    report = computer.result("yoke", "doctor", "run", "--only", name, code=exit_code, **options)
    [check] = report["checks"]
    assert check["verdict"] == verdict, check
    problems = {problem["code"]: problem for problem in check["problems"]}
    assert not code or code in problems, check
    return problems[code] if code else check


def follow(computer: Computer, problem: Json) -> None:
    """Pastes the last command of the recovery into a shell."""
    computer.run("sh", "-c", re.findall("`(.+?)`", problem["recovery_hint"])[-1])


def recover(computer: Computer, name: str, verdict: str, code: str) -> Json:
    """Sees the problem, follows its recovery, and sees the pass."""
    problem = expect(computer, name, verdict, code)
    follow(computer, problem)
    expect(computer, name, "pass")
    return problem


def edit_json(path: Path, **keys: Json) -> None:
    """Sets top-level keys. None removes one."""
    merged = (json.loads(path.read_text()) if path.exists() else {}) | keys
    path.write_text(json.dumps({k: v for k, v in merged.items() if v is not None}, indent=2))
