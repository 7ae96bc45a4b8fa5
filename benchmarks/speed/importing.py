"""The whole of `sightmark import`, against COLMAP's extraction alone."""

from benchmarks.speed.bench import PEER_QUERIES, Bench
from benchmarks.speed.meters import spaced
from benchmarks.speed.report import Findings, faster


def measure(bench: Bench) -> Findings:
    from benchmarks.speed import colmap

    files = bench.reference_files
    theirs = "COLMAP's extraction", colmap.extraction_ms(spaced(files, PEER_QUERIES))
    plain, with_model = (ms / len(files) for _, ms in (bench.imported, bench.imported_with_model))
    return Findings([faster("import, a photo and core", plain, *theirs), faster("with the model", with_model, *theirs)])
