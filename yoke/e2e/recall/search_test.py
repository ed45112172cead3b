import shutil
from datetime import timedelta

from yoke.e2e.recall.transcript import Transcript, log_in
from yoke.e2e.rig.marks import on_every_connection

pytest_plugins = ["yoke.e2e.rig.fixtures"]


def found(computer, *words):
    return [session["id"] for session in computer.result("yield", "search", *words)["sessions"]]


@on_every_connection
def test_finds_titles_paths_prompts_and_answers_and_says_where(computer):
    computer.new_repository()
    wanted = Transcript(computer, age=timedelta(days=400)).title("Zebra crossing")
    for _ in range(40):
        wanted.turn("tidy up")
    wanted.turn("giraffes are late", "The okapi was blocking.", ["src/TapirFeeder.ts"])
    Transcript(computer).turn("something else")
    log_in(computer)
    [session] = computer.result("yield", "search", "zebras giraffe", "okapi", "tapir")["sessions"]
    assert (session["id"], session["repository"]) == (wanted.id, "shop")
    assert [(w["found"], w["field"], w["turn"]) for w in session["match"]["words"]] == [
        ("Zebra", "title", 0),
        ("giraffes", "prompt", 41),
        ("okapi", "answer", 41),
        ("Tapir", "file", 41),
    ]
    assert found(computer, "zebra", "--since", "30d") == []
    assert found(computer, wanted.id[:13].upper()) == [wanted.id]


@on_every_connection
def test_follows_appends_and_rewrites_and_outlives_the_file(computer):
    session = Transcript(computer).turn("zebra")
    log_in(computer)
    session.turn("giraffe")
    computer.run("yield", "sync")
    assert found(computer, "zebra") == found(computer, "giraffe") == [session.id]
    session.path.write_text(session.path.read_text().replace("giraffe", "penguin"))
    computer.run("yield", "sync")
    assert found(computer, "giraffe") == []
    session.path.unlink()
    computer.run("yield", "sync", "--rebuild")
    assert found(computer, "penguin") == [session.id]


@on_every_connection
def test_a_forgotten_session_is_not_found_or_listed(computer):
    gone = Transcript(computer).turn("zebra", files=["a.txt"])
    kept = Transcript(computer).turn("zebra", files=["a.txt"])
    log_in(computer)
    assert len(computer.result("yield", "inbox")["entries"]) == 1
    computer.run("yield", "forget", gone.id, "--yes")
    assert found(computer, "zebra") == [kept.id]
    assert computer.result("yield", "inbox", "--all")["entries"] == []
    assert gone.id not in computer.run("yield", "ps", "--all", "--json").stdout


def test_a_subagents_work_is_its_parents(computer):
    parent = Transcript(computer).turn("look into it")
    parent.subagent(computer).turn("zebra")
    parent.subagent(computer).turn("zebra again")
    log_in(computer)
    [session] = computer.result("yield", "search", "zebra")["sessions"]
    assert session["id"] == parent.id and session["match"]["subagent_id"]


def test_of_equal_matches_the_later_comes_first(computer):
    days = [Transcript(computer, age=timedelta(days=n)).turn("zebra") for n in (3, 1, 200, 90)]
    log_in(computer)
    assert found(computer, "zebra") == [days[n].id for n in (1, 0, 3, 2)]


def test_control_characters_never_reach_the_terminal(computer):
    text = "zebra \x1b]0;x\x07 \x9b31m \u202e \ud83c"
    folder = computer.home / "gone\x1b[2J"
    Transcript(computer, folder).title(text).turn(text, text, ["a\x1b[2J.txt"])
    log_in(computer)
    for command in (["search", "zebra"], ["continue", "zebra"], ["ps", "--all"]):
        out = computer.run("yield", *command).stdout
        assert "zebra" in out and all(c.isprintable() or c == "\n" for c in out), out


def test_bad_queries_are_refused_and_odd_ones_are_only_words(computer):
    session = Transcript(computer).turn("zebra")
    log_in(computer)
    assert found(computer, "\ufeff 'ZEBRA\"* (NEAR; --\r\n") == [session.id]
    assert computer.refusal("yield", "search", "the ?!")["code"] == "query_empty"
    assert computer.refusal("yield", "search", "word " * 1000)["code"] == "query_too_long"
    assert computer.refusal("yield", "search", "zebra", "--limit", 0)["code"] == "limit_invalid"


def test_injected_text_in_real_sessions_is_not_searched(computer, shared_sessions):
    for agent in ("claude", "codex"):
        shutil.copytree(shared_sessions / agent, computer.home / f".{agent}")
    log_in(computer)
    sessions = computer.result("yield", "ps", "--all")["sessions"]
    assert {session["agent"] for session in sessions} == {"claude-code", "codex"}
    for phrase in ("environment_context", "system-reminder", "local-command-caveat"):
        assert f"<{phrase}" not in computer.run("yield", "search", phrase, "--json").stdout


def test_a_prompt_that_nearly_equals_the_query_comes_first(computer):
    wanted = Transcript(computer).turn("Move the user table to the billing schema, please")
    Transcript(computer).turn("billing table: move schema to user", "Moved user billing schema.")
    log_in(computer)
    assert found(computer, "move user table to billing schema")[0] == wanted.id
    assert found(computer, "move user table to billing schema", "--limit", "1") == [wanted.id]
    assert found(computer, "schema billing user table move")[0] != wanted.id
