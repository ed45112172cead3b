"""The other ways in which people reopen a conversation that was placed for them."""

import contextlib
import fcntl
import json
import os
import pty
import re
import struct
import subprocess
import termios

import pytest

from yoke.e2e.handoffs.work import connect, give, resume
from yoke.e2e.rig.computer import eventually
from yoke.e2e.rig.steps import Say, Write

pytest_plugins = ["yoke.e2e.rig.fixtures"]


def start_work(computer, model, agent):
    computer.install_claude(model)
    computer.install_codex(model, "api_key")  # On a plan, its terminal asks for a workspace.
    connect(computer)
    prompt = model.script("Add the webhook", Write("refund.py", "paid\n"), Say("Zebrafied."))
    return json.loads(computer.ask(agent, prompt).splitlines()[0])


def trust(computer, folder):
    (computer.home / ".codex/hooks.json").unlink()  # Codex would ask about them first.
    state = {"hasCompletedOnboarding": True}
    state["projects"] = {str(folder): {"hasTrustDialogAccepted": True}}
    (computer.home / ".claude.json").write_text(json.dumps(state))
    with (computer.home / ".codex/config.toml").open("a") as config:
        config.write(f'\n[projects."{folder}"]\ntrust_level = "trusted"\n')


@pytest.mark.parametrize("source", ["claude", "codex"])
@pytest.mark.parametrize("target", ["claude", "codex"])
def test_open_shows_the_earlier_turns_in_the_agents_terminal(computer, model, source, target):
    start_work(computer, model, source)
    link, into = give(computer), computer.home / "there"
    trust(computer, into)
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 50, 160, 0, 0))
    os.set_blocking(ours, False)
    argv = ["yield", "take", link, "--into", str(into), "--agent", target, "--open"]
    screen = bytearray()

    def shown():
        with contextlib.suppress(BlockingIOError):
            screen.extend(os.read(ours, 1 << 16))
        return b"Zebrafied." in screen

    streams = dict.fromkeys(["stdin", "stdout", "stderr"], theirs)
    env = computer.env | {"TERM": "xterm-256color"}
    with subprocess.Popen(["setsid", "-c", *argv], cwd=computer.cwd, env=env, **streams) as agent:
        try:
            eventually(shown, 60)
        finally:
            print(re.sub(r"\x1b\[[\d;?]*\w|─", "", screen.decode(errors="replace"))[-1500:])
            agent.kill()
            os.close(ours)
            os.close(theirs)


@pytest.mark.parametrize("name", ["near", "längé-😀-" + "x" * 200])
def test_claudes_own_continue_finds_it_by_the_folder(computer, model, name):
    start_work(computer, model, "claude")
    computer.run("yield", "take", give(computer), "--into", computer.home / name)
    computer.cwd = computer.home / name
    computer.ask("claude", "And now?", "--continue")
    assert "Zebrafied." in model.saw("And now?")[0].text


def test_a_compacted_codex_session_resumes_from_its_summary(computer, model):
    thread = start_work(computer, model, "codex")["thread_id"]
    model.script("CHECKPOINT COMPACTION", Say("Giraffe summary."))
    limit = "model_auto_compact_token_limit=1"
    computer.ask(
        "codex", model.script("After that", Say("Quite so.")), "-c", limit, "resume", thread, "-"
    )
    resume(computer, computer.result("yield", "take", give(computer)), "And now?")
    sent = model.saw("And now?")[0].text
    assert "Giraffe summary." in sent and "Quite so." in sent and "Zebrafied." not in sent
    assert f"<cwd>{computer.cwd}<" not in sent
