"""Whole listings from the service's pages."""

from collections.abc import Callable
from typing import TypeVar

from sightmark_server.records import Page
from sightmark_server.service import Service

T = TypeVar("T")


def every(page_of: Callable[..., Page[T]]) -> list[T]:
    pages = [page_of()]
    while pages[-1].next is not None:
        pages.append(page_of(after=pages[-1].next))
    return [item for page in pages for item in page.items]


def landmarks_by_folder(service: Service, city: str) -> dict[str, str]:
    """Landmarks' ids by what an operator may call them: the name of the folder, or else the id."""
    folders = service.imports.folders(city)
    return {landmark: landmark for landmark in folders} | {folder: landmark for landmark, folder in folders.items()}
