"""Exactly once, whatever is killed and whenever. $YOKE_SEED picks the moments."""

import os
import random
import time

import pytest

from benchmarks.capture.corpus import write_corpus
from yoke.e2e.capture.lines import (
    LONG_AGO,
    TWO,
    append,
    assistant,
    claude_file,
    log_in_without_daemon,
    prompts,
    raw,
    turn,
    user,
)
from yoke.e2e.rig.computer import eventually
from yoke.e2e.rig.marks import on_every_connection

pytest_plugins = ["yoke.e2e.rig.fixtures"]

SEED = int(os.environ.get("YOKE_SEED", "1"))


@on_every_connection
def test_every_line_is_kept_once_through_kills(computer, tmp_path):
    rng = random.Random(SEED)
    log_in_without_daemon(computer, "--yes")
    source = tmp_path / "source"
    corpus = write_corpus(source, 15_000_000, SEED, file_bytes=5_000_000)
    whole = {computer.home / f.relative_to(source): f.read_bytes() for f in corpus.files}
    unwritten = dict(whole)
    longest = 0.05
    for _ in range(25):
        for path, rest in unwritten.items():
            unwritten[path] = rest[len(append(path, rest[: rng.randrange(400_000)])) :]
        argv = rng.choice([["yield", "sync"], ["yield", "sync", "--rebuild"], ["yoke-relay"]])
        with computer.start(*argv) as first, computer.start("yield", "sync") as second:
            time.sleep(rng.uniform(0, longest))  # The moment of the kill, not a wait.
            longest *= 1.25 if second.poll() is None else 0.6
            first.kill()
            second.kill()
    for path, rest in unwritten.items():
        append(path, rest)
    computer.run("yield", "sync")
    for path, data in whole.items():
        assert raw(computer, path.stem[-36:]) == data
    totals = computer.result("yield", "usage")["totals"]
    assert {key: totals[key] for key in corpus.totals} == corpus.totals
    turns = sum(data.count(b'"stop_reason":"end_turn"') for data in whole.values())
    assert computer.result("yield", "status", code=1)["captured"]["turns"] == turns


@pytest.mark.parametrize("connection", ["local-postgres"])
def test_capture_goes_on_when_the_store_is_back(computer, postgres):
    computer.run("yield", "login")
    data = append(claude_file(computer), turn("one"))
    eventually(lambda: raw(computer) == data)
    postgres.crash()
    try:
        data += append(claude_file(computer), turn("two"))
        assert computer.refusal("yield", "sync")
        assert all(i["recovery_hint"] for i in computer.result("yield", "status", code=1)["issues"])
    finally:
        postgres.start()
    eventually(lambda: raw(computer) == data)


@pytest.mark.parametrize("connection", ["https"])
def test_a_line_larger_than_any_request_is_kept(computer):
    log_in_without_daemon(computer, "--yes")
    noise = random.Random(SEED).randbytes(70 << 20).replace(b"\n", b" ")
    data = append(claude_file(computer), turn("first", LONG_AGO) + turn("second") + noise)
    other = append(claude_file(computer, TWO), turn("other"))
    computer.run("yield", "sync")
    assert (raw(computer) == data, raw(computer, TWO)) == (True, other)
    data += append(claude_file(computer), b"\n" + turn("third"))
    computer.run("yield", "sync")
    computer.run("yield", "forget", "--until", "2026-01-02T00:00:00Z", "--yes")
    assert prompts(computer) == [(2, "second"), (3, "third")]
    assert computer.result("yield", "status", code=1)["captured"]["damaged_lines"] == 1
    assert hash(raw(computer)) == hash(data.split(b"\n", 2)[2])


def test_a_long_line_is_read_whole_from_its_pieces(computer):
    prompt = "word " * (4 << 20)
    data = append(claude_file(computer), turn("first") + turn("second")[:-1])
    log_in_without_daemon(computer)
    data += append(claude_file(computer), b"\n" + user(prompt) + assistant("Done."))
    computer.run("yield", "sync")
    computer.run("yield", "sync", "--rebuild")
    assert hash(raw(computer)) == hash(data)
    assert [number for number, _ in prompts(computer)] == [1, 2, 3]
    assert computer.result("yield", "status", code=1)["captured"]["damaged_lines"] == 0
