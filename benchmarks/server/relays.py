"""Simulated relays: each holds a real one's three long polls, and sends a heartbeat a minute."""

import asyncio
import hashlib
import json
import random
import secrets
import ssl
from datetime import UTC, datetime, timedelta

from yoke.e2e.rig.server import Server
from yoke.e2e.rig.steps import Json

PATIENCE = {"patience": "55s"}


class Connection:
    def __init__(self, server: Server, trust: ssl.SSLContext, token: str) -> None:
        self._port, self._trust, self.token = server.port, trust, token
        self._streams: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None

    async def call(self, function: str, payload: Json) -> Json:
        if not self._streams:
            self._streams = await asyncio.open_connection("127.0.0.1", self._port, ssl=self._trust)
        reader, writer = self._streams
        body = json.dumps({"function": function, "payload": payload}).encode()
        head = f"POST /v1/functions/call HTTP/1.1\r\nAuthorization: Bearer {self.token}\r\n"
        writer.write(f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body)
        headers = await reader.readuntil(b"\r\n\r\n")
        size = int(headers.partition(b"Content-Length: ")[2].split()[0])
        reply = json.loads(await reader.readexactly(size))
        assert reply["success"], reply
        return reply["result"]


def heartbeat(name: str, project: str, rng: random.Random) -> Json:
    now = datetime.now(UTC)
    window = {"scope": "all", "window_minutes": 300, "used_percent": rng.uniform(0, 99)}
    window["resets_at"] = (now + timedelta(minutes=rng.randrange(10, 300))).isoformat()
    seen = {"status": "ok", "observed_at": now.isoformat()}
    models = [
        {"model": f"gpt-{n}"} for n in sorted({0, *random.Random(name).sample(range(1, 400), 274)})
    ]
    surface = {
        "surface": "codex-cli",
        "version": "0.177.4",
        "sign_in": "signed_in",
        "billing": "plan",
    }
    return {
        "name": name,
        "project_ids": [project],
        "sent_at": now.isoformat(),
        "surfaces": [
            surface | {"listing": seen | {"models": models}, "meter": seen | {"windows": [window]}}
        ],
    }


class Fleet:
    def __init__(self, server: Server, token: str, project: str, rng: random.Random) -> None:
        self._server, self._project, self._rng = server, project, rng
        self._trust = ssl.create_default_context(cafile=server.data / "certificate.pem")
        self.operator = self._connect(token)
        self.tasks: list[asyncio.Task[None]] = []

    def _connect(self, token: str) -> Connection:
        return Connection(self._server, self._trust, token)

    async def add_relay(self, name: str) -> None:
        token = secrets.token_hex()
        invitation = await self.operator.call("invitations.create", {})
        device = {"machine_id": name, "machine_name": name, "secret": invitation["secret"]}
        device["token_sha256"] = hashlib.sha256(token.encode()).hexdigest()
        await self.operator.call("invitations.redeem", device)
        beats = self._connect(token)
        await self._beat(beats, name)
        polls = [
            self._poll(token, "launches.jobs.take", {"holder": name, "lease_seconds": 300}, ""),
            self._poll(token, "messages.poll", {}, "digest"),
            self._poll(token, "inbox.watch", {}, "revision"),
            self._keep_beating(beats, name),
        ]
        self.tasks += [asyncio.create_task(poll) for poll in polls]

    async def _beat(self, connection: Connection, name: str) -> None:
        beat = heartbeat(name, self._project, self._rng) | {"machine_id": name}
        await connection.call("machines.heartbeat", {"heartbeat": beat})

    async def _keep_beating(self, connection: Connection, name: str) -> None:
        await asyncio.sleep(self._rng.uniform(0, 60))
        while True:
            await self._beat(connection, name)
            await asyncio.sleep(60)

    async def _poll(self, token: str, function: str, payload: Json, cursor: str) -> None:
        connection = self._connect(token)
        while True:
            reply = await connection.call(function, payload | PATIENCE)
            if cursor:
                payload = {f"known_{cursor}": reply[cursor]}
