"""The frame of a page that a picture leads: above the text on a phone, and beside it in a wide window."""

from collections.abc import Callable

from kivy.core.window import Window
from kivy.metrics import dp
from kivy.uix.floatlayout import FloatLayout
from kivy.uix.widget import Widget

from sightmark.answer import Region
from sightmark_client.app.state.guide import Guide
from sightmark_client.app.state.journal import PHOTO_SIDE
from sightmark_client.app.state.navigation import Page
from sightmark_client.app.state.pictures import Picture
from sightmark_client.app.ui import theme
from sightmark_client.app.ui.controls import Tappable, icon_button
from sightmark_client.app.ui.layout import Column, Live, Row
from sightmark_client.app.ui.photo_view import PhotoView, Zoom
from sightmark_client.app.ui.scrolling import Scroller
from sightmark_client.app.words import say

PANE, BAR = 420, 64
MOST_OF_THE_VIEW = 0.54  # A tall photo leaves room for the name and the guide's own picture.


def hero_page(
    guide: Guide,
    picture: Callable[[], Picture | None],
    body: Callable[[], Widget],
    footer: Callable[[], Widget | None],
    region: Callable[[], Region | None] = lambda: None,
) -> Widget:
    stop, bar = guide.navigation.stop, _bar(guide)

    def enlarge() -> None:
        if guide.pictures.get(picture(), PHOTO_SIDE) is not None:
            guide.navigation.open(Page.PICTURE, picture())

    def panes(wide: bool) -> list[Widget]:
        photo = PhotoView(lambda: guide.pictures.get(picture(), PHOTO_SIDE), region)
        hero = Tappable(say("enlarge"), enlarge, photo, fill=True)
        if wide:
            bar.paint.a = 0
            text = Column(Scroller(body(), stop), footer(), size_hint_x=None, width=dp(PANE), fill=True)
            return [Row(hero, text, fill=True)]
        view = Scroller(Column(hero, body()), stop)

        def fit() -> None:
            hero.height = round(min(view.width / min(photo.aspect, 16 / 9), view.height * MOST_OF_THE_VIEW))
            gone = hero.to_window(hero.x, hero.y)[1] - (Window.height - 2 * dp(BAR))
            bar.paint.a = min(max(gone / dp(BAR), 0), 1)  # The text must not run into the back button.

        hero.size_hint_y, hero.refresh = None, fit
        view.bind(size=lambda *_: fit())
        return [Column(view, footer(), fill=True)]

    return _under(bar, Live(lambda: Window.width >= dp(theme.TWO_PANES), panes, fill=True))


def picture_screen(guide: Guide, _visit: object) -> Widget:
    picture = guide.navigation.stop.subject
    return _under(_bar(guide), Zoom(PhotoView(lambda: guide.pictures.get(picture, PHOTO_SIDE), plain=True)))


def _bar(guide: Guide) -> Row:
    back = icon_button("back", say("back"), guide.back, colour=theme.SHADE)
    clear = (*theme.BACKGROUND[:3], 0)
    return Row(back, padding=(12, (BAR - theme.TOUCH) / 2), colour=clear, radius=0, pos_hint={"top": 1})


def _under(bar: Widget, content: Widget) -> Widget:
    screen = FloatLayout()
    screen.add_widget(content)
    screen.add_widget(bar)
    return screen
