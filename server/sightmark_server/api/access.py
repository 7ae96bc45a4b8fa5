"""A route reaches the backend only by saying who may call it: `ForAnyone`, `ForSearchers` or `ForOperator`."""

from typing import Annotated

from fastapi import Depends, Request
from fastapi.dependencies.models import Dependant
from fastapi.openapi.models import HTTPBearer
from fastapi.routing import RouteContext
from fastapi.security.base import SecurityBase
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException

from sightmark_server.api.backend import Backend
from sightmark_server.api.browsers import GUEST
from sightmark_server.api.monitoring import BY_OPERATOR


def bearer_of(headers: Headers) -> str | None:
    """The secret in `Authorization: Bearer ...`."""
    scheme, _, secret = headers.get("authorization", "").partition(" ")
    return secret.strip() if scheme.lower() == "bearer" else None


async def _backend(request: Request) -> Backend:
    backend: Backend = request.app.state.backend
    return backend


async def is_operator(request: Request) -> bool:
    """Never from another site's page, even with the token."""
    access = (await _backend(request)).service.access
    return GUEST not in request.scope and access.is_operator(bearer_of(request.headers))


def is_for_clients(route: RouteContext) -> bool:
    """Whether it is a health check, or a route under /v1 that takes a search key."""
    path = route.path or ""
    return path in ("/health", "/ready") or (path.startswith("/v1/") and _takes_a_key(route.dependant))


def _takes_a_key(dependant: Dependant) -> bool:
    return isinstance(dependant.call, _SearchKey) or any(map(_takes_a_key, dependant.dependencies))


class _SearchKey(SecurityBase):
    scheme_name = "key"
    model = HTTPBearer(description="A search key, or the token. Needed only where the operator has set keys.")

    async def __call__(self, request: Request) -> Backend:
        backend, bearer = await _backend(request), bearer_of(request.headers)
        if not backend.service.access.may_search(bearer):
            raise _unauthorized("this server does not know that key" if bearer else "this server needs a search key")
        return backend


class _Token(SecurityBase):
    scheme_name = "token"
    model = HTTPBearer(description="The operator's token.")

    async def __call__(self, request: Request) -> Backend:
        if not await is_operator(request):
            raise _unauthorized("this needs the operator's token, as 'Authorization: Bearer TOKEN'")
        request.scope[BY_OPERATOR] = True
        return await _backend(request)


def _unauthorized(message: str) -> HTTPException:
    return HTTPException(401, message, {"WWW-Authenticate": "Bearer"})


ForAnyone = Annotated[Backend, Depends(_backend)]
ForSearchers = Annotated[Backend, Depends(_SearchKey())]
ForOperator = Annotated[Backend, Depends(_Token())]
IsOperator = Annotated[bool, Depends(is_operator)]  # on a route for searchers that shows the operator more
