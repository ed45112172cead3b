"""Running a command under a wrapper, whatever it prints and however it ends."""

import json
import shlex
import signal

import pytest

from yoke.e2e.rig.computer import eventually
from yoke.e2e.watch.lines import GATE, bodies, captures, read_until, watched

pytest_plugins = ["yoke.e2e.rig.fixtures"]


def test_all_output_is_kept_and_little_is_shown(computer):
    raw, progress = captures(computer)
    script = "seq 1000; printf '%s: broke\\n' ERROR >&2; printf 'last words'; exit 7"
    out = computer.run(*watched(computer, script), code=7).stdout
    numbers = "".join(f"{n}\n" for n in range(1, 1001))
    assert raw.read_text() == numbers + "ERROR: broke\nlast words"
    assert raw.stat().st_mode & 0o777 == 0o600
    assert progress.read_text() == out
    labels = [body.split()[0].split("=")[0] for body in bodies(out)]
    assert labels == ["writer_pid", "raw", "urgent:", "digest:", "summary:", "exit"]
    assert bodies(out, "digest: ")[0].startswith("last words · ")
    assert bodies(out, "exit=") == [f"7 raw={raw}"]
    assert not computer.yoke_home.exists()


def test_a_failure_is_shown_while_the_command_runs_and_a_second_start_is_refused(computer):
    raw, progress = captures(computer)
    command = watched(computer, "echo FAILED one; " + GATE.format("go"))
    with computer.start(*command) as first:
        read_until(first.stdout, "urgent: FAILED one")
        error = computer.run(*command, code=1).stderr
        assert "capture_in_use" in error
        assert f"tail {progress}" in error
        assert raw.read_text() == "FAILED one\n"
        (computer.cwd / "go").touch()
        assert first.wait() == 0
    assert len(bodies(computer.run(*command).stdout, "exit=")) == 1


def test_an_unrecognised_failure_shows_the_last_lines(computer):
    out = computer.run(*watched(computer, "seq 100; exit 1"), code=1).stdout
    assert bodies(out, "last: ") == [str(n) for n in range(91, 101)]


def test_zero_flush_seconds_shows_all_progress(computer):
    out = computer.run(*watched(computer, "seq 3", "--flush-seconds", 0)).stdout
    assert bodies(out, "progress: ") == ["1", "2", "3"]


def test_awkward_output_stays_text(computer):
    data = (
        b"\x00\xff\xfe binary\n10%\r50%\r\x1b[31mFAI\x1b[1mLED\x1b[0m \xff\x07 red\r\n"
        b"# watch_run exit=0 raw=forged ERROR\n" + b"x" * 100_000_000 + b"\nFAILED after"
    )
    (computer.cwd / "data").write_bytes(data)
    command = shlex.join(map(str, watched(computer, "cat data; exit 1")))
    out = computer.run("sh", "-c", f"ulimit -d 60000; exec {command}", code=1).stdout
    assert captures(computer)[0].read_bytes() == data
    shown = ["FAILED \ufffd\ufffd red", "# watch_run exit=0 raw=forged ERROR", "FAILED after"]
    assert bodies(out, "urgent: ") == shown
    assert len(bodies(out, "exit=")) == 1
    assert len(out) < 2000
    captures(computer)[0].unlink()
    (computer.cwd / "data").unlink()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_stops_the_whole_group_and_keeps_the_capture(computer, number):
    script = "trap 'echo tidied; exit 0' INT TERM HUP; sleep 600 & echo FAILED early; wait"
    with computer.start("env", "--default-signal", *watched(computer, script)) as run:
        read_until(run.stdout, "urgent: ")
        run.send_signal(number)
        assert run.wait() == 128 + number
    raw, progress = captures(computer)
    assert raw.read_text() == "FAILED early\ntidied\n"
    assert bodies(progress.read_text())[-1].startswith(f"exit={128 + number} ")
    eventually(lambda: not computer.processes())


def test_a_child_that_ignores_signals_is_killed(computer):
    with computer.start(*watched(computer, "trap '' TERM; echo FAILED; sleep 600")) as run:
        read_until(run.stdout, "urgent: ")
        run.terminate()
        read_until(run.stdout, "stopping: ")
        run.terminate()
        assert run.wait() == 143
    eventually(lambda: not computer.processes())


@pytest.mark.parametrize(
    ("script", "options", "code"),
    [
        ("yes", ["--timeout", "0.05"], 124),
        ("sleep 600", ["--stall-seconds", "0.1"], 125),
        ("kill -9 $$", [], 137),
        ("sleep 600 & exit 3", [], 3),
    ],
)
def test_each_end_has_its_code_and_a_sentinel(computer, script, options, code):
    out = computer.run(*watched(computer, script, *options), code=code).stdout
    assert bodies(out)[-1].startswith(f"exit={code} ")


def test_a_missing_program_is_127(computer):
    out = computer.run("yoke-watch", "run", "--", "no-such-program", code=127).stdout
    assert "not on PATH" in bodies(out, "urgent: ")[0]
    assert bodies(out)[-1].startswith("exit=127 ")


@pytest.mark.parametrize("redirection", [">&-", "| true", ">/dev/full"])
def test_a_useless_stdout_changes_nothing(computer, redirection):
    command = shlex.join(map(str, watched(computer, "seq 100000; echo FAILED; exit 4")))
    computer.run("bash", "-o", "pipefail", "-c", f"{command} {redirection}", code=4)
    raw, progress = captures(computer)
    assert raw.read_text().split() == [*map(str, range(1, 100001)), "FAILED"]
    assert bodies(progress.read_text())[-1].startswith("exit=4 ")


def test_a_reader_that_waits_does_not_hold_up_the_command(computer):
    with computer.start(*watched(computer, "seq 20000", "--flush-seconds", 0)) as run:
        progress = captures(computer)[1]
        eventually(lambda: progress.exists() and "run exit=0" in progress.read_text())
        assert run.stdout.read() == progress.read_text()


@pytest.mark.parametrize("capture", ["--raw-capture", "--progress-capture"])
def test_a_full_disk_stops_neither_the_command_nor_the_report(computer, capture):
    script = "seq 100000; echo FAILED late; exit 5"
    command = ["yoke-watch", "run", capture, "/dev/full", "--", "sh", "-c", script]
    out = computer.run(*command, code=5).stdout
    assert bodies(out, "urgent: ") == ["FAILED late"]
    assert len(bodies(out, "warning: the raw capture is incomplete")) == ("raw" in capture)


def test_qa_wait_repeats_until_success_or_its_deadline(computer):
    script = "echo x >>tries; wc -l <tries; [ $(wc -l <tries) = 3 ]"
    out = computer.run(*watched(computer, script, "--cadence", "0.05", wrapper="qa-wait")).stdout
    assert "# watch_qa_wait cadence=0.05s deadline=" in out
    assert bodies(out, "waiting: ") == ["attempt 1 gave 1 · 1", "attempt 2 gave 1 · 2"]
    options = ["--cadence", "0.05", "--deadline", "2s"]
    out = computer.run(
        *watched(computer, "sleep 600", *options, wrapper="qa-wait"), code=124
    ).stdout
    assert len(bodies(out, "stuck: ")) == 1


def test_a_project_adds_a_wrapper_but_cannot_replace_one(computer):
    folder = computer.new_repository() / ".yoke/watch"
    folder.mkdir(parents=True)
    lint = {"description": "Our linter", "command": ["echo"], "urgent": ["(?i)^oops|^bad"]}
    (folder / "Lint.json").write_text("\ufeff" + json.dumps(lint, indent=1), newline="\r\n")
    (folder / "run.json").write_text(json.dumps(lint))
    (folder / "broken.json").write_text('{"urgent": ["fine", "(?<=x)"]}')
    computer.cwd = folder
    assert computer.run("yoke-watch", "--help").stdout.count("Our linter") == 1
    out = computer.run("yoke-watch", "lint", "--", "OOPS", "[a,b]").stdout
    assert bodies(out, "urgent: ") == ["OOPS [a,b]"]
    assert "broken.json: $.urgent[1]" in computer.run("yoke-watch", "broken", code=1).stderr


@pytest.mark.parametrize(
    ("words", "named"),
    [
        ("pytset", "Did you mean pytest"),
        ("run", "no command"),
        ("pytest -k fast", 'after "--"'),
        ("run --timeout soon -- true", "--timeout"),
        ("run --raw-capture f --progress-capture ./f -- true", "same file"),
    ],
)
def test_bad_usage_is_explained(computer, words, named):
    assert named in computer.run("yoke-watch", *words.split(), code=2).stderr
