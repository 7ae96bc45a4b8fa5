"""A slow mobile link, as a proxy on loopback.

Each direction carries packets one after another at the link's rate, and delivers them half a round trip later. A packet
is charged for its TCP and IP headers. Handshakes, acknowledgements, slow start and loss are not modelled.
"""

import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from queue import SimpleQueue
from socketserver import BaseRequestHandler, ThreadingTCPServer
from threading import Thread

PACKET_HEADERS = 52
PACKET_PAYLOAD = 1448


@dataclass
class Direction:
    bits_a_second: float
    delay: float
    carried: int = 0  # bytes
    _busy_until: float = field(default=0.0, init=False)

    def arrival(self, payload: int, now: float) -> float:
        """Take on a packet, and tell when it gets to the other end."""
        self.carried += payload + PACKET_HEADERS
        self._busy_until = max(now, self._busy_until) + 8 * (payload + PACKET_HEADERS) / self.bits_a_second
        return self._busy_until + self.delay


@dataclass(frozen=True)
class Link:
    url: str
    up: Direction
    down: Direction


@contextmanager
def throttled(port: int, *, bits_a_second: float, round_trip: float) -> Iterator[Link]:
    """A link to the HTTP server on a loopback port. Close its connections before the block ends."""
    up, down = (Direction(bits_a_second, round_trip / 2) for _ in range(2))

    class Relay(BaseRequestHandler):
        def handle(self) -> None:
            with socket.create_connection(("127.0.0.1", port)) as server:
                answers = Thread(target=_carry, args=(server, self.request, down))
                answers.start()
                _carry(self.request, server, up)
                answers.join()

    with ThreadingTCPServer(("127.0.0.1", 0), Relay) as proxy:
        Thread(target=proxy.serve_forever, args=[0.05]).start()
        try:
            yield Link(f"http://127.0.0.1:{proxy.server_address[1]}", up, down)
        finally:
            proxy.shutdown()


def _carry(source: socket.socket, target: socket.socket, direction: Direction) -> None:
    under_way: SimpleQueue[tuple[float, bytes] | None] = SimpleQueue()

    def deliver() -> None:
        with suppress(OSError):
            for due, packet in iter(under_way.get, None):
                time.sleep(max(0, due - time.monotonic()))
                target.sendall(packet)
            target.shutdown(socket.SHUT_WR)

    target.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    delivery = Thread(target=deliver)
    delivery.start()
    with suppress(OSError):
        while packet := source.recv(PACKET_PAYLOAD):
            under_way.put((direction.arrival(len(packet), time.monotonic()), packet))
    under_way.put(None)
    delivery.join()
