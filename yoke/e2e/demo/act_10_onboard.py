from yoke.e2e.demo.stage import Stage

TITLE = "Set up a computer and a repository"


def play(stage: Stage) -> None:
    laptop = stage.laptop
    laptop.new_repository("shop")
    stage.show("yoke", "onboard", "--yes", "--prefix", "SHOP")
    laptop.git("add", "-A")
    laptop.git("commit", "-qm", "Onboard")
