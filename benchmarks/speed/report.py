"""The results: kept in a file, so that one part can be measured again alone, and shown in docs/performance.md."""

import json
import math
import os
import platform
import re
from collections.abc import Iterable, Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from benchmarks.speed.meters import CORES

RESULTS = Path(__file__).with_name("results.json")
PAGE = Path(__file__).parents[2] / "docs/performance.md"


class Figure(NamedTuple):
    work: str
    measured: str
    against: str = ""
    ratio: str = ""


class Findings(NamedTuple):
    figures: list[Figure]
    details: str = ""  # Markdown


def faster(work: str, ours_ms: float, peer: str, peer_ms: float) -> Figure:
    return Figure(work, ms(ours_ms), f"{peer}: {ms(peer_ms)}", f"{math.floor(10 * peer_ms / ours_ms) / 10}x faster")


def slower(work: str, ours_ms: float, other: str, other_ms: float) -> Figure:
    return Figure(work, ms(ours_ms), f"{other}: {ms(other_ms)}", f"{math.ceil(100 * ours_ms / other_ms) / 100} of it")


def ms(value: float) -> str:
    return f"{value:,.{0 if value >= 100 else 1}f} ms"


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in (header, ["---"] * len(header), *rows))


def figure_table(figures: Iterable[Figure]) -> str:
    return table(("work", "Sightmark", "against", "ratio"), figures)


def publish(part: str, findings: Findings, order: Iterable[str]) -> None:
    """Fill in the page, for each part, `figures` and `hardware`."""
    stored = json.loads(RESULTS.read_text(encoding="utf-8")) if RESULTS.exists() else {}
    stored[part] = findings
    results: Mapping[str, Findings] = {name: Findings(*stored[name]) for name in order if name in stored}
    RESULTS.write_text(json.dumps(results, indent=1) + "\n", encoding="utf-8")
    texts = {name: each.details for name, each in results.items()}
    texts |= {
        "figures": figure_table(row for each in results.values() for row in each.figures),
        "hardware": _hardware(),
    }
    fill(PAGE, texts)


def fill(path: Path, texts: Mapping[str, str]) -> None:
    """Put each text between `<!-- NAME -->` and `<!-- end -->`, where the page has its name."""
    page = path.read_text(encoding="utf-8")
    for name, text in texts.items():
        before, marker, rest = page.partition(f"<!-- {name} -->\n")
        page = f"{before}{marker}{text}\n{rest[rest.index('<!-- end -->') :]}" if marker else page
    path.write_text(page, encoding="utf-8")


def _hardware() -> str:
    names = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    libraries = ", ".join(
        f"{name} {version(name)}" for name in ("opencv-python-headless", "numba", "onnxruntime", "pycolmap")
    )
    processor = f"{len(CORES)} cores of {names[0] if names else platform.machine()}"
    return f"{processor}, {memory:.0f} GiB, Linux, Python {platform.python_version()}, {libraries}."
