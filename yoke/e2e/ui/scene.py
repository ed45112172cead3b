"""A universe with something on every page: a server, real agents, and made-up history."""

import random
from collections.abc import Callable
from datetime import UTC, datetime, timedelta

from yoke.e2e.launch import workers
from yoke.e2e.recall.transcript import Transcript, log_in
from yoke.e2e.rig.computer import Computer
from yoke.e2e.rig.model import ScriptedModel
from yoke.e2e.rig.server import Server, token_of
from yoke.e2e.rig.steps import Json, Say, Shell, Write
from yoke.e2e.snapshots.session import Session
from yoke.e2e.ui.browser import start_workbench

ITEMS = [
    ["Round prices at checkout, not in the cart", "--priority", "high"],
    ["Retry a declined card once"],
    ["Export orders as CSV"],
    ["Email a receipt after payment", "--depends-on", "SHOP-2"],
    ["Move sessions to signed cookies", "--priority", "high"],
    ["Remove the old search page", "--priority", "low"],
]


def report_studio(server: Server, studio: Computer) -> None:
    """A second machine, with a day of readings on one surface and no meter on the other."""
    now = datetime.now(UTC)
    for hours in range(24, -1, -1):
        seen: Json = {"status": "ok", "observed_at": (now - timedelta(hours=hours)).isoformat()}
        windows = [
            {"scope": "all", "window_minutes": minutes, "used_percent": used}
            | {"resets_at": (now + timedelta(hours=left)).isoformat()}
            for minutes, used, left in [(300, 78 - hours % 5 * 17, 1), (10080, 41 - hours, 70)]
        ]
        signed_in = {"version": "2.1.300", "sign_in": "signed_in", "billing": "plan"}
        metered = {"surface": "claude-cli", "meter": seen | {"windows": windows}}
        models = {"listing": seen | {"models": [{"model": "claude-opus-5", "is_default": True}]}}
        surfaces = [signed_in | metered | models, signed_in | {"surface": "cursor-cli"}]
        beat = {"name": "studio", "surfaces": surfaces, "capacity": {"max_worker_lanes": 6}}
        reply = server.call(token_of(studio), "machines.heartbeat", {"heartbeat": beat})
        assert reply["success"], reply


def write_history(laptop: Computer) -> None:
    chance = random.Random(1)
    for days in range(1, 28):
        old = Transcript(laptop, age=timedelta(days=days))
        old.prompt(f"Tidy the {chance.choice(['order', 'invoice', 'stock'])} report, part {days}")
        usage = {"input_tokens": 900, "output_tokens": chance.randrange(20_000, 160_000)}
        message: Json = {
            "role": "assistant",
            "id": f"m{days}",
            "model": "claude-opus-5",
            "usage": usage,
        }
        message |= {"content": [{"type": "text", "text": "Done."}], "stop_reason": "end_turn"}
        line = {"type": "assistant", "uuid": f"u{days}", "timestamp": old.time.isoformat()}
        old.append(line | {"sessionId": old.id, "message": message})
    asking = Transcript(laptop).prompt("Add a currency switch to the product page")
    asking.call("AskUserQuestion", {"questions": [{"question": "Which currency is the default?"}]})


def set_scene(
    server: Server, new_computer: Callable[[str], Computer], model: ScriptedModel
) -> tuple[Computer, dict[str, str]]:
    laptop = new_computer("laptop")
    laptop.install_codex(model)
    shop = workers.onboard(laptop, model, "claude")
    laptop.git("add", "-A")
    laptop.git("commit", "-qm", "Onboard", "--allow-empty")
    report_studio(server, new_computer("studio"))
    write_history(laptop)
    log_in(laptop)
    for item in ITEMS:
        laptop.run("yoke", "items", "create", *item)
    laptop.run("yoke", "claims", "work", "acquire", "--item", "SHOP-1")
    laptop.run("yoke", "items", "update", "SHOP-5", "--status", "reviewing")

    steps = [Write("export.py", "import csv\n"), Shell("git add -A && git commit -qm Export")]
    task = model.script("Write the CSV export of orders", *steps, Say("The export is committed."))
    launch = workers.create(laptop, task, "--surface", "claude-cli", "--machine", "laptop")

    Transcript(laptop).prompt("Profile the search index").call("Bash", {"command": "make bench"})
    session = Session(laptop, shop)
    code = "def total(cart):\n    return sum({} for line in cart)\n"
    session.work("Add up the basket in prices.py", {"prices.py": code.format("round(line.price)")})
    session.diff()
    session.prompt("Totals are a cent off. Keep the exact prices until checkout.")
    session.write("prices.py", code.format("line.price"))
    session.answer("Each line was rounded by itself. `total()` now adds the exact prices.")
    session.diff()
    other = Session(laptop, shop)
    other.work("Explain how tax is applied", {"prices.py": "# Tax comes last.\n"})
    other.diff()

    given = laptop.result("yield", "--session", session.id, "--task", "Add tests for the totals")
    workers.await_state(laptop, launch, "succeeded")
    facts = {"session": session.id, "launch": launch["id"], "handoff": given["handoff"]["link"]}
    return laptop, facts | {"url": start_workbench(laptop)}
