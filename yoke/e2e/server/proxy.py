"""A TCP proxy on loopback that breaks connections on request."""

import contextlib
import select
import socket
import threading


class FaultyProxy:
    def __init__(self, target_port: int) -> None:
        self._target = ("127.0.0.1", target_port)
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port: int = self._listener.getsockname()[1]
        self._open: set[socket.socket] = set()
        self._lock = threading.Lock()
        self._replies_to_drop = 0
        self.dropped = 0
        self.uploaded = 0
        threading.Thread(target=self._accept, daemon=True).start()

    def cut(self) -> None:
        """Breaks every connection now."""
        for connection in list(self._open):
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def drop_reply(self) -> None:
        """The next reply, which follows the server's commit, breaks the connection instead."""
        with self._lock:
            self._replies_to_drop += 1

    def close(self) -> None:
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()
        self.cut()

    def _accept(self) -> None:
        with contextlib.suppress(OSError):
            while True:
                client = self._listener.accept()[0]
                threading.Thread(target=self._serve, args=(client,), daemon=True).start()

    def _serve(self, client: socket.socket) -> None:
        with contextlib.suppress(OSError), client, socket.create_connection(self._target) as server:
            self._open.add(client)
            try:
                self._relay(client, server)
            finally:
                self._open.discard(client)

    def _relay(self, client: socket.socket, server: socket.socket) -> None:
        # The server's first turn is its part of the TLS handshake; each later one holds a reply.
        turns, client_spoke = 0, False
        while True:
            source = select.select([client, server], [], [])[0][0]
            if not (data := source.recv(1 << 16)):
                return
            if source is client:
                client_spoke = True
                self.uploaded += len(data)
                server.sendall(data)
                continue
            turns += client_spoke
            client_spoke = False
            with self._lock:
                if turns > 1 and self._replies_to_drop:
                    self._replies_to_drop -= 1
                    self.dropped += 1
                    return
            client.sendall(data)
