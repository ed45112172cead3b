"""Export and import between every kind of store."""

from yoke.e2e.server.history import PRIVATE, work

pytest_plugins = ["yoke.e2e.rig.fixtures"]


def contents(computer, launch):
    session = launch["session_id"]
    return [
        computer.result("yoke", "items", "list", "--project", "SHOP"),
        computer.result("yoke", "claims", "work", "list", "--project", "SHOP")["claims"][0]["id"],
        computer.result("yoke", "launch", "get", launch["id"]),
        computer.run("yield", "session", "read", session, "--raw").stdout,
        computer.run("yield", "diff", session, "--turn", 1).stdout,
        [found["id"] for found in computer.result("yield", "search", PRIVATE)["sessions"]],
        computer.result("yield", "usage")["totals"],
    ]


def test_a_universe_moves_whole_through_every_store(new_computer, model, server, dsn, tmp_path):
    source, on_postgres, on_server, last = (new_computer(name) for name in "abcd")
    launch = work(source, model)
    expected = contents(source, launch)
    assert expected[5] == [launch["session_id"]]
    on_postgres.run("yoke", "connection", "add", "db", "--dsn-file", "-", "--use", stdin=dsn)
    server.join(on_server)

    for n, target in enumerate((on_postgres, on_server, last)):
        file = tmp_path / f"backup {n}"
        source.run("yoke", "universe", "export", file)
        assert file.stat().st_mode & 0o777 == 0o600
        target.run("yoke", "universe", "import", file)
        assert contents(target, launch) == expected
        made = target.result("yoke", "items", "create", "Third", "--project", "SHOP")
        assert made["ref"] == "SHOP-3"
        assert target.refusal("yoke", "universe", "import", file)["code"] == "universe_not_empty"
        target.run("yoke", "universe", "import", file, "--replace")
        source = target

    assert last.refusal("yoke", "universe", "export", file)["code"] == "file_exists"
    for damaged in (b"", file.read_bytes()[:100_000]):
        (tmp_path / "bad").write_bytes(damaged)
        error = last.refusal("yoke", "universe", "import", tmp_path / "bad", "--replace")
        assert error["code"] == "export_invalid"
    assert contents(last, launch) == expected


def test_over_https_an_export_holds_only_the_callers_account(new_computer, model, server, tmp_path):
    admin, sam = new_computer("admin"), new_computer("sam")
    server.join(admin)
    server.join(sam, "sam")
    session = work(sam, model)["session_id"].encode()
    for computer in (admin, sam):
        computer.run("yoke", "universe", "export", computer.home / "export")
    server.host.run("yoke-server", "export", "--data", server.data, tmp_path / "all")
    assert session not in (admin.home / "export").read_bytes()
    assert session in (sam.home / "export").read_bytes()
    assert session in (tmp_path / "all").read_bytes()
    error = admin.refusal("yoke", "universe", "import", admin.home / "export", "--replace")
    assert error["code"] == "permission_denied"
