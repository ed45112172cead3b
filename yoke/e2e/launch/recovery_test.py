"""Workers outlive whatever started them, and never run twice."""

import contextlib
import os
import random
import signal
import time
from pathlib import Path

from yoke.e2e.launch.workers import (
    await_state,
    both_agents,
    create,
    get,
    onboard,
    relay_pid,
    start_held,
    worker_pid,
)
from yoke.e2e.rig.computer import eventually
from yoke.e2e.rig.marks import on_every_connection, on_shared_connections
from yoke.e2e.rig.steps import Say, Shell

pytest_plugins = ["yoke.e2e.rig.fixtures"]


def kill(computer, *words):
    """Kills the computer's processes that have any of the words as an argument."""
    for pid in computer.processes():
        with contextlib.suppress(OSError):
            if set(words) & set(Path(f"/proc/{pid}/cmdline").read_text().split("\0")):
                os.kill(pid, signal.SIGKILL)


@both_agents
def test_a_worker_outlives_its_relay_and_its_supervisor(computer, model, agent):
    onboard(computer, model, agent)
    launch, release = start_held(computer, model, first=(Shell("echo ran >> runs"),))
    os.kill(relay_pid(computer), signal.SIGKILL)
    kill(computer, "supervise")
    release.set()
    eventually(lambda: worker_pid(launch) not in computer.processes())
    done = computer.result("yoke", "launch", "get", launch["id"], "--wait")
    assert done["answer"] == "Finished at last."
    assert (Path(done["directory"]) / "runs").read_text() == "ran\n"
    assert computer.run("yoke", "launch", "logs", launch["id"]).stdout.count("Finished") == 1


def test_an_adopted_worker_can_be_cancelled(computer, model):
    onboard(computer, model, "codex")
    launch, release = start_held(computer, model)
    kill(computer, "supervise")
    computer.run("yoke", "launch", "cancel", launch["id"])
    await_state(computer, launch, "cancelled")
    assert worker_pid(launch) not in computer.processes()
    release.set()


@on_every_connection
def test_kills_at_any_moment_never_run_a_task_twice(computer, model):
    onboard(computer, model, "codex")
    seeded = random.Random(int(os.environ.get("YOKE_SEED", "1")))
    for n in range(int(os.environ.get("YOKE_FAULTS", "4"))):
        relay = computer.result("yoke", "relay", "start")["pid"]
        launch = create(computer, f"Task number {n}.")
        time.sleep(seeded.random() ** 3 * 0.1)  # Chooses the moment.
        os.kill(relay, signal.SIGKILL)
        if n % 2:
            kill(computer, "supervise")
        assert computer.result("yoke", "launch", "get", launch["id"], "--wait")["answer"] == "OK."
        assert len(model.saw(f"Task number {n}.")) == 1


def test_a_power_cut_is_a_failure_that_can_be_retried(computer, model):
    onboard(computer, model, "codex")
    launch, release = start_held(computer, model, first=(Shell("echo ran >> runs"),))
    computer.power_off()
    release.set()
    assert (
        computer.refusal("yoke", "launch", "get", launch["id"], "--wait")["code"] == "worker_failed"
    )
    done = computer.result("yoke", "launch", "retry", launch["id"], "--wait")
    assert (Path(done["directory"]) / "runs").read_text() == "ran\nran\n"


def two_computers(new_computer, model):
    """A laptop with no agent, and a desktop with Codex and a short lease."""
    laptop, desktop = new_computer("laptop"), new_computer("desktop")
    shop = laptop.new_repository()
    laptop.run("yoke", "onboard", "--yes", "--prefix", "SHOP")
    desktop.configure(settings={"launch_lease_seconds": 2})
    onboard(desktop, model, "codex", clone_of=shop)
    eventually(
        lambda: '"assigned"' in laptop.run("yoke", "launch", "preview", "--json", code=None).stdout
    )
    return laptop, desktop


@on_shared_connections
def test_a_launch_and_its_log_cross_computers(new_computer, model):
    laptop, desktop = two_computers(new_computer, model)
    launch = create(laptop, model.script("Far away", Shell("touch far"), Say("Done there.")))
    assert laptop.run("yoke", "launch", "logs", launch["id"], "--follow").stdout.endswith(
        "there.\n"
    )
    done = await_state(laptop, launch, "succeeded")
    assert done["machine_name"] == "desktop"
    assert (Path(done["directory"]) / "far").is_relative_to(desktop.yoke_home)
    assert done["changes"]["files"] == ["far"]


@on_shared_connections
def test_a_lost_relay_leaves_the_outcome_unknown_until_it_returns(new_computer, model):
    laptop, desktop = two_computers(new_computer, model)
    launch, release = start_held(laptop, model)
    relay = relay_pid(desktop)
    os.kill(relay, signal.SIGSTOP)  # Killed, it would be started again by the worker's hooks.
    unknown = await_state(laptop, launch, "outcome_unknown")
    assert unknown["failure"]["code"] == "launch_lease_expired"
    for verb in ("retry", "reconcile"):
        assert laptop.refusal("yoke", "launch", verb, launch["id"])["code"] == "reconcile_required"
    release.set()
    os.kill(relay, signal.SIGCONT)
    assert "failure" not in await_state(laptop, launch, "succeeded")
    assert len(model.saw("Take your time")) == 1


@on_shared_connections
def test_a_worker_that_was_given_up_is_stopped_when_its_relay_returns(new_computer, model):
    laptop, desktop = two_computers(new_computer, model)
    launch, release = start_held(laptop, model)
    os.kill(relay_pid(desktop), signal.SIGKILL)
    await_state(laptop, launch, "outcome_unknown")
    laptop.run("yoke", "launch", "reconcile", launch["id"], "--not-running")
    desktop.run("yoke", "relay", "start")
    eventually(lambda: worker_pid(launch) not in desktop.processes())
    assert get(laptop, launch)["failure"]["code"] == "worker_lost"
    release.set()
