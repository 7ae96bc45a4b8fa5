"""`sightmark vocabulary`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from sightmark.errors import InputError
from sightmark.scheme_names import SchemeName
from sightmark_server.cli.importing import show_skipped
from sightmark_server.cli.output import counted, progress, say


def train(
    folder: Annotated[Path, Argument(metavar="DIR", help="Photos of many different places, in any folders.")],
    output: Annotated[
        Path, Option("--output", "-o", dir_okay=False, metavar="FILE", help="Where to write the vocabulary.")
    ],
    scheme: Annotated[SchemeName, Option(help="What a word stands for.")] = "keypoints",
    words: Annotated[
        int | None, Option(min=2, max=65536, metavar="N", help="How many words. By default, the scheme's own.")
    ] = None,
) -> None:
    """Train a vocabulary, for `import --vocabulary`."""
    if not output.parent.is_dir():
        raise InputError(f"there is no folder {output.parent} to write into")
    from sightmark_server.importing.folders.scan import read_photos, scan_flat
    from sightmark_server.learning.training import train_vocabulary

    scan = scan_flat(folder)
    if not scan.files:
        raise InputError(f"{folder} holds no photo")
    with progress("Training") as advance:
        vocabulary = train_vocabulary((photo for _, photo in read_photos(scan, advance)), scheme=scheme, words=words)
    size = output.write_bytes(vocabulary.to_bytes())
    say(f"Wrote vocabulary {vocabulary.id} to {output}: {counted(vocabulary.size, 'word')}, {size / 1e6:.1f} MB.")
    show_skipped(sorted(scan.skipped))
