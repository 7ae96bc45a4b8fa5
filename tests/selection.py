"""The suite's parts: `quick`, `slow` and `cluster`. Each test is in one, and a bare `pytest` runs the first."""

import pytest

SLOW_FIXTURES = {"browser", "launch", "shared_photos", "weights"}  # Chromium, the app's window, real photos, the model


def part_of(item):
    for name in ("cluster", "quick", "slow"):
        if item.get_closest_marker(name):
            return name
    return "slow" if SLOW_FIXTURES.intersection(item.fixturenames) else "quick"


def pytest_addoption(parser):
    parser.addoption(
        "--part",
        action="append",
        choices=["quick", "slow", "cluster"],
        help="The tests to run; may be repeated. By default the quick ones, and of a given path the slow ones too.",
    )


def pytest_collection_modifyitems(config, items):
    given_paths = config.args_source is pytest.Config.ArgsSource.ARGS
    parts = config.getoption("part") or (["quick", "slow"] if given_paths else ["quick"])
    config.hook.pytest_deselected(items=[item for item in items if part_of(item) not in parts])
    items[:] = [item for item in items if part_of(item) in parts]
