import shutil

import pytest

from yoke.e2e.capture.lines import (
    LONG_AGO,
    ONE,
    TWO,
    append,
    assistant,
    claude_file,
    codex,
    codex_file,
    codex_turn,
    found,
    log_in_without_daemon,
    prompts,
    raw,
    read,
    turn,
    user,
)
from yoke.e2e.rig.computer import prefix
from yoke.e2e.rig.marks import on_every_connection

pytest_plugins = ["yoke.e2e.rig.fixtures"]

LATER = "2026-01-02T10:00:00.000Z"


@pytest.fixture
def laptop(computer):
    log_in_without_daemon(computer)
    return computer


def sync(computer, *options):
    return computer.result("yield", "sync", *options)


@on_every_connection
def test_public_sessions_give_the_known_totals_and_their_own_bytes(laptop, shared_sessions):
    for agent in ("claude", "codex"):
        shutil.copytree(shared_sessions / agent, laptop.home / f".{agent}", dirs_exist_ok=True)
    assert sync(laptop)["sessions"] == 103
    for options in ([], ["--rebuild"]):
        assert sync(laptop, *options)["bytes"] == 0
        for by in ("day", "model", "repo", "session"):
            usage = laptop.result("yield", "usage", "--agent", "claude-code", "--by", by)
            kinds = ("input", "output", "cache_write", "cache_read")
            totals = [usage["totals"][f"{kind}_tokens"] for kind in kinds]
            assert totals == [35_522, 91_144, 1_073_626, 12_782_223]
            assert sum(row["tokens"]["output_tokens"] for row in usage["rows"]) == 91_144
    for path in sorted(shared_sessions.rglob("*.jsonl"))[::8]:
        assert raw(laptop, path.stem[-36:]) == path.read_bytes()
    captured = laptop.result("yield", "status", code=1)["captured"]
    assert (captured["damaged_lines"], captured["unknown_lines"]) == (0, 0)


def test_a_huge_line_hides_nothing(laptop):
    huge = user([{"type": "tool_result", "tool_use_id": "t", "content": "x" * 20_000_000}])
    data = append(claude_file(laptop), user("first") + huge + user("the zebra crossing"))
    sync(laptop)
    assert raw(laptop) == data
    assert found(laptop, "zebra") == [ONE]


def test_a_half_written_line_appears_once(laptop):
    first, second = turn("one"), user("café")
    cut = second.index("é".encode()) + 1
    for piece, expected in [(first + second[:cut], 1), (second[cut:-1], 2), (b"\n", 2)]:
        append(claude_file(laptop), piece)
        sync(laptop)
        assert raw(laptop) == claude_file(laptop).read_bytes()
        assert prompts(laptop) == [(1, "one"), (2, "café")][:expected]
    assert read(laptop)["session"]["damaged_lines"] == 0


def test_damage_is_kept_counted_and_hides_nothing(laptop):
    data = append(
        claude_file(laptop),
        b"\xef\xbb\xbf"
        + turn("crlf").replace(b"\n", b"\r\n")
        + user("bad ? byte").replace(b"?", b"\xff")
        + user("x?\n").replace(b"?", b"\\ud83c")
        + b'\n{"type":"from-the-future"}\nnot json\n'
        + user("cut off")[:40]
        + user("glued \x1b[2J\x00"),
    )
    sync(laptop)
    assert raw(laptop) == data
    texts = [text for _, text in prompts(laptop)]
    assert texts == ["crlf", "bad \ufffd byte", "x\ufffd", "glued \x1b[2J\x00"]
    assert "user: glued \ufffd[2J\ufffd\n" in laptop.run("yield", "session", "read", "1111").stdout
    assert "2 damaged lines, 1 line of an unknown" in laptop.run("yield", "status", code=1).stdout


@on_every_connection
@pytest.mark.parametrize("word", ["mango", "watermelon", "fig"])
def test_a_file_replaced_in_place_equals_a_fresh_scan(laptop, word):
    filler = turn("filler " * 2000)
    data = append(claude_file(laptop), filler + turn("apple") + filler)
    sync(laptop)
    with claude_file(laptop).open("r+b") as file:
        file.truncate(file.write(data.replace(b"apple", word.encode())))
    sync(laptop)
    assert raw(laptop) == claude_file(laptop).read_bytes()
    assert (found(laptop, "apple"), found(laptop, word)) == ([], [ONE])


def test_a_rollout_stays_one_session_when_compressed_restored_and_archived(laptop):
    path = codex_file(laptop)
    data = append(path, codex("session_meta", id=ONE, cwd="/shop") + codex_turn("one"))
    sync(laptop)
    laptop.run(prefix("tools") / "bin/zstd", "-q", "--rm", path)
    assert sync(laptop)["bytes"] == 0
    more = append(path, data + codex_turn("two"))[len(data) :]
    assert sync(laptop)["bytes"] == len(more)
    (laptop.home / ".codex/archived_sessions").mkdir()
    path.rename(laptop.home / ".codex/archived_sessions" / path.name).unlink()
    assert sync(laptop)["bytes"] == 0  # Only the older, compressed copy is left.
    assert raw(laptop) == data + more
    assert prompts(laptop) == [(1, "one"), (2, "two")]


def test_a_paginated_fork_links_its_parent_and_takes_its_title(laptop):
    meta = codex("session_meta", id=TWO, history_mode="paginated", history_base={"thread_id": ONE})
    append(codex_file(laptop, TWO), meta + codex_turn("go on", paginated=True))
    sync(laptop)
    assert read(laptop, TWO)["session"]["origin_id"] == ONE
    assert prompts(laptop, TWO) == [(1, "go on")]
    append(
        laptop.home / ".codex/session_index.jsonl",
        b'{"id":"%s","thread_name":"Named"}' % TWO.encode(),
    )
    sync(laptop)
    assert read(laptop, TWO)["session"]["title"] == "Named"


@pytest.mark.parametrize("copied_at", [LONG_AGO, LATER])
@pytest.mark.parametrize(
    "link",
    [
        {"forked_from_id": ONE},
        {"source": {"subagent": {"thread_spawn": {"parent_thread_id": ONE}}}},
    ],
)
def test_a_child_that_replays_its_parent_owns_one_turn(laptop, link, copied_at):
    def work(prompt, at, total):
        usage = {"total_token_usage": {"output_tokens": total}}
        info = usage | {"last_token_usage": {"output_tokens": 10}}
        return codex_turn(prompt, at) + codex("event_msg", at, type="token_count", info=info) * 2

    append(codex_file(laptop), codex("session_meta", LONG_AGO, id=ONE) + work("old", LONG_AGO, 10))
    own = work("new", "2026-01-02T10:00:05.000Z", 20)
    meta = codex("session_meta", LATER, id=TWO, **link) + codex("session_meta", copied_at, id=ONE)
    for piece in (meta + work("old", copied_at, 10) + own).splitlines(keepends=True):
        append(codex_file(laptop, TWO), piece)
        sync(laptop)
    assert prompts(laptop, TWO) == [(0, "old"), (1, "new")]
    assert read(laptop, TWO)["session"]["title"] == "new"
    assert found(laptop, "old") == [ONE]
    assert laptop.result("yield", "usage")["totals"]["output_tokens"] == 20


@pytest.mark.parametrize("more", [{}, {"requestId": "req_1"}])
def test_one_response_on_several_lines_counts_once(laptop, more):
    for piece in (
        user("go") + assistant("a", name="m", output=2, **more),
        assistant("b", name="m", output=300, **more),
    ):
        append(claude_file(laptop), piece)
        append(claude_file(laptop, TWO), piece)
        sync(laptop)
    assert laptop.result("yield", "usage")["totals"]["output_tokens"] == 300
    assert [entry["text"] for entry in read(laptop)["entries"]] == ["go", "a", "b"]


def test_titles_and_turns_come_from_what_was_typed(laptop):
    summary = user("This session is being continued", isCompactSummary=True, sessionId="earlier")
    append(claude_file(laptop), summary + turn("typed", sessionId=ONE))
    content = [{"type": "input_text", "text": "# AGENTS.md instructions for /shop\nBe brief."}]
    injected = codex("response_item", type="message", role="user", content=content)
    append(codex_file(laptop, TWO), codex("session_meta", id=TWO) + injected + codex_turn("typed"))
    sync(laptop)
    for session in (ONE, TWO):
        assert read(laptop, session)["session"]["title"] == "typed"
        assert prompts(laptop, session) == [(1, "typed")]
    assert read(laptop)["session"]["origin_id"] == "earlier"


def test_a_deleted_file_stays_readable_and_searchable_after_a_rebuild(laptop):
    data = append(claude_file(laptop), turn("refund webhook") + turn("retry test"))
    sync(laptop)
    claude_file(laptop).unlink()
    sync(laptop, "--rebuild")
    assert raw(laptop) == data
    assert found(laptop, "webhook") == [ONE]
    shown = laptop.run("yield", "session", "read", ONE, "--turn", 2).stdout
    assert shown == "--- turn 2\nuser: retry test\nassistant: Did: retry test\n"
    assert laptop.refusal("yield", "session", "read", ONE, "--turn", 3)["code"] == "turn_not_found"


def test_many_small_appends_are_joined_and_lose_nothing(laptop):
    for n in range(70):
        data = append(claude_file(laptop), turn(f"step {n}"))
        assert sync(laptop)["bytes"] == len(data)
    assert raw(laptop) == claude_file(laptop).read_bytes()
    assert [entry["text"] for entry in read(laptop, ONE, "--turn", 33)["entries"]][0] == "step 32"
    assert laptop.result("yield", "usage")["totals"]["output_tokens"] == 350
