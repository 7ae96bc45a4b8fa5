import re
from pathlib import Path

MANUAL = Path(__file__).resolve().parents[2] / "docs" / "api.md"


def test_the_manual_lists_exactly_the_routes(http):
    paths = http.get("/openapi.json").json()["paths"]
    routes = {f"{method.upper()} {path}" for path, methods in paths.items() for method in methods}
    assert set(re.findall(r"^\| `([A-Z]+ /\S*)`", MANUAL.read_text("utf-8"), re.MULTILINE)) == routes
