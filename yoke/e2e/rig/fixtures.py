"""pytest fixtures. A test file takes them with `pytest_plugins = ["yoke.e2e.rig.fixtures"]`.

A test runs on the `local` connection unless it is marked with one of rig/marks.py.
"""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

import pytest

from yoke.e2e.rig.computer import Computer
from yoke.e2e.rig.model import ScriptedModel
from yoke.e2e.rig.postgres import Postgres
from yoke.e2e.rig.server import Server


@pytest.fixture
def connection() -> str:
    return "local"


@pytest.fixture
def model() -> Iterator[ScriptedModel]:
    scripted = ScriptedModel()
    yield scripted
    scripted.close()


@pytest.fixture(scope="session")
def postgres(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Postgres]:
    server = Postgres(tmp_path_factory.mktemp("postgres"))
    yield server
    server.crash()


@pytest.fixture
def dsn(postgres: Postgres) -> str:
    return postgres.new_dsn()


@pytest.fixture
def server_dsn() -> str | None:
    """A test overrides this with `dsn` to put its server on PostgreSQL."""
    return None


@pytest.fixture
def server(tmp_path: Path, server_dsn: str | None) -> Iterator[Server]:
    started = Server(tmp_path / "server", server_dsn)
    started.start()
    yield started
    started.close()


@pytest.fixture
def new_computer(
    connection: str, tmp_path: Path, request: pytest.FixtureRequest
) -> Iterator[Callable[..., Computer]]:
    """new_computer(name): on a shared connection, all of a test's computers have one account."""
    made: list[Computer] = []

    def make(name: str = "laptop") -> Computer:
        computer = Computer(tmp_path / name)
        made.append(computer)
        if connection == "local-postgres":
            (computer.home / ".dsn").write_text(request.getfixturevalue("dsn"))
            entry = {"transport": connection, "credential_source": {"path": "~/.dsn"}}
            computer.configure(active_env="shared", connections={"shared": entry})
        if connection != "local" or name != "laptop":
            computer.configure(machine_name=name)
        if connection == "https":
            request.getfixturevalue("server").join(computer)
        return computer

    yield make
    for computer in made:
        computer.power_off()
        log = computer.yoke_home / "relay.log"
        if log.exists():  # pytest shows this when the test failed.
            print(f"{log}:\n{log.read_text(errors='replace')}")


@pytest.fixture
def computer(new_computer: Callable[..., Computer]) -> Computer:
    """Not onboarded. On the local connection it has no ~/.yoke at all."""
    return new_computer()


@pytest.fixture
def shared_sessions() -> Path:
    """Public session files, which are not part of this repository."""
    folder = Path(os.environ.get("YOKE_SHARED", "/nonexistent")) / "sessions"
    if not folder.is_dir():
        pytest.skip("the public session files (../shared/sessions) are absent")
    return folder
