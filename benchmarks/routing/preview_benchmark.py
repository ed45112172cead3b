"""A preview from cached readings, through the command line, with the real agents installed."""

from benchmarks.measure import TRUE, compare, report_ratio, scratch_computer
from yoke.e2e.rig.model import ScriptedModel

PREVIEW = ["yoke", "launch", "preview"]


def main() -> None:
    model = ScriptedModel()
    with scratch_computer() as computer:
        computer.install_claude(model)
        computer.install_codex(model)
        computer.new_repository()
        computer.run("yoke", "onboard", "--yes")
        for relay in ["running", "stopped"]:
            computer.run(*PREVIEW)
            true, preview = compare(computer, TRUE, PREVIEW)
            job = f"yoke launch preview, relay {relay}"
            report_ratio(job, preview.median, "/bin/true", true.median, at_most=30)
            computer.run("yoke", "relay", "stop")
    model.close()


if __name__ == "__main__":
    main()
