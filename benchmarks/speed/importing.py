"""The whole of `sightmark import`, against COLMAP's extraction alone."""

from benchmarks.speed.bench import PEER_QUERIES, Bench
from benchmarks.speed.meters import spaced
from benchmarks.speed.report import Findings, faster


def measure(bench: Bench) -> Findings:
    from benchmarks.speed import colmap

    files = bench.reference_files
    ours, theirs = bench.imported[1] / len(files), colmap.extraction_ms(spaced(files, PEER_QUERIES))
    return Findings([faster("import, a photo and core", ours, "COLMAP's extraction", theirs)])
