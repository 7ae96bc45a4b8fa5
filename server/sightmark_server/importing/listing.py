"""Whole listings from the service's pages."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import TypeVar

from sightmark_server.service import Service
from sightmark_server.service.records import Page

T = TypeVar("T")


def every(page_of: Callable[..., Page[T]]) -> Iterator[T]:
    page = page_of()
    yield from page.items
    while page.next is not None:
        page = page_of(after=page.next)
        yield from page.items


def landmark_ids(service: Service, city: str) -> set[str]:
    return {landmark.id for landmark in every(partial(service.landmarks.page, city))}
