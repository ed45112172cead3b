import pytest

from yoke.e2e.rig.steps import Say, Shell, UsageLimit, Write

pytest_plugins = ["yoke.e2e.rig.fixtures"]


@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_the_real_agents_follow_a_script(computer, model, agent):
    getattr(computer, f"install_{agent}")(model)
    shop = computer.new_repository()
    model.script("Add it", Write("a.txt", "one\n"), Shell("cp a.txt b.txt"), Say("Added."))
    assert "Added." in computer.ask(agent, "Add it")
    assert (shop / "b.txt").read_text() == "one\n"
    assert len(model.saw("Add it", agent)) == 3
    assert "hit your" in computer.ask(agent, model.script("More", UsageLimit()), code=1)
