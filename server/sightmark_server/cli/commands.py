"""Every command, by name."""

from collections.abc import Callable
from typing import Annotated

import typer

from sightmark_server.cli import access, cities, landmarks, maintenance, model, offers, photos, vocabulary
from sightmark_server.cli.app import app
from sightmark_server.cli.boost import boost
from sightmark_server.cli.demo import demo
from sightmark_server.cli.evaluate import evaluate
from sightmark_server.cli.importing import import_photos
from sightmark_server.cli.misses import misses
from sightmark_server.cli.output import say
from sightmark_server.cli.query import download, query, sign
from sightmark_server.cli.serve import serve
from sightmark_server.cli.sorting import sort


def _group(summary: str, members: dict[str, Callable[..., None]]) -> typer.Typer:
    # Plain help: Rich's takes longer to import than all the rest.
    group = typer.Typer(
        help=summary,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    for name, function in members.items():
        group.command(name)(function)
    return group


commands = _group(
    "Name the landmark in a photo from a few hundred bytes. Start with `sightmark demo`.",
    {
        "demo": demo,
        "sort": sort,
        "import": import_photos,
        "serve": serve,
        "query": query,
        "download": download,
        "sign": sign,
        "app": app,
        "misses": misses,
        "boost": boost,
        "evaluate": evaluate,
        "check": maintenance.check,
        "backup": maintenance.backup,
        "restore": maintenance.restore,
        "token": access.token,
        "key": access.key,
        "pair": access.pair,
    },
)

_GROUPS = {
    "city": _group(
        "List, add, edit and delete cities.",
        {"list": cities.list_all, "add": cities.add, "edit": cities.edit, "delete": cities.delete},
    ),
    "landmark": _group(
        "List, add, edit and delete a city's landmarks.",
        {"list": landmarks.list_all, "add": landmarks.add, "edit": landmarks.edit, "delete": landmarks.delete},
    ),
    "photo": _group(
        "List, add, move and delete a city's reference photos.",
        {"list": photos.list_all, "add": photos.add, "edit": photos.edit, "delete": photos.delete},
    ),
    "offer": _group(
        "List, accept and decline the photos that visitors have offered.",
        {"list": offers.list_all, "accept": offers.accept, "decline": offers.decline},
    ),
    "model": _group("Install or remove the learned model.", {"install": model.install, "remove": model.remove}),
    "vocabulary": _group("Train a vocabulary of your own.", {"train": vocabulary.train}),
}
for _name, _members in _GROUPS.items():
    commands.add_typer(_members, name=_name)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        say(f"sightmark {version('sightmark')}")
        raise typer.Exit


@commands.callback()
def _before_any(
    version: Annotated[bool, typer.Option("--version", help="Show the version.", callback=_show_version)] = False,
) -> None:
    pass
