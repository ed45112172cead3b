import re
import shlex
import subprocess
from pathlib import Path

import pytest

from yoke.e2e.rig.computer import PROGRAMS, prefix
from yoke.package.manual import read_programs, reference, write_share


@pytest.fixture(scope="module")
def programs():
    return read_programs(PROGRAMS)


@pytest.fixture(scope="module")
def share(programs, tmp_path_factory):
    folder = tmp_path_factory.mktemp("share")
    write_share(programs, folder)
    return folder


def test_the_reference_is_current(programs):
    written = "\n".join(reference(programs)) + "\n"
    assert Path("docs/commands.md").read_text() == written, "run ./dev reference"


def test_every_command_and_flag_in_the_docs_exists(programs):
    commands = {command.words: command for program in programs for command in program.walk()}
    checked = 0
    for page in [Path("README.md"), *Path("docs").glob("*.md")]:
        for line in re.findall(
            r"(?:`|^)((?:yoke|yield)(?:-[a-z]+)? [^`\n#|]*)", page.read_text(), re.M
        ):
            words = line.partition(" -- ")[0].replace("[", " ").replace("]", " ").split()
            depth = max((n for n in range(1, 5) if tuple(words[:n]) in commands), default=0)
            if not depth:
                continue
            command, rest = commands[tuple(words[:depth])], words[depth:]
            if command.children and not command.runs:
                assert not rest or not re.fullmatch(r"[a-z-]{3,}", rest[0]) or rest[0][0] == "-", (
                    page,
                    line,
                )
            if command.runs and "yoke" not in rest and "yield" not in rest:
                given = {
                    word.partition("=")[0]
                    for word in rest
                    if re.fullmatch(r"--[a-z-]+(=.*)?", word)
                }
                assert given <= {flag.name for flag in command.flags} | {"--version"}, (page, line)
            checked += 1
    assert checked > 200


CASES = [
    ("yoke laun", "launch"),
    ("yoke launch create --work-k", "--work-kind"),
    ("yoke launch create --wait --work-kind dif", "difficult"),
    ("yoke-route rep", "replay"),
]


def output(*argv, home):
    return subprocess.run(
        argv, check=True, capture_output=True, text=True, env={"HOME": home}
    ).stdout


@pytest.mark.parametrize(("line", "expected"), CASES)
def test_each_shell_completes(share, tmp_path, line, expected):
    name, shells = line.split()[0], prefix("test-shells") / "bin"
    bash = (
        f"source {shlex.quote(str(share))}/bash-completion/completions/{name}; COMP_WORDS=({line});"
        f"COMP_CWORD={line.count(' ')}; _{name.replace('-', '_')}; echo ${{COMPREPLY[@]}}"
    )
    assert output("/bin/bash", "-c", bash, home=tmp_path).split() == [expected]
    zsh = (
        f"words=({line}); CURRENT=$#words; compadd() {{ print -l -- ${{(M)@:#$words[-1]*}} }};"
        f"() {{ source {shlex.quote(str(share))}/zsh/site-functions/_{name} }}"
    )
    assert output(shells / "zsh", "-fc", zsh, home=tmp_path).split() == [expected]
    script = share / f"fish/vendor_completions.d/{name}.fish"
    fish = f"function {name}; end; source '{script}'; complete -C '{line}'"
    assert output(shells / "fish", "-Nc", fish, home=tmp_path).split()[0] == expected


def test_the_man_page_describes_each_flag(share):
    page = (share / "man/man1/yoke.1").read_text()
    assert '.SS "\\&yoke items create"\n\\&File an item\n.TP\n.B \\&TITLE' in page
    assert ".B \\&\\-\\-priority high|medium|low\n\\&Default: medium" in page
