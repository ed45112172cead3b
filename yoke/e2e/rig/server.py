"""A real yoke-server over TLS on loopback, on a computer of its own."""

import http.client
import json
import re
import signal
import ssl
import subprocess
from pathlib import Path

from yoke.e2e.rig.computer import Computer, Word
from yoke.e2e.rig.postgres import free_port
from yoke.e2e.rig.steps import Json


def invitation_in(text: str) -> str:
    return str(re.findall(r"https://\S+/join/\S+", text)[0])


class Server:
    """On PostgreSQL if it is given a DSN. Its first account is "dev"."""

    def __init__(self, home: Path, dsn: str | None = None) -> None:
        self.host, self.data, self.port = Computer(home), home / "data", free_port()
        self.url = f"https://127.0.0.1:{self.port}"
        self.replicas: dict[int, subprocess.Popen[str]] = {}
        store = ["--dsn-file", "-"] if dsn else []
        init = ["yoke-server", "init", "--data", str(self.data), "--url", self.url, *store]
        self.first_invitation = invitation_in(self.host.run(*init, stdin=dsn or "").stdout)
        self.trust = ssl.create_default_context(cafile=self.data / "certificate.pem")

    def start(self, *options: Word, port: int | None = None) -> int:
        """Another `port` starts a replica. Returns the port."""
        port = port or self.port
        serve = self.host.start(
            "yoke-server", "serve", "--data", self.data, "--port", port, *options
        )
        self.replicas[port] = serve
        assert serve.stdout and serve.stdout.readline().startswith("Serving"), serve.communicate()
        return port

    def stop(self, port: int | None = None, how: int = signal.SIGKILL) -> int:
        """Returns the exit code."""
        serve = self.replicas.pop(port or self.port)
        serve.send_signal(how)
        print(serve.communicate()[1], end="")
        return serve.returncode

    def close(self) -> None:
        for port in list(self.replicas):
            self.stop(port)

    def invitation(self, person: str = "dev", port: int | None = None) -> str:
        """With `port`, it leads to that replica or proxy."""
        printed = self.host.run("yoke-server", "invite", "--data", self.data, "--person", person)
        return invitation_in(printed.stdout).replace(f":{self.port}/", f":{port or self.port}/")

    def join(self, computer: Computer, person: str = "dev", port: int | None = None) -> None:
        """Makes it the computer's active connection, "shared". Capture stays off."""
        computer.run("yoke", "connection", "add", "shared", self.invitation(person, port), "--use")

    def connect(self) -> http.client.HTTPSConnection:
        return http.client.HTTPSConnection("127.0.0.1", self.port, context=self.trust, timeout=60)

    def call(self, token: str | None, function: str, payload: Json = None, **rest: Json) -> Json:
        """The JSON form of the API. The reply gains its HTTP "status"."""
        body = json.dumps({"function": function, "payload": payload, "no_wait": True, **rest})
        connection = self.connect()
        try:
            headers = {"Authorization": f"Bearer {token}"} if token else {}
            connection.request("POST", "/v1/functions/call", body, headers)
            reply = connection.getresponse()
            return json.load(reply) | {"status": reply.status}
        finally:
            connection.close()


def token_of(computer: Computer) -> str:
    [path] = (computer.yoke_home / "secrets").glob("*.token")
    return path.read_text().strip()
