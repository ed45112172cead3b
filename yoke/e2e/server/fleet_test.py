"""Three computers and two replicas on PostgreSQL, in good weather and bad."""

import json
import os
import random
import signal
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest

from yoke.e2e.launch.workers import MODELS, create, get, onboard
from yoke.e2e.rig.computer import eventually
from yoke.e2e.rig.postgres import free_port
from yoke.e2e.rig.steps import Say, Shell, Write
from yoke.e2e.server.proxy import FaultyProxy

pytest_plugins = ["yoke.e2e.rig.fixtures"]

FAULTS = 40


@pytest.fixture
def server_dsn(dsn):
    return dsn


def test_work_crosses_computers_and_replicas(server, new_computer, model):
    replica = server.start(port=free_port())
    desk, mac, laptop = (new_computer(name) for name in ("desk", "mac", "laptop"))
    for computer, port in ((desk, server.port), (mac, replica), (laptop, server.port)):
        server.join(computer, port=port)
    mac.configure(preferred_session_models={"claude-cli": MODELS["claude"]})
    laptop.configure(machine_name="laptop")
    laptop.configure(preferred_session_models={"claude-cli": "claude-sonnet-5"})
    laptop.configure(session_model_routing={"codex-cli": {"tier1": MODELS["codex"]}})
    shop = onboard(desk, model, "codex")
    onboard(mac, model, "claude", clone_of=shop)
    laptop.new_repository(clone_of=shop)
    laptop.run("yoke", "onboard", "--yes")
    for computer in (desk, mac, laptop):
        computer.run("yield", "login", "--yes")

    # The default is the running machine's, and the routing table the caller's.
    refund = model.script("Add the refund webhook", Write("refund.py", "x = 1\n"), Say("Added."))
    taxes = model.script("Work out the taxes", Write("refund.py", "x = 2\n"), Say("Done."))
    on_mac = create(laptop, refund, "--surface", "claude-cli", "--wait")
    on_desk = create(laptop, taxes, "--surface", "codex-cli", "--wait")
    assert (on_mac["machine_name"], model.saw(refund)[0].model) == ("mac", MODELS["claude"])
    assert (on_desk["machine_name"], model.saw(taxes)[0].model) == ("desk", MODELS["codex"])
    assert "Added." in laptop.run("yoke", "launch", "logs", on_mac["id"]).stdout

    for computer in (desk, mac):
        computer.run("yield", "sync")
    assert {"desk", "mac"} <= set(laptop.run("yield", "ps", "--all").stdout.split())
    assert {"desk", "mac", "laptop"} <= set(laptop.run("yield", "devices").stdout.split())
    why = laptop.run("yield", "why", "refund.py").stdout
    assert refund in why
    assert taxes in why
    eventually(lambda: "refund.py" in laptop.run("yield", "inbox").stdout)

    mac.power_off()
    server.stop(replica)
    before = set(laptop.home.rglob("refund.py"))
    laptop.run("yield", "continue", "refund webhook")
    [restored] = set(laptop.home.rglob("refund.py")) - before
    assert restored.read_text() == "x = 1\n"


def append_turn(path, folder, rng):
    line = {"type": "user", "uuid": str(uuid.uuid4()), "sessionId": path.stem, "cwd": str(folder)}
    line["timestamp"] = datetime.now(UTC).isoformat()
    line["message"] = {"role": "user", "content": rng.randbytes(rng.randrange(9, 40_000)).hex()}
    with path.open("a") as file:
        file.write(json.dumps(line) + "\n")


def test_seeded_faults_lose_and_double_nothing(server, postgres, new_computer, model, request):
    rng = random.Random(6)
    proxy = FaultyProxy(server.port)
    request.addfinalizer(proxy.close)
    computer = new_computer()
    server.join(computer, port=proxy.port)
    computer.configure(settings={"max_worker_lanes": FAULTS})
    shop = onboard(computer, model, "codex")
    computer.run("yield", "login", "--yes")
    transcript = computer.home / ".claude/projects/shop" / f"{uuid.uuid4()}.jsonl"
    transcript.parent.mkdir(parents=True)
    for n in range(FAULTS):
        computer.run("yoke", "items", "create", f"Item {n}")

    def restart_server():
        server.stop()
        server.start()

    def restart_postgres():
        postgres.crash()
        postgres.start()

    def restart_relay():
        os.kill(computer.result("yoke", "relay", "start")["pid"], signal.SIGKILL)
        eventually(lambda: computer.run("yoke", "relay", "start", code=None).returncode == 0)

    def until_answered(*argv):
        """As a person would: again, unchanged, until the universe gives a verdict."""
        away = ["server_unreachable", "store_unreachable", "store_busy", "no_eligible_relay"]
        away += ["relay_not_answering", "relay_not_running", "relay_start_failed"]

        def attempt():
            reply = json.loads(computer.run("yoke", *argv, "--json", code=None).stdout)
            return reply if reply["success"] or reply["error"]["code"] not in away else None

        return eventually(attempt)

    runs = computer.home / "runs"
    faults = [restart_server, restart_postgres, restart_relay, proxy.cut, proxy.drop_reply]
    launches = {}
    with ThreadPoolExecutor(4) as pool:
        for n in range(FAULTS):
            append_turn(transcript, shop, rng)
            claim = ["claims", "work", "acquire", "--item", f"SHOP-{n + 1}", "--session-id"]
            rivals = [pool.submit(until_answered, *claim, str(uuid.uuid4())) for _ in range(2)]
            if n % 3 == 0:
                task = model.script(f"Task {n}.", Shell(f"echo {n} >> '{runs}'"), Say("Done."))
                launches[n] = pool.submit(
                    until_answered, "launch", "create", task, "--idempotency-key", n
                )
            time.sleep(rng.uniform(0, 0.08))
            faults[n % len(faults)]()
            verdicts = [rival.result() for rival in rivals]
            assert sorted(v["success"] for v in verdicts) == [False, True], verdicts

    for future in launches.values():
        assert future.result()["success"], future.result()
        launch = future.result()["result"]
        eventually(lambda launch=launch: get(computer, launch)["state"] == "succeeded")
    assert sorted(map(int, runs.read_text().split())) == list(launches)
    assert len(computer.result("yoke", "launch", "list")["launches"]) == len(launches)
    assert proxy.dropped == FAULTS // len(faults)

    computer.run("yield", "sync")
    for path in [transcript, *(computer.home / ".codex/sessions").rglob("*.jsonl")]:
        assert (
            computer.run("yield", "session", "read", path.stem[-36:], "--raw").stdout
            == path.read_text()
        )
    sent = proxy.uploaded
    computer.run("yield", "sync")
    assert proxy.uploaded - sent < transcript.stat().st_size / 10
