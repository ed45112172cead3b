"""What onboarding writes into a project, and what it leaves alone."""

import json
import stat

import pytest

pytest_plugins = ["yoke.e2e.rig.fixtures"]

THEIRS = {"hooks": [{"type": "command", "command": "echo theirs"}]}


def tree(root):
    return {
        str(path.relative_to(root)): str(path.readlink())
        if path.is_symlink()
        else path.is_file() and (path.read_bytes(), path.stat().st_mode)
        for path in root.rglob("*")
        if ".git" not in path.parts
    }


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())


def install(computer, *options):
    """The problems that an install names, but for the clone not being onboarded."""
    problems = computer.result("yoke", "project", "install", *options)["problems"]
    return {p["code"]: p for p in problems if p["code"] != "not_onboarded"}


def test_onboarding_shows_its_plan_then_installs_once(computer):
    shop = computer.new_repository()
    clean = tree(shop)
    plan = computer.run("yoke", "onboard", "--plan").stdout
    for name in ["AGENTS.md", ".claude/settings.json", ".cursor/hooks.json", ".yoke/docs"]:
        assert name in plan
    assert tree(shop) == clean

    computer.run("yoke", "onboard", "--yes")
    assert (shop / ".claude/skills/yoke/steer/SKILL.md").is_file()
    assert (shop / ".yoke/docs/hooks.md").is_file()
    manifest = json.loads((shop / ".yoke/harness/claude/manifest.json").read_text())
    assert manifest["agent_wake"]
    assert manifest["cli"]["launch_environment"]["BASH_MAX_TIMEOUT_MS"]
    installed = tree(shop)
    assert str(computer.home) not in repr(installed)
    assert "Nothing to write" in computer.run("yoke", "onboard", "--yes").stdout
    assert tree(shop) == installed

    computer.run("yoke", "project", "uninstall")
    assert tree(shop) == clean


@pytest.mark.parametrize(
    ("mark", "line_end", "last"), [("", "\n", "\n"), ("\ufeff", "\r\n", "\r\n"), ("", "\n", "")]
)
def test_the_users_files_come_back_byte_for_byte(computer, mark, line_end, last):
    shop = computer.new_repository()
    settings = {"zebra": 1, "hooks": {"SessionStart": [THEIRS]}, "apple": {"é": [1.5]}}
    real = computer.home / "dotfiles/settings.json"
    text = json.dumps(settings, indent=4, ensure_ascii=False) + "\n"
    write(real, mark + text.replace("\n", line_end))
    real.chmod(0o640)
    (shop / ".claude").mkdir()
    (shop / ".claude/settings.json").symlink_to(real)
    write(shop / "AGENTS.md", f"{mark}# Ours{line_end}Be kind.{last}")
    before = tree(shop), real.read_bytes()

    assert install(computer) == {}
    edited = json.loads(real.read_text(encoding="utf-8-sig"))
    assert list(edited) == list(settings)
    assert edited["hooks"]["SessionStart"][0] == THEIRS
    assert len(edited["hooks"]["SessionStart"]) == 2
    assert stat.S_IMODE(real.stat().st_mode) == 0o640
    assert computer.result("yoke", "project", "install")["changes"] == []

    computer.run("yoke", "project", "uninstall")
    assert (tree(shop), real.read_bytes()) == before


@pytest.mark.parametrize("text", ['{"hooks": ', '{"hooks": {"Stop": 3}}', "[]"])
def test_a_file_that_cannot_be_edited_is_left_alone_and_named(computer, text):
    path = computer.new_repository() / ".claude/settings.json"
    write(path, text)
    assert all(str(path) in problem["message"] for problem in install(computer).values())
    assert install(computer)
    assert (computer.cwd / ".codex/hooks.json").exists()
    computer.run("yoke", "project", "uninstall")
    assert path.read_text() == text


def test_local_edits_survive_but_a_crlf_checkout_is_no_edit(computer):
    shop = computer.new_repository()
    install(computer)
    for path in [shop / "AGENTS.md", *shop.glob(".yoke/**/*.*"), *shop.glob(".agents/**/*.md")]:
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert install(computer) == {}
    assert computer.result("yoke", "project", "install")["changes"] == []

    skill, agents = shop / ".agents/skills/yoke/do/SKILL.md", shop / "AGENTS.md"
    skill.write_text("Our way.\n")
    agents.write_text(agents.read_text().replace("## Yoke", "## Our Yoke"))
    assert list(install(computer)) == ["local_edits_kept"]
    computer.run("yoke", "project", "uninstall")
    assert skill.read_text() == "Our way.\n"
    assert "## Our Yoke" in agents.read_text()
    assert install(computer, "--overwrite") == {}
    assert "Our" not in skill.read_text() + agents.read_text()


def test_an_upgrade_replaces_and_removes_only_unedited_files_of_ours(computer):
    shop = computer.new_repository()
    install(computer)
    record_path = shop / ".yoke/install.json"
    record = json.loads(record_path.read_text())
    old, digest = (shop / ".yoke/.gitignore").read_text(), record["files"][".yoke/.gitignore"]
    names = [".yoke/docs/hooks.md", ".yoke/docs/gone.md", "README.md", ".yoke/../../outside"]
    for name in names:
        (shop / name).write_text(old)
        record["files"][name] = digest
    record_path.write_text(json.dumps(record))
    assert install(computer) == {}
    assert [(shop / name).exists() for name in names] == [True, False, True, True]
    assert (shop / names[0]).read_text().startswith("# Hooks")


def test_our_files_are_not_written_through_a_link_out_of_the_project(computer):
    shop = computer.new_repository()
    (computer.home / "elsewhere").mkdir()
    (shop / ".agents").symlink_to(computer.home / "elsewhere")
    assert "install_path_outside_project" in install(computer)
    assert tree(computer.home / "elsewhere") == {}


def test_a_skills_folder_that_is_already_a_link_is_used(computer):
    shop = computer.new_repository()
    (shop / ".claude").mkdir()
    (shop / ".claude/skills").symlink_to("../.agents/skills")
    assert install(computer) == {}
    assert (shop / ".claude/skills/yoke/SKILL.md").is_file()


def test_user_level_hooks_come_and_go(computer):
    path = computer.home / ".claude/settings.json"
    before = json.dumps({"hooks": {"Stop": [THEIRS]}}, indent=2) + "\n"
    write(path, before)
    computer.run("yoke", "hook", "install")
    assert "yoke-hook Stop claude user" in path.read_text()
    assert not (computer.home / ".cursor").exists()
    computer.run("yoke", "hook", "uninstall")
    assert path.read_text() == before
