"""One computer: a scratch home and an environment that holds nothing of the real one's."""

import base64
import contextlib
import json
import os
import signal
import subprocess
import time
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path

from yoke.e2e.rig.model import ScriptedModel
from yoke.e2e.rig.steps import Json

PROGRAMS = Path("yoke/bin/yoke").resolve().parent
PATIENCE = 120  # Seconds. Only a failing test waits this long.

type Word = str | Path | int


def prefix(name: str) -> Path:
    """Where a pinned prefix from third_party/ is installed."""
    return Path(os.environ["YOKE_PREFIX_" + name.upper().replace("-", "_")])


def eventually[T](probe: Callable[[], T | None], patience: float = PATIENCE) -> T:
    """The probe's first true result."""
    deadline, pause = time.monotonic() + patience, 0.01
    while not (result := probe()):
        assert time.monotonic() < deadline, f"still {result!r} after {patience} s"
        time.sleep(pause)
        pause = min(pause * 1.5, 0.5)
    return result


class Computer:
    """Has no agent until install_claude() or install_codex(). `cwd` starts as the home."""

    def __init__(self, home: Path) -> None:
        self.home = self.cwd = home
        self.bin = home / ".local/bin"
        self.yoke_home = home / ".yoke"
        self.bin.mkdir(parents=True)
        (home / ".tmp").mkdir()
        (home / ".gitconfig").write_text("[user]\nname = Dev\nemail = dev@example.com\n")
        self.env = {
            "HOME": str(home),
            "USER": "dev",
            "SHELL": "/bin/bash",
            "LANG": "C.UTF-8",
            "TMPDIR": str(home / ".tmp"),
            "PATH": f"{self.bin}:{PROGRAMS}:/usr/bin:/bin",
            "GIT_CONFIG_NOSYSTEM": "1",
        }

    def start(
        self, *argv: Word, cwd: Path | None = None, env: dict[str, str] | None = None
    ) -> subprocess.Popen[str]:
        """All three streams are pipes. `env` adds to the computer's."""
        return subprocess.Popen(
            [str(word) for word in argv],
            cwd=cwd or self.cwd,
            env={**self.env, **(env or {})},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            errors="surrogateescape",
            encoding="utf-8",
        )

    def run(
        self,
        *argv: Word,
        code: int | None = 0,
        stdin: str = "",
        cwd: Path | None = None,
        env: dict[str, str] | None = None,
    ) -> subprocess.CompletedProcess[str]:
        """Runs to the end and checks the exit code, unless `code` is None."""
        with self.start(*argv, cwd=cwd, env=env) as process:
            try:
                out, err = process.communicate(stdin, timeout=PATIENCE)
            finally:
                process.kill()
        assert code in (None, process.returncode), f"{argv} exited {process.returncode}\n{out}{err}"
        return subprocess.CompletedProcess(process.args, process.returncode, out, err)

    def result(self, *argv: Word, code: int | None = 0, **options: Json) -> Json:
        """The result of a command with --json: result("yoke", "status")."""
        return json.loads(self.run(*argv, "--json", code=code, **options).stdout)["result"]

    def refusal(self, *argv: Word, code: int = 1, **options: Json) -> Json:
        """The error of a command with --json, which must name a recovery."""
        error = json.loads(self.run(*argv, "--json", code=code, **options).stdout)["error"]
        assert error["recovery_hint"], error
        return error

    def git(self, *args: Word, cwd: Path | None = None) -> str:
        return self.run("git", *args, cwd=cwd).stdout.strip()

    def new_repository(self, name: str = "shop", clone_of: Path | None = None) -> Path:
        """A repository with one commit, or a clone. It becomes `cwd`."""
        path = self.home / name
        if clone_of:
            self.git("clone", "-q", clone_of, path)
        else:
            self.git("init", "-q", "-b", "main", path)
            (path / "README.md").write_text(f"# {name}\n")
            self.git("add", "-A", cwd=path)
            self.git("commit", "-qm", "Start", cwd=path)
        self.cwd = path
        return path

    def configure(self, **keys: Json) -> None:
        """Sets top-level keys of config.json."""
        path = self.yoke_home / "config.json"
        self.yoke_home.mkdir(mode=0o700, exist_ok=True)
        config = json.loads(path.read_text()) if path.exists() else {}
        path.with_suffix(".new").write_text(json.dumps(config | keys, indent=2))
        path.with_suffix(".new").replace(path)

    def install_claude(self, model: ScriptedModel, billing: str | None = "plan") -> None:
        """The real CLI, signed in with a dummy "plan" token or "api_key", or signed out."""
        binary = prefix("agents") / "node_modules/@anthropic-ai/claude-code-linux-x64/claude"
        (self.bin / "claude").symlink_to(binary)
        quiet = {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1", "DISABLE_AUTOUPDATER": "1"}
        settings = {"env": {"ANTHROPIC_BASE_URL": model.url, **quiet}}
        (self.home / ".claude").mkdir(exist_ok=True)
        (self.home / ".claude/settings.json").write_text(json.dumps(settings, indent=2))
        self._proxy(model)
        if billing == "api_key":
            self.env["ANTHROPIC_API_KEY"] = "dummy-key"
        elif billing == "plan":
            self.env["CLAUDE_CODE_OAUTH_TOKEN"] = "dummy-token"

    def install_codex(self, model: ScriptedModel, billing: str | None = "plan") -> None:
        """The real CLI, signed in with a dummy "plan" or "api_key", or signed out."""
        [binary] = prefix("agents").glob("node_modules/@openai/codex-linux-x64/vendor/*/bin/codex")
        (self.bin / "codex").symlink_to(binary)
        folder = self.home / ".codex"
        folder.mkdir(exist_ok=True)
        (folder / "config.toml").write_text(
            'model_provider = "scripted"\ncheck_for_update_on_startup = false\n'
            f'chatgpt_base_url = "{model.url}/backend-api"\n'
            "[analytics]\nenabled = false\n"
            "[features]\nplugins = false\napps = false\nenable_request_compression = false\n"
            f'[model_providers.scripted]\nname = "scripted"\nbase_url = "{model.url}/v1"\n'
            'wire_api = "responses"\nrequires_openai_auth = true\n'
        )
        self._proxy(model)
        auth: Json = {"auth_mode": "apikey", "OPENAI_API_KEY": "dummy-key"}
        if billing == "plan":
            claims = {"exp": 4102444800, "email": "dev@example.com"} | {
                "https://api.openai.com/auth": {"chatgpt_plan_type": "plus"}
            }
            encoded = base64.urlsafe_b64encode(json.dumps(claims).encode()).decode().rstrip("=")
            token = f"e30.{encoded}.dummy"
            tokens = {"id_token": token, "access_token": token, "refresh_token": "dummy"}
            auth = {"auth_mode": "chatgpt", "last_refresh": datetime.now(UTC).isoformat()}
            auth["tokens"] = tokens | {"account_id": "dummy"}
        if billing:
            (folder / "auth.json").write_text(json.dumps(auth))

    def _proxy(self, model: ScriptedModel) -> None:
        self.env |= {"HTTPS_PROXY": model.url, "NO_PROXY": "127.0.0.1,localhost"}

    def ask(self, agent: str, prompt: str, *options: Word, code: int | None = 0) -> str:
        """One turn of "claude" or "codex", started as a person would. Returns its JSON lines."""
        argv = {
            "claude": "claude -p --output-format stream-json --verbose"
            " --dangerously-skip-permissions",
            "codex": "codex exec --json --dangerously-bypass-approvals-and-sandbox",
        }[agent]
        return self.run(*argv.split(), *options, stdin=prompt, code=code).stdout

    def processes(self) -> list[int]:
        """The live processes that were started on this computer, known by their HOME."""
        mine, marker = [], b"HOME=" + os.fsencode(self.home)
        for path in Path("/proc").glob("[0-9]*/environ"):
            with contextlib.suppress(OSError):
                if marker in path.read_bytes().split(b"\0"):
                    mine.append(int(path.parent.name))
        return mine

    def power_off(self) -> None:
        """Kills the relay, the workers and everything else that runs on it."""
        while pids := self.processes():
            for pid in pids:
                with contextlib.suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
            time.sleep(0.01)
