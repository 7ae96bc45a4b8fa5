"""Runs a command, and turns whatever stops it into one line and an exit status."""

import atexit
import gc
import io
import os
import sys
from typing import NoReturn

import typer

from sightmark.errors import SightmarkError
from sightmark_server.cli.commands import commands
from sightmark_server.cli.output import fail

FAILED = 1


def main() -> NoReturn:
    _prepare_process()
    try:
        sys.exit(commands(prog_name="sightmark", standalone_mode=False))
    except typer.TyperException as error:
        _explain_usage(error)
        sys.exit(error.exit_code)
    except typer.Abort:
        fail("cancelled; nothing was changed")
    except Exception as error:
        if os.environ.get("SIGHTMARK_DEBUG"):
            raise
        fail(_one_line(error))
    sys.exit(FAILED)


def _prepare_process() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a name that the terminal cannot show is no error
    atexit.register(gc.freeze)  # or the exit would spend a quarter of a short command's time collecting the libraries
    # httpx imports its own command line if it can, which takes longer than the library itself.
    sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]


def _explain_usage(error: typer.TyperException) -> None:
    context = getattr(error, "ctx", None)
    if context and error.format_message() == context.get_help():  # a group of commands was called with none
        typer.echo(context.get_help(), err=True)
    else:
        fail(error.format_message() + (f" (see `{context.command_path} --help`)" if context else ""))


def _one_line(error: Exception) -> str:
    if isinstance(error, SightmarkError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return f"unexpected {type(error).__name__}: {error} (SIGHTMARK_DEBUG=1 shows where)"
