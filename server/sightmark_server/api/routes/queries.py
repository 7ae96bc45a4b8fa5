"""The query log, and feedback on its answers."""

from fastapi import APIRouter

from sightmark_server.api import edits, schemas
from sightmark_server.api.access import ForOperator, ForSearchers
from sightmark_server.api.failures import JSON_BODY_FAILURES, documented
from sightmark_server.api.parameters import PAGE_SIZE, After, CityId, Limit, QueryId

router = APIRouter(prefix="/v1/cities/{city}", tags=["Queries"], responses=documented(404))


@router.post("/queries/{query}/feedback", status_code=204, responses=JSON_BODY_FAILURES)
def give_feedback(backend: ForSearchers, city: CityId, query: QueryId, feedback: edits.Feedback) -> None:
    """Says whether an answer was right. A second time gets 409, unless it adds the landmark to a `false`."""
    backend.service.log.feedback(city, query, right=feedback.right, landmark=feedback.landmark)


@router.get("/queries")
def list_queries(backend: ForOperator, city: CityId, limit: Limit = PAGE_SIZE, after: After = None) -> schemas.Queries:
    """Newest first."""
    page = backend.service.log.page(city, limit=limit, after=after)
    return schemas.Queries.model_validate({"queries": page.items, "next": page.next})


@router.get("/statistics")
def count_queries(backend: ForOperator, city: CityId) -> schemas.Statistics:
    return schemas.Statistics.model_validate(backend.service.log.statistics(city))
