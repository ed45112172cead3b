import shutil
from datetime import timedelta
from pathlib import Path

import pytest

from yoke.e2e.recall.transcript import Transcript, log_in
from yoke.e2e.rig.computer import eventually
from yoke.e2e.rig.marks import on_shared_connections
from yoke.e2e.rig.steps import Say, Write

pytest_plugins = ["yoke.e2e.rig.fixtures"]


def work_on_refunds(computer, model, agent="claude"):
    getattr(computer, f"install_{agent}")(model)
    shop = computer.new_repository("my shop")
    log_in(computer)
    model.script("Add the refund webhook", Write("refund.py", "paid\n"), Say("It is in."))
    computer.ask(agent, "Add the refund webhook")
    computer.run("yield", "sync")
    return shop


def wait_for_snapshot(computer):
    [session] = computer.result("yield", "search", "refund")["sessions"]
    eventually(
        lambda: "refund.py" in computer.run("yield", "diff", session["id"], code=None).stdout
    )


@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_the_command_that_it_names_resumes_the_real_agent(computer, model, agent):
    shop = work_on_refunds(computer, model, agent)
    computer.cwd = computer.home
    result = computer.result("yield", "continue", "webhooks for refunding")
    assert (result["folder"], result["restored"]) == (str(shop), False)
    command = result["resume_command"]
    assert command in computer.run("yield", "continue", "refund").stdout
    headless = command.replace("claude ", "claude -p ").replace("codex ", "codex exec ")
    computer.run("sh", "-c", f"{headless} 'And then?'")
    assert "It is in." in model.saw("And then?")[0].text


def test_a_folder_that_is_gone_is_restored(computer, model):
    shop = work_on_refunds(computer, model)
    wait_for_snapshot(computer)
    computer.cwd = computer.home
    shutil.rmtree(shop)
    result = computer.result("yield", "continue", "refund")
    assert (Path(result["folder"]) / "refund.py").read_text() == "paid\n"
    assert not shop.exists() and result["folder"] in result["resume_command"]
    assert "assistant: It is in." in computer.run("yield", "continue", "refund").stdout


@on_shared_connections
def test_another_computer_restores_while_the_first_is_off(new_computer, model):
    laptop, desktop = new_computer("laptop"), new_computer("desktop")
    shop = work_on_refunds(laptop, model)
    wait_for_snapshot(laptop)
    laptop.power_off()
    log_in(desktop)
    result = desktop.result("yield", "continue", "refund")
    assert shop.exists() and Path(result["folder"]).is_relative_to(desktop.home)
    assert (Path(result["folder"]) / "refund.py").read_text() == "paid\n"
    assert result["last_turns"][0]["files"] == ["refund.py"]


def test_lists_three_of_the_last_month_and_picks(computer):
    recent = [Transcript(computer, age=timedelta(days=n)).turn("zebra") for n in (1, 2, 3, 4)]
    old = Transcript(computer, computer.home / "gone", timedelta(days=31))
    for number in range(5):
        old.turn(f"giraffe {number}")
    log_in(computer)
    result = computer.result("yield", "continue", "zebra", "--pick", 2)
    assert [s["id"] for s in result["sessions"]] == [s.id for s in recent[:3]]
    assert recent[1].id in result["resume_command"]
    assert (
        computer.refusal("yield", "continue", "zebra", "--pick", 5)["code"] == "pick_out_of_range"
    )
    computer.refusal("yield", "continue", "zebra", "--pick", 0, code=2)

    assert "--all" in computer.refusal("yield", "continue", "giraffe")["recovery_hint"]
    result = computer.result("yield", "continue", "giraffe", "--all")
    assert not result["folder"]  # Imported history has no snapshot.
    assert [turn["number"] for turn in result["last_turns"]] == [3, 4, 5]


def test_an_agent_is_not_offered_its_own_session(computer):
    earlier = Transcript(computer, age=timedelta(days=2)).turn("zebra")
    asking = Transcript(computer).turn("carry on with the zebra")
    log_in(computer)
    result = computer.result("yield", "continue", "zebra", env={"YOKE_SESSION_ID": asking.id})
    assert [session["id"] for session in result["sessions"]] == [earlier.id]


def test_a_session_whose_file_the_agent_deleted_comes_back_as_a_copy(computer):
    session = Transcript(computer).turn("zebra")
    log_in(computer)
    session.path.unlink()
    result = computer.result("yield", "continue", "zebra")
    assert result["folder"] == str(computer.home) and session.id not in result["resume_command"]
    [copy] = computer.home.glob(f".claude/projects/*/{result['conversation_id']}.jsonl")
    assert "zebra" in copy.read_text()
    assert result["last_turns"][0]["prompt"] == "zebra"
