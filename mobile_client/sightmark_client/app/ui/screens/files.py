"""The desktop's file dialog."""

from functools import partial
from pathlib import Path

from kivy.metrics import dp
from kivy.uix.stacklayout import StackLayout
from kivy.uix.widget import Widget

from sightmark_client.app.devices.desktop import Desktop
from sightmark_client.app.devices.folders import list_folder, shot_of, typed_path
from sightmark_client.app.state.guide import Guide
from sightmark_client.app.state.navigation import Page, Stop
from sightmark_client.app.state.pictures import on_disk
from sightmark_client.app.state.wording import plain
from sightmark_client.app.ui import theme
from sightmark_client.app.ui.controls import Field, Tappable, Text, button, icon_button
from sightmark_client.app.ui.images import Thumbnail
from sightmark_client.app.ui.layout import Column, Live, Row
from sightmark_client.app.ui.pages import SIDES, badge, list_row, nothing_here, titled
from sightmark_client.app.ui.scrolling import Scroller
from sightmark_client.app.words import say

PAGE = 60
TILE = 100


class FilesScreen(Column):
    def __init__(self, guide: Guide, desktop: Desktop) -> None:
        self._guide, self._desktop, self._count = guide, desktop, PAGE
        super().__init__(
            titled(say("open_photo"), guide.back, Live(lambda: desktop.folder, self._folder, fill=True)), fill=True
        )

    def _folder(self, folder: Path) -> list[Widget]:
        self._listing, self._count = list_folder(folder), PAGE
        path_field = Field(say("folder_or_file"), text=plain(str(folder)))
        path_field.input.bind(on_text_validate=lambda typed: self._open(typed_path(typed.text)))
        up = icon_button("up", say("parent_folder"), partial(self._open, folder.parent), colour=theme.SURFACE)
        entries = Live(lambda: self._count, self._entries, padding=(theme.MARGIN, 10))
        return [Row(up, path_field, spacing=8, padding=SIDES), Scroller(entries, Stop(Page.FILES))]

    def _entries(self, count: int) -> list[Widget | None]:
        folders = self._listing.folders[:count]
        photos = self._listing.photos[: count - len(folders)]
        if not (folders or photos):
            return [nothing_here("folder", say("no_photos"), self._listing.problem)]
        tiles = StackLayout(spacing=dp(8), padding=(0, dp(8)), size_hint_y=None)
        tiles.bind(minimum_height=tiles.setter("height"))
        for path in photos:
            tiles.add_widget(self._tile(path))
        rows = [list_row(partial(self._open, path), badge("folder", size=40), path.name, "") for path in folders]
        has_more = len(self._listing.folders) + len(self._listing.photos) > count
        return [*rows, tiles, button(say("show_more"), self._show_more, quiet=True) if has_more else None]

    def _tile(self, path: Path) -> Widget:
        picture = Thumbnail(self._guide.pictures, on_disk(path), TILE)
        content = Column(picture, Text(path.name, 12, theme.MUTED, centre=True, one_line=True), spacing=4)
        return Tappable(path.name, partial(self._open, path), content, size_hint_x=None, width=dp(TILE))

    def _open(self, path: Path) -> None:
        if path.is_dir():
            self._desktop.folder = path.absolute()
        else:
            self._guide.photo_chosen(shot_of(path))

    def _show_more(self) -> None:
        self._count += PAGE
