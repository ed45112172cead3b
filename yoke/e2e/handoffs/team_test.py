"""What another account gets of a handoff, and what it does not."""

from pathlib import Path

import pytest

from yoke.e2e.handoffs.work import connect, files_in, give, needs_you, resume
from yoke.e2e.recall.transcript import Transcript
from yoke.e2e.rig.computer import Computer
from yoke.e2e.rig.server import token_of

pytest_plugins = ["yoke.e2e.rig.fixtures"]

BODY = "Zq8xW2mN5vB7cK1jH4gF6dS9aP3oI0uYtR2e"
KEY = "ghp_" + BODY


@pytest.fixture
def connection():
    return "https"


@pytest.fixture
def person(server, computer, tmp_path):
    joined = []

    def join(name):
        joined.append(Computer(tmp_path / name))
        server.join(joined[-1], name)
        return joined[-1]

    yield join
    for one in joined:
        one.power_off()


def test_a_link_alone_grants_nothing(computer, person, server):
    shop = connect(computer)
    Transcript(computer).turn("zebra")
    person("named")
    member, stranger = person("member"), person("stranger")
    connect(member, shop)
    for to, outsider in [("", member), ("named", member), ("team", stranger)]:
        handoff = computer.result("yield", *(["--to", to] if to else []))["handoff"]
        for command in ("show", "take", "pull", "cancel", "renew", "return"):
            assert (
                outsider.refusal("yield", command, handoff["link"])["code"] == "handoff_not_found"
            )
        outsider.refusal("yield", "restore", handoff["snapshot_id"])
        assert outsider.result("yield", "handoffs", "--all")["handoffs"] == []
        assert server.call(None, "handoffs.get", {"link": handoff["id"]})["status"] == 401


def test_a_teammate_gets_that_conversation_with_secrets_masked(computer, person, server, model):
    shop = connect(computer)
    other = Transcript(computer, computer.home).turn("private giraffe")
    session = Transcript(computer).turn(f"{'Fix the zebra. ' * 5}{KEY}", f"It uses\n{KEY} now.")
    call = session.call("Bash", {"command": f"echo {KEY}"})
    result = {"type": "tool_result", "tool_use_id": call, "content": f"a\n{KEY}"}
    session.append({"type": "user", "uuid": "r", "message": {"role": "user", "content": [result]}})
    session.append({"type": "attachment", "attachment": {"content": "private instructions"}})
    mate = person("mate")
    link = give(computer, "--to", "MATE", "--task", f"rotate {KEY}")
    session.turn("private afterthought")
    computer.run("yield", "sync")
    assert KEY in computer.run("yield", "show", link).stdout

    assert [kind for kind, _ in needs_you(mate)] == ["handoff_offered"]
    seen = [mate.run("yield", *argv, "--json").stdout for argv in (["inbox"], ["handoffs"])]
    seen.append(mate.run("yield", "show", link, "--full").stdout)
    assert mate.refusal("yield", "cancel", link)["code"] == "handoff_not_yours"
    mate.install_claude(model)
    taken = mate.result("yield", "take", link)
    assert files_in(Path(taken["directory"])) == files_in(shop)
    resume(mate, taken, "And now?")
    seen.append(model.saw("And now?")[0].text)
    assert "Fix the zebra." in seen[-1] and "[masked github-token]" in seen[-1]
    private = [BODY[:8], "private giraffe", "private instructions", "private afterthought"]
    assert [text for text in private if text in "".join(seen)] == []
    for hidden in (session.id, other.id):
        assert (
            server.call(token_of(mate), "capture.chunks", {"session_id": hidden})["status"] == 404
        )


def test_a_file_that_looks_like_a_secret_waits_for_its_owners_decision(computer, person):
    shop = connect(computer)
    (shop / "fixture.txt").write_text(KEY)
    computer.git("add", "-A")
    computer.git("commit", "-qm", "Committed, so not in question")
    (shop / "src").mkdir()
    (shop / "src/.env").write_text("PASSWORD=hunter2hunter2\n")
    mate = person("mate")
    give(computer, "--no-session")
    error = computer.refusal("yield", "--no-session", "--to", "mate")
    assert error["code"] == "secret_in_handoff" and "fixture" not in error["message"]
    assert error["recovery_hint"].endswith("--allow-secret src/.env")
    assert mate.result("yield", "handoffs")["handoffs"] == []

    link = give(computer, "--no-session", "--to", "mate", "--allow-secret", "src/.env")
    mate.cwd = Path(mate.result("yield", "take", link)["directory"])
    (mate.cwd / "notes").write_text(KEY + "\n")
    error = mate.refusal("yield", "done", "ok")
    assert "notes" in error["message"] and ".env" not in error["message"]
    (mate.cwd / "notes").write_text("clean")
    mate.run("yield", "done", f"I used {KEY}")
    pulled = computer.result("yield", "pull", link)
    assert computer.git("show", pulled["branch"] + ":notes") == "clean"
    assert BODY not in str(pulled) + computer.run("yield", "inbox", "--all").stdout


def test_a_teams_handoff_closes_to_the_rest_once_taken(computer, person):
    shop = connect(computer)
    Transcript(computer).turn("zebra")
    quick, slow = person("quick"), person("slow")
    for member in (quick, slow):
        connect(member, shop)
    handoff = computer.result("yield", "--to", "team", "--task", "stripes")["handoff"]
    assert "stripes" in slow.run("yield", "inbox").stdout
    quick.run("yield", "take", handoff["link"])
    assert "taken by quick" in computer.run("yield", "inbox").stdout
    assert "stripes" not in slow.run("yield", "inbox").stdout + slow.run("yield", "handoffs").stdout
    assert slow.refusal("yield", "take", handoff["link"])["code"] == "handoff_taken"
    assert "zebra" not in slow.run("yield", "show", handoff["link"]).stdout
    slow.refusal("yield", "restore", handoff["snapshot_id"])
    quick.run("yield", "return", handoff["link"])
    assert "returned by quick" in computer.run("yield", "inbox").stdout
    slow.run("yield", "take", handoff["link"])
