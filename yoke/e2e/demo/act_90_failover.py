from yoke.e2e.demo.stage import Stage
from yoke.e2e.rig.steps import Say, Shell, UsageLimit, Write

TITLE = "The quota runs out, and the work goes on"

ROUTING = {"claude-cli": {"tier1": "claude-opus-5", "fallbacks": ["codex-cli:gpt-6-astra"]}}
COUPONS = "def discount(total, coupon):\n    return max(0, total - coupon['cents'])\n"
TEST = "from coupons import discount\n\nassert discount(500, {'cents': 900}) == 0\n"
GO_ON = "A usage limit interrupted your work"


def play(stage: Stage) -> None:
    laptop, model = stage.laptop, stage.model
    laptop.configure(session_model_routing=ROUTING)
    stage.tell("The config names one fallback for Claude Code: codex-cli:gpt-6-astra.")
    rule = "A total never goes below zero."
    item = laptop.result("yoke", "items", "create", "Accept coupons", "--body", rule)["ref"]
    claim = Shell(f"yoke claims work acquire --item {item}")
    model.script(rule, claim, Write("coupons.py", COUPONS), UsageLimit())
    model.script(
        GO_ON,
        Write("test_coupons.py", TEST),
        Shell("python3 -B test_coupons.py && git add . && git commit -qm 'Accept coupons'"),
        Shell(f"yoke items update {item} --status done"),
        Say("Coupons work, and have a test."),
    )

    stage.tell("Claude Code claims the item and writes half of it. Then its limit is reached.")
    stage.show("yoke", "launch", "create", "--item", item, "--surface", "claude-cli", "--wait")
    resumed = model.saw(GO_ON, "codex")[0].text
    assert rule in resumed
    assert "coupons.py" in resumed
    assert laptop.result("yoke", "items", "get", item)["status"] == "done"

    stage.tell("Codex took over the conversation, the uncommitted file and the claim.")
    branch = laptop.result("yoke", "launch", "list")["launches"][0]["branch"]
    assert "test_coupons.py" in stage.show("git", "show", "--stat", "--format=%s", branch)
    assert laptop.git("show", f"{branch}:coupons.py") == COUPONS.strip()
