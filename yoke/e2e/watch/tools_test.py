"""Each wrapper on its real tool, with one test that passes and one that fails."""

import json
import socketserver
import threading
from http.server import BaseHTTPRequestHandler

import pytest

from yoke.e2e.rig.computer import prefix
from yoke.e2e.watch.lines import bodies

pytest_plugins = ["yoke.e2e.rig.fixtures"]


@pytest.fixture
def project(computer):
    """project(files): writes them in a new folder, with the tools on PATH."""
    computer.env["PATH"] = (
        f"{prefix('test-watched')}/bin:{prefix('tools')}/bin:{computer.env['PATH']}"
    )
    computer.cwd = computer.home / "project"

    def write(files):
        for name, text in files.items():
            path = computer.cwd / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
            path.chmod(0o755)

    return write


def failing_slowly(computer, *argv):
    """The output of a tool that may need more than the usual patience on a busy machine."""
    with computer.start(*argv) as process:
        out, err = process.communicate()
    assert process.returncode == 1, out + err
    return out


def check(out, urgent, summary, digest=None):
    """The failure is urgent, and nothing about the passing test, `error_path`, is."""
    assert any(urgent in line for line in bodies(out, "urgent: ")), out
    assert not any("error_path" in line for line in bodies(out, "urgent: ")), out
    assert any(summary in line for line in bodies(out, "summary: ")), out
    assert digest is None or digest in bodies(out, "digest: ")[0], out


@pytest.mark.parametrize("option", ["--color=yes", "-qq"])
def test_pytest(computer, project, option):
    project({"a_test.py": "def test_error_path(): pass\ndef test_sum(): assert 1 + 1 == 3\n"})
    out = computer.run("yoke-watch", "pytest", "--", option, code=1).stdout
    check(out, "FAILED a_test.py::test_sum", "1 failed, 1 passed", "%]")
    assert "E   assert (1 + 1) == 3" in bodies(out, "urgent: ")


@pytest.mark.parametrize("reporter", ["spec", "tap"])
def test_npm(computer, project, reporter):
    tests = (
        "const t = require('node:test'); t('error_path', () => {});\nt('sum', () => { throw 1 })"
    )
    scripts = {"test": f"node --test-reporter={reporter} a.js"}
    project({"package.json": json.dumps({"scripts": scripts}), "a.js": tests})
    out = computer.run(
        "yoke-watch", "npm", "--", "--offline", "--no-update-notifier", "test", code=1
    )
    check(out.stdout, "sum", "fail 1", "error_path")


def test_ctest(computer, project):
    tests = "add_test(error_path /bin/true)\nadd_test(sum /bin/false)\nadd_test(later /bin/false)\n"
    project({"CTestTestfile.cmake": tests + "set_tests_properties(later PROPERTIES DISABLED 1)\n"})
    out = computer.run("yoke-watch", "ctest", code=8).stdout
    check(out, "sum ...", "50% tests passed", "error_path")
    assert not any("later" in line for line in bodies(out, "urgent: "))


def test_cargo(computer, project):
    project(
        {
            "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
            "src/lib.rs": "#[test] fn error_path() {}\n#[test] fn sum() { assert_eq!(2, 3); }\n",
        }
    )
    computer.env["RUSTFLAGS"] = "-C linker=x86_64-conda-linux-gnu-cc"
    command = ["yoke-watch", "cargo", "--", "test", "--lib", "--offline", "--color=always"]
    check(
        computer.run(*command, code=101).stdout,
        "test sum ... FAILED",
        "1 passed; 1 failed",
        "error_path",
    )
    project({"src/lib.rs": "fn f() -> u8 { missing }"})
    assert "error[E0425]" in bodies(computer.run(*command, code=101).stdout, "urgent: ")[0]


def test_go(computer, project):
    tests = 'func Test_error_path(t *testing.T) {}\nfunc TestSum(t *testing.T) { t.Error("no") }\n'
    project({"go.mod": "module shop\n", "a_test.go": 'package shop\nimport "testing"\n' + tests})
    computer.env |= {"GOPROXY": "off", "GOTOOLCHAIN": "local", "CGO_ENABLED": "0"}
    # Most of its time goes into compiling the standard library.
    flags = ["-v", "-vet=off", "-gcflags=all=-N -l -dwarf=false"]
    out = failing_slowly(computer, "yoke-watch", "go", "--", "test", *flags)
    check(out, "--- FAIL: TestSum", "FAIL", "RUN")


def test_bazel(computer, project):
    rule = """
def _impl(ctx):
    out = ctx.actions.declare_file(ctx.label.name + ".txt")
    if ctx.attr.code != "0":
        fail("broken")
    ctx.actions.write(out, "")
    return [DefaultInfo(files = depset([out]))]

step = rule(_impl, attrs = {"code": attr.string()})
"""
    steps = 'step(name = "error_path", code = "0")\nstep(name = "sum", code = "1")\n'
    project({"WORKSPACE": "", "rule.bzl": rule, "BUILD": 'load(":rule.bzl", "step")\n' + steps})
    project({"empty/BUILD": 'platform(name = "host")'})
    bazel = prefix("bazel")
    (computer.bin / "bazel").symlink_to(bazel / "bin/bazel-real")
    computer.env |= {"JAVA_HOME": f"{bazel}/lib/jvm", "LD_LIBRARY_PATH": f"{bazel}/lib"}
    startup = ["--batch", "--ignore_all_rc_files", f"--output_user_root={computer.home}/bazel"]
    startup += ["--host_jvm_args=-XX:TieredStopAtLevel=1", "--host_jvm_args=-XX:+UseSerialGC"]
    offline = ["--noenable_bzlmod", "--repository_disable_download"]
    offline += ["--host_platform=//empty:host", "--platforms=//empty:host"]
    command = [
        "yoke-watch",
        "bazel",
        "--",
        *startup,
        "build",
        *offline,
        "--color=yes",
        "-k",
        "//:all",
    ]
    out = failing_slowly(computer, *command)
    computer.run("sh", "-c", "chmod -R u+w ~/bazel; rm -rf ~/bazel")
    check(out, "in step rule //:sum", "Elapsed time")


def test_gh(computer, project):
    project({"README.md": ""})
    looks = []

    class GitHub(BaseHTTPRequestHandler):
        def log_message(self, *_):
            pass

        def do_GET(self):
            path = self.path.partition("?")[0]
            if path.endswith("/runs/7"):
                looks.append(path)
            failed = {"status": "completed", "conclusion": "failure"}
            state = failed if len(looks) > 3 else {"status": "in_progress"}
            jobs = [
                {"id": 1, "name": "sum", **failed},
                {"id": 2, "name": "error_path", "status": "in_progress"},
            ]
            run = {"id": 7, "name": "CI", "workflow_id": 1, "head_branch": "main", **state}
            run["jobs_url"] = "http://api.github.localhost/repos/dev/shop/actions/runs/7/jobs"
            reply = {
                "jobs": {"jobs": jobs},
                "annotations": [],
                "7": run,
                "1": {"id": 1, "name": "CI"},
            }
            self.send_response(200)
            self.send_header("content-type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(reply.get(path.rpartition("/")[2], {})).encode())

        def do_POST(self):
            self.rfile.read(int(self.headers["content-length"]))
            self.do_GET()

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), GitHub) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        computer.env |= {"GH_HOST": "github.localhost", "GH_TOKEN": "dummy", "GH_REPO": "dev/shop"}
        proxy = f"http://127.0.0.1:{server.server_address[1]}"
        computer.env |= {"HTTP_PROXY": proxy, "HTTPS_PROXY": proxy, "GH_NO_UPDATE_NOTIFIER": "1"}
        out = computer.run("yoke-watch", "ci-run", "--", 7, "--interval", 0, code=1).stdout
        server.shutdown()
    check(out, "X sum", "ended badly", "error_path")
    assert sum("X sum" in line for line in bodies(out, "urgent: ")) == 1
