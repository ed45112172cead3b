"""`yoke watch tail`, which a Monitor arms and arms again."""

import os
import random
import signal

from yoke.e2e.rig.computer import eventually
from yoke.e2e.watch.lines import GATE, bodies, captures, read_until, watched

pytest_plugins = ["yoke.e2e.rig.fixtures"]


def test_rearmed_tails_neither_repeat_nor_drop_a_line(computer):
    progress, chance = captures(computer)[1], random.Random(1)
    tail = ["yoke-watch", "tail", progress]
    with computer.start(*watched(computer, "cat; exit 9", "--flush-seconds", 0)) as run:
        delivered = ""
        for turn in range(20):
            with computer.start(*tail) as monitor:
                run.stdin.write("".join(f"line {turn}.{n}.\n" for n in range(30)))
                run.stdin.flush()
                delivered += read_until(monitor.stdout, f"line {turn}.{chance.randrange(30)}.")
                monitor.terminate()
                delivered += monitor.stdout.read()
        run.communicate()
    delivered += computer.run(*tail).stdout
    assert delivered == progress.read_text()
    assert bodies(delivered)[-1].startswith("exit=9 ")

    again = computer.run(*tail)
    assert (again.stdout, "exit=9" in again.stderr) == ("", True)
    out = computer.run(*watched(computer, "seq 2000", "--flush-seconds", 0)).stdout
    assert computer.run(*tail).stdout == out


def test_a_tail_whose_reader_has_gone_leaves_the_line_for_the_next(computer):
    tail = ["yoke-watch", "tail", captures(computer)[1]]
    script = f"echo FAILED 1; {GATE.format('go')}; echo FAILED 2"
    with computer.start(*tail) as monitor, computer.start(*watched(computer, script)):
        read_until(monitor.stdout, "urgent: FAILED 1")
        monitor.stdout.close()
        (computer.cwd / "go").touch()
        assert monitor.wait() == 141
    assert bodies(computer.run(*tail).stdout, "urgent: ") == ["FAILED 2"]


def test_a_dead_or_absent_writer_is_exit_3(computer):
    raw, progress = captures(computer)
    assert (
        "no_writer"
        in computer.run("yoke-watch", "tail", progress, "--wait-seconds", 0, code=3).stdout
    )
    with (
        computer.start(*watched(computer, "echo FAILED; sleep 600")) as run,
        computer.start("yoke-watch", "tail", progress) as monitor,
    ):
        read_until(monitor.stdout, "urgent: ")
        run.kill()
        assert monitor.wait() == 3
        assert "writer_dead" in monitor.stdout.read()
    assert "not_a_progress_capture" in computer.run("yoke-watch", "tail", raw, code=1).stderr


def test_silence_past_the_cadence_is_a_stuck_run_and_the_wait_goes_on(computer):
    progress = captures(computer)[1]
    with computer.start(*watched(computer, "false", "--cadence", "1m", wrapper="qa-wait")) as run:
        eventually(lambda: progress.exists() and "waiting: " in progress.read_text())
        run.send_signal(signal.SIGSTOP)
        earlier = progress.stat().st_mtime - 300
        os.utime(progress, (earlier, earlier))
        with computer.start("yoke-watch", "tail", progress) as monitor:
            try:
                assert "past its cadence of 60s" in read_until(monitor.stdout, "stuck: ")
            finally:
                run.terminate()
                run.send_signal(signal.SIGCONT)
            assert monitor.wait() == 0
            assert "exit=143" in monitor.stdout.read()
