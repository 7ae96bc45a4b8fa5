"""The link that takes a visitor to a city's guide, and what else goes on its poster."""

from urllib.parse import quote, urlencode

from sightmark.translations import languages, translation
from sightmark_server.api.addresses import Whereabouts, loopback_warning, qr_code, server_address
from sightmark_server.api.schemas import Poster

_PREFIX = "poster_"  # of the guide's words that are the poster's


def poster_for(typed: str, city: str, *, key: str | None, whereabouts: Whereabouts) -> Poster:
    """The key follows the `#`, a part of an address that browsers never send."""
    address = server_address(typed)
    server = str(address).rstrip("/")
    link = f"{server}/guide/{quote(city, safe='')}" + (f"#{urlencode({'key': key})}" if key else "")
    if unreachable := loopback_warning(address):
        warnings = [unreachable]
    elif address.scheme != "https":
        warnings = ["Over plain HTTP, the guide gets no position and does not open without a connection."]
    elif whereabouts.encrypted:
        warnings = ["Unless a public authority signed this server's certificate, visitors' browsers will warn of it."]
    else:
        warnings = []
    if doubt := whereabouts.doubt(address):
        warnings.insert(0, doubt)
    words = {language: _poster_words(language) for language in languages()}
    qr = qr_code(link, error="m").svg_data_uri(omitsize=True, light="#fff")  # a poster gets rained on
    return Poster(server=server, link=link, qr=qr, warnings=warnings, words=words)


def _poster_words(language: str) -> dict[str, str]:
    guide = translation("guide", [language])
    return {key.removeprefix(_PREFIX): guide.say(key) for key in guide.messages if key.startswith(_PREFIX)}
