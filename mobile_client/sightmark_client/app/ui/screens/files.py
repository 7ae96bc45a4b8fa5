"""The desktop's file dialog."""

from functools import partial
from pathlib import Path

from kivy.metrics import dp
from kivy.uix.widget import Widget

from sightmark_client.app.devices.desktop import Desktop
from sightmark_client.app.devices.folders import list_folder, shot_of, typed_path
from sightmark_client.app.state.guide import Guide
from sightmark_client.app.state.navigation import Page, Stop
from sightmark_client.app.state.pictures import on_disk
from sightmark_client.app.state.wording import plain
from sightmark_client.app.ui import theme
from sightmark_client.app.ui.controls import Field, Tappable, Text, icon_button
from sightmark_client.app.ui.images import Thumbnail
from sightmark_client.app.ui.layout import Column, Live, Row
from sightmark_client.app.ui.pages import SIDES, badge, list_row, nothing_here, titled
from sightmark_client.app.ui.scrolling import Grid, Scroller, Size
from sightmark_client.app.words import say

TILE, CAPTION, FOLDER = 100, 20, 40


def files_screen(guide: Guide, desktop: Desktop) -> Widget:
    def choose(path: Path) -> None:
        if path.is_dir():
            desktop.folder = path.absolute()
        else:
            guide.photo_chosen(shot_of(path))

    def row(path: Path, _size: Size) -> Widget:
        return list_row(partial(choose, path), badge("folder", size=FOLDER), path.name, "")

    def tile(path: Path, size: Size) -> Widget:
        picture = Thumbnail(guide.pictures, on_disk(path), size[0] / dp(1))
        content = Column(picture, Text(path.name, 12, theme.MUTED, centre=True, one_line=True), spacing=4)
        return Tappable(path.name, partial(choose, path), content, fill=True)

    def contents(folder: Path) -> list[Widget]:
        listing, path_field = list_folder(folder), Field(say("folder_or_file"), text=plain(str(folder)))
        path_field.input.bind(on_text_validate=lambda typed: choose(typed_path(typed.text)))
        up = icon_button("up", say("parent_folder"), partial(choose, folder.parent), colour=theme.SURFACE)
        entries = Column(
            None if listing.folders or listing.photos else nothing_here("folder", say("no_photos"), listing.problem),
            Grid(lambda: listing.folders, row, lambda _width: FOLDER + 16),
            Grid(lambda: listing.photos, tile, lambda width: width + CAPTION, least_width=TILE, spacing=8),
            spacing=8,
            padding=(theme.MARGIN, 10),
        )
        return [Row(up, path_field, spacing=8, padding=SIDES), Scroller(entries, Stop(Page.FILES))]

    return titled(say("open_photo"), guide.back, Live(lambda: desktop.folder, contents, fill=True))
