"""Every registered function, called by those who must get nothing from it."""

import base64
import json
import re
import sqlite3
from contextlib import closing

from yoke.e2e.launch.workers import create
from yoke.e2e.rig.server import token_of
from yoke.e2e.server.history import PRIVATE, work

pytest_plugins = ["yoke.e2e.rig.fixtures"]


def filled(fields, text, number):
    """A request with `text` in every string and `number` in every count."""
    request = {}
    for field in fields:
        kind = field["type"]
        if field["choices"]:
            value = field["choices"][0]
        elif kind == "string":
            value = text(field["name"])
        elif kind == "bytes":
            word = text(field["name"])
            raw = bytes.fromhex(word) if re.fullmatch("[0-9a-f]{40}", word) else word.encode()
            value = base64.b64encode(raw).decode()
        elif "int" in kind and "." not in kind and "wait" not in field["name"]:
            value = number
        elif field["fields"] and kind != "map":
            value = filled(field["fields"], text, number)
        else:
            continue
        request[field["name"]] = [value] if field["repeated"] else value
    return request


def rows_of(server, account):
    """The account's rows, by table, straight from the server's files."""
    rows = {}
    for path in (server.data / "store").glob("*.db"):
        with closing(sqlite3.connect(f"file:{path}?mode=ro", uri=True)) as db:
            for (table,) in db.execute(
                "SELECT t.name FROM sqlite_schema t, pragma_table_info(t.name) c"
                " WHERE t.type = 'table' AND c.name = 'account_id'"
            ).fetchall():
                query = f"SELECT * FROM {table} WHERE ?1 IS NULL OR account_id = ?1"
                rows[table] = db.execute(query, [account]).fetchall()
    return rows


def test_every_function_guards_an_account_from_everyone_else(server, new_computer, model):
    admin, victim, lost = (new_computer(name) for name in ("admin", "victim", "lost"))
    server.join(admin)
    server.join(lost)
    server.join(victim, "sam")
    launch = work(victim, model)
    victim.power_off()
    # The intruder is the administrator, and a member of the same project.
    admin.new_repository(clone_of=victim.cwd)
    admin.run("yoke", "onboard", "--yes")
    admin.run("yoke", "devices", "revoke", "lost")
    admin.power_off()
    server.stop()
    server.start("--rate-limit", 100_000)

    [account] = [row[1] for row in rows_of(server, None)["accounts"] if row[2] == "sam"]
    before = rows_of(server, account)
    ids = {
        "session": launch["session_id"],
        "launch": launch["id"],
        "machine": launch["machine_id"],
        "project": launch["project_id"],
        "account": account,
        "run": launch["runs"][0]["id"],
        "path": f"{PRIVATE}.txt",
    }
    snapshot = server.call(token_of(victim), "snapshots.get", {"id": ids["session"]})["result"]
    ids |= {"snapshot": snapshot["id"], "tree": snapshot["files_tree"] or snapshot["tree"]}

    def by_name(otherwise):
        return lambda name: next((v for k, v in ids.items() if k in name), otherwise)

    texts = [
        by_name(""),
        *(by_name(v) for v in ids.values()),
        *(lambda _, v=v: v for v in ids.values()),
    ]
    functions = server.call(token_of(admin), "functions.list")["result"]["functions"]
    assert [f["id"] for f in functions if f["access"] == "anyone"] == ["invitations.redeem"]
    seen_by_owner = 0
    for function in functions:
        for token in (None, token_of(lost)):
            reply = server.call(token, function["id"], filled(function["fields"], texts[1], 1))
            assert reply["status"] == (403 if function["access"] == "anyone" else 401), function[
                "id"
            ]
        payloads = [filled(function["fields"], text, n) for text in texts for n in (0, 1)]
        for payload in {json.dumps(p): p for p in [{}, *payloads]}.values():
            owners = (
                ""
                if function["writes"]
                else json.dumps(server.call(token_of(victim), function["id"], payload))
            )
            # Transcripts and files travel compressed, so look for the bytes that the owner gets.
            private = [PRIVATE, *re.findall(r'"([A-Za-z0-9+/]{80,}=*)"', owners)]
            seen_by_owner += any(secret in owners.replace(ids["path"], "") for secret in private)
            for actor in ({}, {"session_id": ids["session"]}):
                reply = server.call(token_of(admin), function["id"], payload, actor=actor)
                assert reply["status"] != 500, (function["id"], payload, reply)
                # The intruder's own guess at the file's name may come back.
                shown = json.dumps(reply).replace(ids["path"], "")
                assert not any(secret in shown for secret in private), (
                    function["id"],
                    payload,
                    shown,
                )
    assert seen_by_owner >= 10  # The same requests do reach the data for its owner.

    after = rows_of(server, account)
    # A teammate may write to the project's items, and leave a message in the owner's inbox.
    shared = {"items", "item_dependencies", "inbox_entries", "events", "claims", "messages"}
    assert {t: r for t, r in after.items() if t not in shared} == {
        t: r for t, r in before.items() if t not in shared
    }


def test_a_machine_takes_another_accounts_work_only_by_grant(server, new_computer, model):
    host, guest = new_computer("host"), new_computer("guest")
    server.join(host)
    server.join(guest, "sam")
    session = work(host, model)["session_id"]
    guest.new_repository(clone_of=host.cwd)
    guest.run("yoke", "onboard", "--yes")

    guest.refusal("yoke", "launch", "create", "Guest task", "--machine", "host")
    guest.run("yoke", "say", "--session", session, "Wake up please")
    assert f"sam wrote to your session {session}" in host.run("yield", "inbox").stdout
    assert not model.saw("Wake up please")

    host.run("yoke", "devices", "grant", "sam")
    assert create(guest, "Guest task", "--wait")["machine_name"] == "host"
    host.run("yoke", "devices", "ungrant", "sam")
    guest.refusal("yoke", "launch", "create", "Guest task")
