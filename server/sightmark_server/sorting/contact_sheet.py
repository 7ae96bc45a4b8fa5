"""One page that shows every group. It holds its own pictures, so it stays whole while folders are renamed."""

from base64 import b64encode
from collections.abc import Iterator, Sequence
from html import escape
from pathlib import Path
from typing import NamedTuple

from sightmark.brand.palette import PALETTE
from sightmark.geo import Position

MOST_PRINTS = 60  # of one group
MOST_UNSORTED = 600

_COLOURS = ";".join(f"--{name}:light-dark({each.light},{each.dark})" for name, each in PALETTE.items())
_HEAD = f"""<!doctype html><html lang="en"><meta charset="utf-8"><title>Contact sheet</title>
<meta name="viewport" content="width=device-width, initial-scale=1">
<style>
:root {{ color-scheme: light dark; {_COLOURS} }}
body {{ margin: 2rem; font: 16px/1.5 system-ui, sans-serif; background: var(--page); color: var(--ink) }}
section {{ margin-top: 1.5rem; border-top: 1px solid var(--line) }}
h2 small {{ margin-left: .5rem; font-size: 1rem; font-weight: 400; color: var(--muted) }}
a {{ color: var(--accent-ink) }}
div {{ display: grid; grid-template-columns: repeat(auto-fill, minmax(9rem, 1fr)); gap: .75rem }}
figure {{ margin: 0; break-inside: avoid }}
img {{ display: block; width: 100%; aspect-ratio: 1; object-fit: contain; background: var(--raised) }}
figcaption {{ font-size: .75rem; color: var(--muted); overflow-wrap: anywhere }}
</style>
<h1>Contact sheet</h1>
<ol>
<li>Look for strays, which come last in their group.
<li>Merge folders that show one landmark, and delete those that show none.
<li>Rename the folders, and give names in <code>landmarks.csv</code>.
<li>Run <code>sightmark import FOLDER --city NAME</code>. It leaves out this page and <code>_unsorted</code>.
</ol>
"""


class Strip(NamedTuple):
    folder: str
    position: Position | None
    prints: list[tuple[str, bytes]]  # files' names, with small JPEGs


def write_contact_sheet(path: Path, groups: Sequence[Strip], unsorted: Strip) -> None:
    with path.open("x", encoding="utf-8") as file:
        file.write(_HEAD)
        for group in groups:
            file.writelines(_section(group, MOST_PRINTS))
        file.writelines(_section(unsorted, MOST_UNSORTED) if unsorted.prints else ())


def _section(strip: Strip, most: int) -> Iterator[str]:
    prints, facts = strip.prints, [f"{len(strip.prints):,} photo{'s' * (len(strip.prints) > 1)}"]
    if len(prints) > most:
        prints = prints[: most // 2] + prints[-most // 2 :]
        facts.append(f"of which the first and the last {most // 2} are shown")
    if at := strip.position:
        place = f"https://www.openstreetmap.org/?mlat={at.lat}&amp;mlon={at.lon}&amp;zoom=17"
        facts.append(f'near <a href="{place}" rel="noreferrer">{at.lat}, {at.lon}</a>')
    yield f"<section><h2>{strip.folder} <small>{', '.join(facts)}</small></h2><div>\n"
    for name, jpeg in prints:
        picture = f'<img alt="" src="data:image/jpeg;base64,{b64encode(jpeg).decode()}">'
        yield f"<figure>{picture}<figcaption><bdi>{escape(name)}</bdi></figcaption></figure>\n"
    yield "</div></section>\n"
