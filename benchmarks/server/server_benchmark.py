"""yoke-server on SQLite over TLS on loopback: a large fleet, one call, and a remote launch."""

import asyncio
import os
import random
import resource
import time
from pathlib import Path

from benchmarks.capture.corpus import write_corpus
from benchmarks.measure import (
    SEED,
    Timing,
    duration,
    process_megabytes,
    report,
    report_ratio,
    scratch_computer,
    time_once,
)
from benchmarks.server.relays import Fleet
from yoke.e2e.capture.lines import log_in_without_daemon
from yoke.e2e.launch.workers import await_state, create, onboard
from yoke.e2e.rig.computer import Computer, eventually
from yoke.e2e.rig.model import ScriptedModel
from yoke.e2e.rig.server import Server, token_of

RELAYS = 1000


def throughput(server: Server, computer: Computer) -> None:
    item = computer.result("yoke", "items", "create", "Measure the server")["ref"]
    tool = Path("benchmarks/server/throughput").resolve()
    ours, empty = map(
        float, computer.run(tool, server.data, item, stdin=token_of(computer)).stdout.split()
    )
    measured = f"{ours:,.0f} a second, {ours / empty:.2f}x an empty handler ({empty:,.0f})"
    report("Authenticated items.get over TLS", measured, "at least 0.33x", ours >= empty / 3)


def remote_launch(server: Server, caller: Computer) -> None:
    model = ScriptedModel()
    with scratch_computer() as host:
        server.join(host)
        onboard(host, model, "codex", clone_of=caller.cwd)
        # The real CLI, behind a script that notes when it is started as a worker.
        codex, started = host.bin / "codex", host.home / "started"
        real = codex.readlink()
        codex.unlink()
        codex.write_text(
            f'#!/bin/bash\n[[ $1 == exec ]] && echo $EPOCHREALTIME >{started}\nexec {real} "$@"\n'
        )
        codex.chmod(0o755)
        timing = Timing()
        for _ in range(10):
            started.unlink(missing_ok=True)
            start = time.time()
            launch = create(caller, "Say hello")
            timing.seconds.append(
                float(eventually(lambda: started.read_text() if started.exists() else "")) - start
            )
            await_state(caller, launch, "succeeded")
    model.close()
    job = "launch create to the agent's start on another computer"
    report(job, duration(timing.median), "at most 250 ms", timing.median <= 0.25)


def first_upload() -> None:
    """The server shares the two cores with the computer that uploads."""
    local, remote = Timing(), Timing()
    for timing in (local, remote) * 3:
        with scratch_computer() as computer:
            server = Server(computer.home.parent / "server")
            server.start()
            if timing is remote:
                server.join(computer)
            log_in_without_daemon(computer)
            write_corpus(computer.home, 350_000_000, SEED)
            os.sync()
            timing.seconds.append(time_once(computer, ["yield", "sync"]))
            server.close()
    report_ratio("First upload of 350 MB", remote.median, "the local import", local.median, 2)


async def large_fleet(server: Server, computer: Computer) -> None:
    project = computer.result("yoke", "projects", "get")["id"]
    fleet = Fleet(server, token_of(computer), project, random.Random(SEED))
    for n in range(RELAYS):
        await fleet.add_relay(f"relay-{n}")
    timing = Timing()
    for _ in range(500):
        await asyncio.sleep(0.03)
        start = time.perf_counter()
        decision = await fleet.operator.call(
            "launches.preview", {"route": {"project": project, "model": "gpt-0"}}
        )
        timing.seconds.append(time.perf_counter() - start)
        assert decision["launchable"], decision
    assert not any(task.done() for task in fleet.tasks)
    peak = process_megabytes(server.replicas[server.port].pid)
    report(
        f"Server memory, {RELAYS:,} relays on {len(fleet.tasks):,} connections",
        f"{peak:.0f} MB",
        "at most 500 MB",
        peak <= 500,
    )
    measured = f"{duration(timing.p99)} (median {duration(timing.median)})"
    report(
        "Preview over that fleet, 275 models each, p99",
        measured,
        "at most 50 ms",
        timing.p99 <= 0.05,
    )


def main() -> None:
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    first_upload()
    with scratch_computer() as computer:
        server = Server(computer.home.parent / "server")
        try:
            server.start("--rate-limit", 1_000_000)
            server.join(computer)
            computer.new_repository()
            computer.run("yoke", "onboard", "--yes", "--prefix", "SHOP")
            throughput(server, computer)
            remote_launch(server, computer)
            asyncio.run(large_fleet(server, computer))
        finally:
            server.close()


if __name__ == "__main__":
    main()
