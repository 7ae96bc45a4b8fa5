"""Serves the visitors' guide. Its addresses are all relative, so that a proxy may put it under a sub-path."""

from fastapi import APIRouter, Request, Response
from starlette.responses import RedirectResponse

from sightmark.languages import accepted, is_right_to_left
from sightmark.translations import translation
from sightmark_server.api.caching import tagged_by_content
from sightmark_server.api.web.files import NO_SNIFFING, file_named
from sightmark_server.api.web.guide_page import guide_page

router = APIRouter(prefix="/guide", include_in_schema=False)


@router.get("/")
@router.get("/{city}")
def guide(request: Request) -> Response:
    """It is laid out in the direction of the visitor's first language, even if its own words are in another."""
    wanted = accepted(request.headers.get("accept-language"))
    language = translation("guide", wanted).language
    page = guide_page(language, right_to_left=any(map(is_right_to_left, (language, *wanted[:1]))))
    return tagged_by_content(request, page.content, "text/html", headers=page.headers)


@router.get("/files/worker.js")
def guide_worker(request: Request) -> Response:
    headers = {"Service-Worker-Allowed": "../", **NO_SNIFFING}
    return tagged_by_content(request, *file_named("guide/worker.js"), headers=headers)


@router.get("/files/logo.png")
def guide_logo(request: Request) -> Response:
    return tagged_by_content(request, *file_named("common/logo.png"), headers=NO_SNIFFING)


@router.get("")
async def guide_without_its_slash() -> RedirectResponse:
    return RedirectResponse("guide/")


@router.get("/{city}/")
async def guide_with_a_stray_slash(city: str) -> RedirectResponse:
    return RedirectResponse(f"../{city}")
