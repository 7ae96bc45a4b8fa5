"""Counting what each client asks for."""

import ipaddress
import math
from collections import OrderedDict
from typing import NamedTuple

MAX_CLIENTS = 100_000  # about 20 MB; the client that has been quiet longest is forgotten first
RESERVE = 64  # requests that a client may have under way when it is asked to pause


class Verdict(NamedTuple):
    admitted: bool
    pause_s: int  # how long the client should wait before its next request


class Buckets:
    """A token bucket for each client: `burst` requests at once, refilled at `rate` a second."""

    def __init__(self, rate: float, burst: int) -> None:
        self.rate = rate
        self._burst = burst
        self._reserve = max(1, min(RESERVE, burst // 4))
        self._levels: OrderedDict[str, tuple[float, float]] = OrderedDict()  # client: (level, when)

    def take(self, client: str, now: float) -> Verdict:
        level, then = self._levels.pop(client, (self._burst, now))
        level = min(self._burst, level + (now - then) * self.rate)
        admitted = level >= 1
        level -= admitted
        self._levels[client] = (level, now)
        if len(self._levels) > MAX_CLIENTS:
            self._levels.popitem(last=False)
        wanted = self._reserve if admitted else 1
        return Verdict(admitted, max(0, math.ceil((wanted - level) / self.rate)))


def client_of(address: str) -> str:
    """One client is one IPv4 address, or one IPv6 /64, since a single device may own all of that."""
    if ":" not in address:
        return address
    try:
        parsed = ipaddress.IPv6Address(address)
    except ValueError:  # a proxy may forward any text
        return address
    return str(parsed.ipv4_mapped or parsed.packed[:8].hex())
