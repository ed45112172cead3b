"""What an act works with. An act is a file act_NN_NAME.py with a TITLE and play(stage).

The acts are played in the order of their numbers, on one stage. Each checks what it shows.
"""

import os
import shlex
import sys
import textwrap
from pathlib import Path

from yoke.e2e.rig.computer import Computer, Word
from yoke.e2e.rig.model import ScriptedModel

COLOUR = sys.stdout.isatty() and not os.environ.get("NO_COLOR")


def _styled(text: str, code: str) -> str:
    return f"\033[{code}m{text}\033[0m" if COLOUR else text


class Stage:
    """After the first act, `laptop` has both agents and is in an onboarded repository, SHOP."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.model = ScriptedModel()
        self._computers: list[Computer] = []
        self.laptop = self.new_computer("laptop")

    def new_computer(self, name: str) -> Computer:
        """Both agents are installed and signed in to dummy plans. It is not onboarded."""
        computer = Computer(self.folder / name)
        self._computers.append(computer)
        computer.install_claude(self.model)
        computer.install_codex(self.model)
        computer.configure(machine_name=name)
        return computer

    def heading(self, text: str) -> None:
        print("\n" + _styled(f"== {text} ==", "1;36"), flush=True)

    def tell(self, text: str) -> None:
        """A remark to the audience."""
        print("\n" + textwrap.fill(text, 96), flush=True)

    def show(self, *argv: Word, on: Computer | None = None, code: int = 0, stdin: str = "") -> str:
        """Runs a command on the laptop, or `on`, before the audience. Returns its stdout."""
        computer = on or self.laptop

        def tidy(text: str) -> str:
            return text.replace(str(computer.home), "~")

        words = [tidy(shlex.quote(str(word))) for word in argv]
        prompt = "" if computer is self.laptop else computer.home.name + " "
        print("\n" + _styled(f"{prompt}$ {' '.join(words)}", "1"), flush=True)
        done = computer.run(*argv, code=code, stdin=stdin)
        print(textwrap.indent(tidy(done.stderr + done.stdout), "  "), end="", flush=True)
        return done.stdout

    def close(self) -> None:
        for computer in self._computers:
            computer.power_off()
        self.model.close()
