"""Reads a program's commands from its --help, which comes from the request messages."""

import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

COMMON_FLAGS = {"--help", "--json", "--env", "--session-id"}


@dataclass
class Argument:
    name: str  # "--model", or "TITLE" for a positional.
    value: str
    choices: list[str]
    help: str


@dataclass
class Command:
    words: tuple[str, ...]
    summary: str
    arguments: list[Argument] = field(default_factory=list)
    children: list["Command"] = field(default_factory=list)
    runs: bool = False  # False for a group that only holds other commands.

    @property
    def name(self) -> str:
        return " ".join(self.words)

    @property
    def flags(self) -> list[Argument]:
        return [argument for argument in self.arguments if argument.name.startswith("-")]

    def walk(self) -> Iterator["Command"]:
        yield self
        for child in self.children:
            yield from child.walk()


def _arguments(text: str) -> Iterator[Argument]:
    for section in re.findall(r"^(?:POSITIONALS|OPTIONS):\n((?: .*\n)+)", text, re.M):
        # An entry's help starts in column 30, on its own line if the name is too long.
        for entry in re.split(r"\n(?= {2,10}\S)", section):
            first, _, rest = entry.partition("\n")
            head, said = (
                (first[:30], first[30:])
                if first[29:30] == " " and first[28] == " "
                else (first, "")
            )
            name, *more = head.replace("-h,", "").split()
            value = re.sub(r":?\{.*|\[?REQUIRED\]?|\.\.\.|\bx \d+", "", " ".join(more)).strip()
            choices = re.findall(r"[\w-]+", head.partition("{")[2].partition("}")[0])
            yield Argument(name, value, choices, " ".join(f"{said} {rest}".split()))


def read_command(folder: Path, words: tuple[str, ...], summary: str = "") -> Command:
    argv = [str(folder / words[0]), *words[1:], "--help"]
    empty = {"HOME": "/nonexistent"}
    text = subprocess.run(
        argv, capture_output=True, text=True, check=True, env=empty, cwd="/"
    ).stdout
    own = "" if text.startswith("usage:") else " ".join(text.partition("\n\n")[0].split())
    command = Command(words, own or summary, list(_arguments(text)), runs="OPTIONS:" in text)
    listings = re.findall(r"^(?:usage: .* COMMAND.*\n|Wrappers.*)\n((?:  .*\n)+)", text, re.M)
    children = dict(re.findall(r"^  (\S+) +(.*)", "".join(listings), re.M))
    # A program with a command line of its own names its other forms in full.
    own_forms = re.findall(rf"(?:Also:|, and|^ +) {re.escape(command.name)} ([a-z]+)\b", text, re.M)
    if len(words) < 3 and not (len(words) == 2 and "-" in words[0]):
        children |= dict.fromkeys(set(own_forms) - set(children), "")
    command.children = [
        read_command(folder, (*words, word), said) for word, said in sorted(children.items())
    ]
    return command
