"""What the universe hears from a computer, through onboarding and from its relay."""

from yoke.e2e.heartbeat.cursor import Cursor
from yoke.e2e.rig.computer import eventually
from yoke.e2e.rig.marks import on_every_connection

pytest_plugins = ["yoke.e2e.rig.fixtures"]


def heartbeat(computer):
    [machine] = computer.result("yoke", "machines", "list", "--models")["machines"]
    return machine["heartbeat"]


def published(computer, surface):
    return next(s for s in heartbeat(computer)["surfaces"] if s["surface"] == surface)


def test_onboarding_and_status_describe_the_agents(computer, model):
    computer.install_claude(model, None)
    computer.install_codex(model)
    computer.configure(preferred_session_models={"codex-cli": "gpt-5.6-sol"})
    out = computer.run("yoke", "onboard", "--yes").stdout
    assert "signed out (run: claude auth login)" in out
    assert "a plan pays, 12 models" in out
    assert "Cursor: not installed" in out
    assert "all models, 5h window: 58% left" in computer.run("yoke", "status").stdout
    maps = computer.result("yoke", "status")["preferred_session_models"]
    assert maps == {"claude-cli": "", "codex-cli": "gpt-5.6-sol", "cursor-cli": ""}


@on_every_connection
def test_the_relay_reports_changes_without_starting_an_agent(computer):
    cursor = Cursor(computer)
    computer.new_repository()
    project = computer.result("yoke", "onboard", "--yes")["project"]
    starts = len(cursor.calls())
    eventually(lambda: not heartbeat(computer)["offline"])
    assert heartbeat(computer)["project_ids"] == [project["id"]]

    computer.configure(
        preferred_session_models={"cursor-cli": "composer-2.5"}, settings={"max_worker_lanes": 3}
    )
    eventually(lambda: heartbeat(computer)["capacity"]["max_worker_lanes"] == 3, patience=25)
    assert published(computer, "cursor-cli")["defaults"]["model"] == "composer-2.5"
    assert len(published(computer, "cursor-cli")["listing"]["models"]) == 6
    computer.run("yoke", "status")
    assert len(cursor.calls()) == starts

    cursor.set(models={"auto": "Auto", "composer-3": "Composer 3"})
    computer.run("yoke", "relay", "probe-models")
    assert published(computer, "cursor-cli")["listing"]["models"][1]["model"] == "composer-3"
    computer.run("yoke", "relay", "stop")
    assert heartbeat(computer)["offline"]


def test_a_sign_in_is_noticed_and_damaged_readings_are_replaced(computer):
    cursor = Cursor(computer, signed_in=False)
    assert (
        "Cursor: 2026.10.01-fd13201, signed out" in computer.run("yoke", "onboard", "--yes").stdout
    )
    cursor.sign_in()
    assert "a plan pays" in computer.run("yoke", "onboard", "--yes").stdout
    (computer.yoke_home / "readings/cursor-cli").write_bytes(b"\xff damaged")
    assert "a plan pays" in computer.run("yoke", "onboard", "--yes").stdout


def test_the_relay_stops_while_a_probe_hangs(computer):
    computer.configure(settings={"probe_timeout_seconds": 120})
    computer.run("yoke", "onboard", "--yes")
    computer.run("yoke", "relay", "stop")
    cursor = Cursor(computer, hang=True)
    computer.run("yoke", "relay", "start")
    eventually(cursor.calls)
    computer.run("yoke", "relay", "stop")
    eventually(lambda: not computer.processes(), patience=60)
