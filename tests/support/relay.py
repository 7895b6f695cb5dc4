"""A TCP relay on loopback, with which a test cuts a server off for a while."""

import socket
import socketserver
import threading
from contextlib import suppress
from select import select

UNAVAILABLE = b"HTTP/1.1 503 Service Unavailable\r\nContent-Length: 0\r\nConnection: close\r\n\r\n"


class Relay(socketserver.ThreadingTCPServer):
    """While it is cut, it drops each connection, after `last_words` if there are any."""

    daemon_threads = True

    def __init__(self, port):
        super().__init__(("127.0.0.1", 0), _Passage)
        self.target = "127.0.0.1", port
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.is_cut, self.last_words = False, b""
        self.trigger, self.trigger_seconds = None, None
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def cut(self, seconds=None):
        self.is_cut = True
        if seconds:
            threading.Timer(seconds, self.mend).start()

    def cut_at(self, text, seconds=None):
        """Cut at the first request that holds this text."""
        self.trigger, self.trigger_seconds = text.encode(), seconds

    def mend(self):
        self.is_cut = False

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Passage(socketserver.BaseRequestHandler):
    def handle(self):
        relay, client = self.server, self.request
        with suppress(OSError), socket.create_connection(relay.target) as server:
            while data := (sender := select([client, server], [], [])[0][0]).recv(2**16):
                if sender is client and relay.trigger and relay.trigger in data:
                    relay.trigger = None
                    relay.cut(relay.trigger_seconds)
                if relay.is_cut:
                    client.sendall(relay.last_words)
                    return
                (server if sender is client else client).sendall(data)
