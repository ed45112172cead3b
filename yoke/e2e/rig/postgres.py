"""A real PostgreSQL on loopback."""

import signal
import socket
import subprocess
import uuid
from pathlib import Path

from yoke.e2e.rig.computer import eventually, prefix


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


class Postgres:
    def __init__(self, data: Path) -> None:
        self.data, self.port, self._bin = data, free_port(), prefix("postgres") / "bin"
        self._dsn = f"postgresql://yoke@127.0.0.1:{self.port}/postgres"
        options = ["--no-sync", "--no-locale", "-EUTF8", "-Uyoke", "-Atrust"]
        subprocess.run(
            [self._bin / "initdb", *options, data], check=True, capture_output=True, env={}
        )
        self.start()

    def start(self) -> None:
        options = ["-F", "-h", "127.0.0.1", "-p", str(self.port), "-k", "", "-N", "200"]
        with (self.data / "server.log").open("a") as log:
            argv = [str(self._bin / "postgres"), "-D", str(self.data), *options]
            self._process = subprocess.Popen(argv, stdout=log, stderr=log, env={})
        ready = [str(self._bin / "pg_isready"), "-qd", self._dsn]
        eventually(lambda: subprocess.run(ready, env={}).returncode == 0)

    def crash(self) -> None:
        """Stops it without a checkpoint, so that start() has to recover."""
        self._process.send_signal(signal.SIGQUIT)
        self._process.wait()

    def query(self, dsn: str, sql: str) -> str:
        argv = [str(self._bin / "psql"), "-XAtc", sql, dsn]
        return subprocess.run(
            argv, check=True, capture_output=True, text=True, env={}
        ).stdout.strip()

    def new_dsn(self) -> str:
        """An empty store. A schema is as good as a database, and far quicker to make."""
        schema = "s" + uuid.uuid4().hex
        self.query(self._dsn, f"CREATE SCHEMA {schema}")
        return f"{self._dsn}?options=-csearch_path%3D{schema}"
