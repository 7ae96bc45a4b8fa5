"""Whole listings from the service's pages."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import TypeVar

from sightmark_server.service import Service
from sightmark_server.service.records import Landmark, Page

T = TypeVar("T")


def every(page_of: Callable[..., Page[T]]) -> Iterator[T]:
    page = page_of()
    yield from page.items
    while page.next is not None:
        page = page_of(after=page.next)
        yield from page.items


def landmarks_of(service: Service, city: str) -> Iterator[Landmark]:
    return every(partial(service.landmarks.page, city))


def landmark_ids(service: Service, city: str) -> set[str]:
    return {landmark.id for landmark in landmarks_of(service, city)}
