"""Whole listings from the service's pages."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import TypeVar

from sightmark_server.records import Landmark, Page
from sightmark_server.service import Service

T = TypeVar("T")


def every(page_of: Callable[..., Page[T]]) -> Iterator[T]:
    page = page_of()
    yield from page.items
    while page.next is not None:
        page = page_of(after=page.next)
        yield from page.items


def landmarks_of(service: Service, city: str) -> Iterator[Landmark]:
    return every(partial(service.landmarks.page, city))


def landmarks_by_folder(service: Service, city: str) -> dict[str, str]:
    """Landmarks' ids by what an operator may call them: the name of the folder, or else the id."""
    folders = service.imports.folders(city)
    return {landmark: landmark for landmark in folders} | {folder: landmark for landmark, folder in folders.items()}
