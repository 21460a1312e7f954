"""A loopback TCP proxy that stands for distance: it delays what passes, and counts round trips."""

import queue
import socket
import threading
import time
from contextlib import contextmanager, suppress

HOST = "127.0.0.1"


@contextmanager
def delaying_proxy(target_port, delay=0.0):
    """A `Proxy` for a port on this machine, which adds `delay` seconds to each round trip, half in each direction."""
    proxy = Proxy(target_port, delay)
    try:
        yield proxy
    finally:
        proxy.close()


class Proxy:
    """Clients connect to `port`. A round trip is a request and the answer that follows it.

    Requests that are sent without waiting count once, and a goodbye that gets no answer does not count. With no delay,
    an early answer can split a large request.
    """

    def __init__(self, target_port, delay):
        self.round_trips = 0
        self.connections = 0
        self._target = (HOST, target_port)
        self._one_way = delay / 2
        self._lock = threading.Lock()
        self._sockets = []
        self._closed = False
        self._listener = socket.create_server((HOST, 0))
        self.port = self._listener.getsockname()[1]
        self._acceptor = _spawn(self._accept)

    def reset(self):
        with self._lock:
            self.round_trips = self.connections = 0

    def close(self):
        """Stop listening and cut every connection, as a failing network does."""
        if self._closed:
            return
        self._closed = True
        # Closing a socket does not wake a thread that waits in `accept` on every system.
        socket.create_connection((HOST, self.port)).close()
        self._acceptor.join()
        for each in (self._listener, *self._sockets):
            with suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)
            each.close()

    def _accept(self):
        while True:
            client, _ = self._listener.accept()
            self._sockets.append(client)
            if self._closed:
                return
            try:
                self._link(client, socket.create_connection(self._target))
            except OSError:
                client.close()

    def _link(self, client, server):
        self._sockets.append(server)
        asked = threading.Event()

        def count():
            with self._lock:
                if asked.is_set():
                    asked.clear()
                    self.round_trips += 1

        with self._lock:
            self.connections += 1
        for each in (client, server):
            each.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        requests, answers = queue.SimpleQueue(), queue.SimpleQueue()
        _spawn(self._receive, client, requests, asked.set)
        _spawn(_deliver, requests, server, lambda: None)
        _spawn(self._receive, server, answers, lambda: None)
        _spawn(_deliver, answers, client, count)

    def _receive(self, source, under_way, on_data):
        """Reading goes on while earlier bytes wait, so the delay does not limit the bandwidth."""
        with suppress(OSError):
            while data := source.recv(1 << 20):
                on_data()
                under_way.put((time.monotonic() + self._one_way, data))
        under_way.put(None)


def _deliver(under_way, destination, on_data):
    with suppress(OSError):
        for due, data in iter(under_way.get, None):
            time.sleep(max(0.0, due - time.monotonic()))
            on_data()
            destination.sendall(data)
        destination.shutdown(socket.SHUT_WR)


def _spawn(function, *arguments):
    thread = threading.Thread(target=function, args=arguments, daemon=True)
    thread.start()
    return thread
