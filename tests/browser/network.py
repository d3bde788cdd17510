"""A connection between one device and the test server that a test can break."""

import socket
import threading
from contextlib import suppress
from urllib.parse import urlsplit


class Network:
    """`state` is "up", "down", "silent" (nothing ever answers) or "loses replies"."""

    def __init__(self, server_url):
        server = urlsplit(server_url)
        self._server = server.hostname, server.port
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._sockets = []
        self.port = self._listener.getsockname()[1]
        self.state = "up"
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self):
        _hang_up(self._listener, *self._sockets)

    def _accept(self):
        with suppress(OSError):
            while True:
                device = self._listener.accept()[0]
                server = socket.create_connection(self._server)
                self._sockets += [device, server]
                for way in (device, server, {"down"}), (server, device, {"down", "loses replies"}):
                    threading.Thread(target=self._carry, args=way, daemon=True).start()

    def _carry(self, source, target, broken_in):
        with suppress(OSError):
            while (data := source.recv(65536)) and self.state not in broken_in:
                if self.state != "silent":
                    target.sendall(data)
        _hang_up(source, target)


def _hang_up(*sockets):
    for each in sockets:
        with suppress(OSError):
            each.shutdown(socket.SHUT_RDWR)
        each.close()
