"""The query log, and feedback on its answers."""

from typing import Annotated

from fastapi import APIRouter, Query

from sightmark_server.api import edits, schemas
from sightmark_server.api.access import ForOperator, ForSearchers
from sightmark_server.api.failures import JSON_BODY_FAILURES, documented
from sightmark_server.api.parameters import PAGE_SIZE, After, CityId, Limit, QueryId
from sightmark_server.records import Failed

router = APIRouter(prefix="/v1/cities/{city}", tags=["Queries"], responses=documented(404))

Only = Annotated[Failed | None, Query(description="Only those that got no name, or a name that was marked wrong.")]
Days = Annotated[float | None, Query(gt=0, le=36_500, description="Only the last so many days.", examples=[7])]


@router.post("/queries/{query}/feedback", status_code=204, responses=JSON_BODY_FAILURES)
def give_feedback(backend: ForSearchers, city: CityId, query: QueryId, feedback: edits.Feedback) -> None:
    """Says whether an answer was right. A second time gets 409, unless it adds the landmark to a `false`."""
    backend.service.log.feedback(city, query, right=feedback.right, landmark=feedback.landmark)


@router.get("/queries")
def list_queries(
    backend: ForOperator, city: CityId, only: Only = None, limit: Limit = PAGE_SIZE, after: After = None
) -> schemas.Queries:
    """Newest first."""
    page = backend.service.log.page(city, only=only, limit=limit, after=after)
    return schemas.Queries.model_validate({"queries": page.items, "next": page.next})


@router.get("/statistics")
def count_queries(backend: ForOperator, city: CityId) -> schemas.Statistics:
    return schemas.Statistics.model_validate(backend.service.log.statistics(city))


@router.get("/misses")
def sum_up_misses(backend: ForOperator, city: CityId, days: Days = None) -> schemas.Misses:
    """What was asked for most, which landmarks need more photos, and which are confused."""
    return schemas.Misses.model_validate(backend.service.misses.summary(city, days=days))


@router.get("/misses/groups")
async def group_misses(backend: ForOperator, city: CityId, days: Days = None) -> schemas.MissGroups:
    """The 20 largest groups among the newest 400 queries that were missed or marked wrong."""
    groups = await backend.uploads.run(backend.service.misses.groups, city, days=days)
    return schemas.MissGroups.model_validate({"groups": groups})
