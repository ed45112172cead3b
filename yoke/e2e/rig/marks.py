"""Decorators that run a test on more than the `local` connection."""

import pytest

SHARED = ["local-postgres", "https"]

on_shared_connections = pytest.mark.parametrize("connection", SHARED)
on_every_connection = pytest.mark.parametrize("connection", ["local", *SHARED])
