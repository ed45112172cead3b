"""What a person does to let Codex run a project's hooks."""

import json

from yoke.e2e.rig.computer import Computer


def trust_folder(computer: Computer) -> None:
    with (computer.home / ".codex/config.toml").open("a") as config:
        config.write(f'[projects."{computer.cwd}"]\ntrust_level = "trusted"\n')


def review_hooks(computer: Computer) -> None:
    """Does what /hooks does, with the keys and hashes that Codex itself gives."""
    client = {"clientInfo": {"name": "test", "version": "1"}}
    with computer.start("codex", "app-server") as server:
        assert server.stdout
        for request in [
            {"id": 1, "method": "initialize", "params": client},
            {"method": "initialized"},
            {"id": 2, "method": "hooks/list", "params": {"cwds": [str(computer.cwd)]}},
        ]:
            print(json.dumps(request), file=server.stdin, flush=True)
        reply = next(r for r in map(json.loads, server.stdout) if r.get("id") == 2)
        server.kill()
    [listing] = reply["result"]["data"]
    assert listing["warnings"] == []
    with (computer.home / ".codex/config.toml").open("a") as config:
        for hook in listing["hooks"]:
            config.write(f'[hooks.state."{hook["key"]}"]\ntrusted_hash = "{hook["currentHash"]}"\n')
