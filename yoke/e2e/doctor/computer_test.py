"""The config, the store, the relay and capture: broken for real, then recovered as printed."""

import contextlib
import os
import shutil
import sqlite3
import time
from pathlib import Path

import pytest

from yoke.e2e.capture import lines
from yoke.e2e.doctor.checks import by_name, expect, follow, onboard, recover
from yoke.e2e.hooks.session import Session
from yoke.e2e.rig.computer import PROGRAMS, eventually
from yoke.e2e.rig.marks import on_every_connection, on_shared_connections

pytest_plugins = ["yoke.e2e.rig.fixtures"]

needs_modes = pytest.mark.skipif(os.getuid() == 0, reason="root ignores file modes")


def test_a_faulty_config(computer):
    onboard(computer)
    computer.configure(session_model_routing={"claude-cli": {"teir1": "opus"}})
    problem = expect(computer, "config-validation", "fail", "session_model_routing_key_unknown")
    assert "tier1" in problem["message"] + problem["recovery_hint"]
    computer.configure(session_model_routing={"claude-cli": {"tier1": "opus"}})
    expect(computer, "config-validation", "pass")


def test_a_full_disk(computer):
    computer.run("yoke", "onboard", "--yes")
    computer.run("yoke", "relay", "stop")
    if computer.run("unshare", "-rm", "true", code=None).returncode:
        pytest.skip("a small disk needs a user namespace")
    script = """mkdir disk && mount -t tmpfs -o size=8m none disk && cp -a .yoke disk/ || exit 9
        export YOKE_MACHINE_HOME=$PWD/disk/.yoke
        cat /dev/zero >disk/filler
        yoke doctor; echo "exit $?"
        rm disk/filler && mount -o remount,size=1g disk
        yoke doctor run --only disk-space,store-access"""
    full, freed = computer.run("unshare", "-rm", "sh", "-c", script).stdout.split("exit 1\n")
    assert "FAIL disk-space" in full
    assert "is full: 0 B free" in full
    assert "2 passed" in freed


@on_shared_connections
def test_exposed_secrets(computer, connection):
    onboard(computer)
    if connection == "https":
        next((computer.yoke_home / "secrets").iterdir()).chmod(0o644)
        computer.yoke_home.chmod(0o755)
        assert len(computer.result("yoke", "status", code=1)["issues"]) == 2
        follow(computer, expect(computer, "secret-modes", "fail", "secret_exposed"))
        assert len(expect(computer, "secret-modes", "fail")["problems"]) == 1
        computer.run("yoke", "doctor", "run", "--fix")
        expect(computer, "secret-modes", "pass")
    else:
        (computer.home / ".dsn").chmod(0o644)
        recover(computer, "secret-modes", "warn", "secret_exposed")


def test_programs_that_cannot_be_found(computer):
    onboard(computer)
    (computer.yoke_home / "bin/yoke-hook").unlink()
    (computer.bin / "yoke").symlink_to(PROGRAMS / "yoke")
    computer.env["PATH"] = f"{computer.bin}:/usr/bin:/bin"
    recover(computer, "programs-on-path", "fail", "hook_program_missing")
    argv = [PROGRAMS / "yoke", "doctor", "run", "--only", "programs-on-path"]
    assert f"Add {PROGRAMS} to PATH" in computer.run(*argv, env={"PATH": "/bin"}).stdout
    assert computer.result(*argv, env={"PATH": str(PROGRAMS)})["passed"] == 1


@needs_modes
@pytest.mark.parametrize(
    ("file", "name"), [("main", "store-access"), ("archive", "store-integrity")]
)
def test_a_read_only_store(computer, file, name):
    onboard(computer)
    expect(computer, name, "pass")
    computer.run("yoke", "relay", "stop")
    (computer.yoke_home / f"store/{file}.db").chmod(0o400)
    recover(computer, name, "fail", "store_read_only")


@pytest.mark.parametrize("connection", ["local-postgres"])
def test_a_database_that_is_read_only_or_has_an_invalid_index(computer, postgres, dsn):
    onboard(computer)
    alter = "BEGIN READ WRITE; ALTER DATABASE {} SET default_transaction_read_only = {}; COMMIT"
    name = postgres.query(dsn, "SELECT current_database()").strip()
    postgres.query(dsn, alter.format(name, "on"))
    try:
        expect(computer, "store-access", "fail", "store_read_only")
    finally:  # The other tests share the database.
        postgres.query(dsn, alter.format(name, "off"))
    expect(computer, "store-access", "pass")

    index = "'projects_pkey'::regclass"
    postgres.query(dsn, f"UPDATE pg_index SET indisvalid = false WHERE indexrelid = {index}")
    problem = expect(computer, "store-integrity", "fail", "store_damaged")
    postgres.query(dsn, problem["recovery_hint"].split("`")[1])
    expect(computer, "store-integrity", "pass")


@pytest.mark.parametrize("connection", ["https"])
def test_a_server_that_is_away(computer, server):
    onboard(computer)
    computer.run("yoke", "relay", "stop")
    server.stop()
    checks = by_name(computer.result("yoke", "doctor", code=1))
    assert [name for name, c in checks.items() if c["verdict"] == "fail"] == ["store-access"]
    assert checks["stale-claims"]["verdict"] == checks["clock"]["verdict"] == "warn"
    server.start()
    expect(computer, "store-access", "pass")


def test_a_damaged_store(computer):
    onboard(computer)
    computer.run("yoke", "items", "create", "Keep me")
    computer.run("yoke", "universe", "export", computer.home / "backup")
    computer.run("yoke", "relay", "stop")
    store = computer.yoke_home / "store"
    with contextlib.closing(sqlite3.connect(store / "main.db")) as db:
        [(page,)] = db.execute("SELECT rootpage FROM sqlite_master WHERE name = 'items'")
        [(size,)] = db.execute("PRAGMA page_size")
        db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    with (store / "main.db").open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(b"\xff" * size)
    problem = expect(computer, "store-integrity", "fail", "store_damaged")
    assert "yoke universe import" in problem["recovery_hint"]
    store.rename(computer.home / "damaged")
    computer.run("yoke", "universe", "import", computer.home / "backup")
    expect(computer, "store-integrity", "pass")
    assert "Keep me" in computer.run("yoke", "items", "get", "SHOP-1").stdout


@on_shared_connections
def test_a_clock_that_disagrees(computer):
    onboard(computer)
    wrong = {"LD_PRELOAD": str(Path("yoke/e2e/doctor/wrong_clock.so").resolve())}
    assert "ahead of the server's" in expect(computer, "clock", "fail", env=wrong)["detail"]
    expect(computer, "clock", "pass")


def test_a_stopped_relay(computer):
    onboard(computer)
    computer.run("yoke", "relay", "stop")
    recover(computer, "relay", "warn", "relay_not_running")
    computer.run("yoke", "relay", "stop")
    assert computer.result("yoke", "doctor", "run", "--only", "relay", "--fix")["passed"] == 1
    lines.log_in_without_daemon(computer)
    [issue] = computer.result("yield", "status", code=1)["issues"]
    assert recover(computer, "relay", "fail", "relay_not_running")["message"] == issue["message"]


def test_a_clone_that_was_never_onboarded(computer):
    shop = onboard(computer)
    computer.git("add", "-A")
    computer.git("commit", "-qm", "Add Yoke")
    computer.new_repository("second", clone_of=shop)
    recover(computer, "project-checkout-mapping", "fail", "checkout_unregistered")


@on_every_connection
def test_claims_of_a_session_that_has_gone(computer):
    onboard(computer)
    computer.run("yoke", "items", "create", "Job")
    session = Session(computer)
    session.fire("SessionStart")
    session.yoke("claims", "work", "acquire", "--item", "SHOP-1")
    session.yoke("claims", "steering", "acquire")
    expect(computer, "stale-claims", "pass")
    session.fire("SessionEnd")
    eventually(lambda: computer.result("yoke", "doctor", "run", "--only", "stale-claims")["warned"])
    for problem in expect(computer, "stale-claims", "warn")["problems"]:
        follow(computer, problem)
    expect(computer, "stale-claims", "pass")


def test_worktrees_that_are_finished_or_orphaned(computer):
    shop = onboard(computer)
    done, busy = computer.yoke_home / "worktrees/done", computer.yoke_home / "worktrees/it's busy"
    computer.git("worktree", "add", "-b", "done", done)
    computer.git("worktree", "add", "-b", "busy", busy)
    (busy / "draft").write_text("Unsaved.")
    recover(computer, "worktree-health", "warn", "worktree_finished")
    shutil.rmtree(shop / ".git/worktrees")
    computer.run("yoke", "doctor", "run", "--full", "--fix")
    assert (busy / "draft").exists()
    recover(computer, "worktree-health", "warn", "worktree_orphaned")


def written_long_ago(path, data):
    lines.append(path, data)
    os.utime(path, (time.time() - 600,) * 2)


def test_capture_that_lags(computer):
    path = lines.claude_file(computer)
    lines.append(path, lines.turn("First"))
    lines.log_in_without_daemon(computer)
    written_long_ago(path, lines.turn("Second"))
    recover(computer, "capture-lag", "warn", "capture_lagging")
    computer.run("yield", "exclude", computer.home)
    written_long_ago(path, lines.turn("Private", cwd=str(computer.home)))
    expect(computer, "capture-lag", "pass")


@needs_modes
def test_session_files_that_capture_cannot_read(computer):
    path = lines.claude_file(computer)
    lines.append(path, lines.turn("First"))
    lines.log_in_without_daemon(computer)
    path.chmod(0)
    assert str(path) in expect(computer, "capture-files", "fail")["detail"]
    path.chmod(0o600)
    computer.env["CLAUDE_CONFIG_DIR"] = str(computer.home / ".tmp")
    expect(computer, "capture-files", "fail", "agent_home_moved")
    assert "agent_home_moved" in computer.run("yield", "status", code=1).stdout
    computer.run("yield", "login")
    expect(computer, "capture-files", "pass")


def test_a_session_in_an_unknown_format(computer):
    path = lines.codex_file(computer)
    meta = lines.codex("session_meta", id=lines.ONE, cwd="/home/dev/shop")
    lines.append(path, meta + lines.codex("new_kind_of_prompt", text="word " * 30000))
    lines.log_in_without_daemon(computer)
    problem = expect(computer, "capture-turns", "warn", "sessions_without_turns")
    lines.append(path, lines.codex_turn("Understood"))  # In place of an upgrade.
    follow(computer, problem)
    expect(computer, "capture-turns", "pass")
