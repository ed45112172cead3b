"""Writes man pages, shell completion and the command reference.

usage: manual.py share BIN-FOLDER SHARE-FOLDER
       manual.py reference BIN-FOLDER
"""

import shlex
import sys
from collections.abc import Iterator
from pathlib import Path

from yoke.package.commands import COMMON_FLAGS, Argument, Command, read_command

# Agents and the relay run these, not people.
INTERNAL = {"yoke-hook", "yoke-worker"}


def _spelling(argument: Argument) -> str:
    return f"{argument.name} {'|'.join(argument.choices) or argument.value}".strip()


def _roff(text: str) -> str:
    return r"\&" + text.replace("\\", r"\e").replace("-", r"\-")


def man_page(program: Command) -> Iterator[str]:
    yield f".TH {program.name.upper()} 1"
    yield f".SH NAME\n{program.name} \\- {_roff(program.summary or 'part of Yoke')}\n.SH COMMANDS"
    for command in program.walk():
        if command.runs:
            yield f'.SS "{_roff(command.name)}"\n{_roff(command.summary)}'
            for argument in command.arguments:
                yield f".TP\n.B {_roff(_spelling(argument))}\n{_roff(argument.help)}"


def _offers(program: Command) -> Iterator[tuple[str, str]]:
    """What may follow each command, and each of its flags that has choices."""
    for command in program.walk():
        words = [child.words[-1] for child in command.children] + [f.name for f in command.flags]
        yield command.name, " ".join(words)
        for flag in command.flags:
            if flag.choices:
                yield f"{command.name} {flag.name}", " ".join(flag.choices)


def bash_completion(program: Command) -> Iterator[str]:
    function = "_" + program.name.replace("-", "_")
    yield f"{function}() {{\n  local -A offers=("
    for key, words in _offers(program):
        yield f"    [{shlex.quote(key)}]={shlex.quote(words)}"
    yield f"""  )
  local at={program.name} word
  for word in "${{COMP_WORDS[@]:1:COMP_CWORD-1}}"; do
    [[ $word == -* || -z ${{offers["$at $word"]+known}} ]] || at+=" $word"
  done
  word=${{COMP_WORDS[COMP_CWORD-1]}}
  [[ $word != -* || -z ${{offers["$at $word"]+known}} ]] || at+=" $word"
  mapfile -t COMPREPLY < <(compgen -W "${{offers[$at]}}" -- "${{COMP_WORDS[COMP_CWORD]}}")
}}
complete -o default -F {function} {program.name}"""


def zsh_completion(program: Command) -> Iterator[str]:
    yield f"#compdef {program.name}\nlocal -A offers=("
    for key, words in _offers(program):
        yield f"  {shlex.quote(key)} {shlex.quote(words)}"
    yield f""")
local at={program.name} word next
for word in "${{(@)words[2,CURRENT-1]}}"; do
  next="$at $word"
  [[ $word == -* ]] || (( ! ${{+offers[$next]}} )) || at=$next
done
next="$at ${{words[CURRENT-1]}}"
[[ ${{words[CURRENT-1]}} != -* ]] || (( ! ${{+offers[$next]}} )) || at=$next
compadd -- ${{=offers[$at]}} || _files"""


def fish_completion(program: Command) -> Iterator[str]:
    def quote(text: str) -> str:
        return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"

    def when(command: Command, tail: str) -> str:
        pattern = quote("^" + " ".join(["\\S+", *command.words[1:]]) + tail)
        return f"complete -c {program.name} -n " + quote(
            f'string match -qr -- {pattern} (commandline -opc | string join " "; or true)'
        )

    for command in program.walk():
        for child in command.children:
            yield f"{when(command, '$')} -f -a {child.words[-1]} -d {quote(child.summary)}"
        for flag in command.flags:
            takes = (
                f" -x -a {quote(' '.join(flag.choices))}"
                if flag.choices
                else " -r" * bool(flag.value)
            )
            start = when(command, "( -|$)" if command.children else "( |$)")
            yield f"{start} -l {flag.name[2:]}{takes} -d {quote(flag.help)}"


def reference(programs: list[Command]) -> Iterator[str]:
    yield """# Commands

`./dev reference` writes this page from the programs' `--help`.

Every `yoke` and `yield` command also takes `--json`, `--env NAME` and `--session-id ID`. A command
exits 0 on success, 1 on a refusal and 2 on bad usage. `yoke launch` is short for
`yoke session-control launch`. [watch.md](watch.md) lists the wrappers, which all take the
options of `run`."""
    for program in programs:
        yield f"\n## {program.name}\n\n| Command | What it does | Options |\n|---|---|---|"
        for command in program.walk():
            wrapper = command.words[-2:-1] in (("watch",), ("yoke-watch",))
            if not command.runs or "session-control" in command.words:
                continue
            if wrapper and command.words[-1] not in ("run", "tail"):
                continue
            usage = [command.name, *(a.name for a in command.arguments if a not in command.flags)]
            options = [
                f"`{_spelling(f)}`: {f.help}" for f in command.flags if f.name not in COMMON_FLAGS
            ]
            cells = [f"`{' '.join(usage)}`", command.summary, "<br>".join(options)]
            yield "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def read_programs(folder: Path) -> list[Command]:
    names = sorted(
        path.name for path in folder.iterdir() if path.name.partition("-")[0] in ("yoke", "yield")
    )
    return [read_command(folder, (name,)) for name in names if name not in INTERNAL]


def write_share(programs: list[Command], share: Path) -> None:
    for program in programs:
        for path, lines in {
            f"man/man1/{program.name}.1": man_page(program),
            f"bash-completion/completions/{program.name}": bash_completion(program),
            f"zsh/site-functions/_{program.name}": zsh_completion(program),
            f"fish/vendor_completions.d/{program.name}.fish": fish_completion(program),
        }.items():
            (share / path).parent.mkdir(parents=True, exist_ok=True)
            (share / path).write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    found = read_programs(Path(sys.argv[2]).resolve())
    if sys.argv[1] == "share":
        write_share(found, Path(sys.argv[3]))
    else:
        print("\n".join(reference(found)))
