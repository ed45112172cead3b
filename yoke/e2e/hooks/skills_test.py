"""What agents are told must be true."""

import json
import re

pytest_plugins = ["yoke.e2e.rig.fixtures"]


def test_every_command_that_agents_are_told_about_exists(computer):
    shop = computer.new_repository()
    computer.run("yoke", "onboard", "--yes")
    payload = json.dumps({"session_id": "s", "cwd": str(shop)})
    texts = [computer.run("yoke-hook", "SessionStart", stdin=payload).stdout]
    texts += [path.read_text() for path in [shop / "AGENTS.md", *shop.glob(".agents/**/*.md")]]
    mentions = set(re.findall(r"`((?:yoke|yield) [^`]+)`", "\n".join(texts)))
    assert len(mentions) > 30
    for mention in sorted(mentions):
        own = mention.split(" -- ")[0]
        words = re.match(r"\w+( [a-z][a-z-]*)*", own)[0].split()
        usage = computer.run(*words, "--help").stdout
        assert words[-1] in usage, mention
        for flag in re.findall(r" (--[a-z-]+)", own):
            assert flag == "--help" or re.search(rf"{flag}(?![\w-])", usage), mention
