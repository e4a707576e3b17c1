"""The `lipisearch` program: its commands, and how it reports mistakes."""

import gc
import io
import logging
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Annotated

import typer

from lipisearch.errors import LipisearchError
from lipisearch.formats.escaping import inert

COMMANDS = (
    *("demo", "index", "delete", "info", "fields", "check", "reindex", "backup", "restore"),
    *("search", "similar", "run", "serve", "export", "eval", "experiment", "fuse", "pool", "qrels"),
    *("derom", "label", "romanize", "score", "adapt", "train"),
)


def create_app(arguments: Sequence[str] = ()) -> typer.Typer:
    """The program. If `arguments` start with a command, the others are not loaded, to save time."""
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.callback(invoke_without_command=True)(_root)
    for name in [name for name in arguments[:1] if name in COMMANDS] or COMMANDS:
        command = getattr(import_module(f"lipisearch.cli.{name}"), name)
        takes_ids = name in ("delete", "similar")  # an id such as -3 looks like an option
        app.command(context_settings={"ignore_unknown_options": takes_ids})(command)
    return app


def _root(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Search text in ten Indic languages, across their own scripts and Roman.

    They are Bengali (bn), Gujarati (gu), Hindi (hi), Kannada (kn), Malayalam (ml), Marathi (mr),
    Punjabi (pa), Tamil (ta), Telugu (te) and Urdu (ur).
    """
    if version:
        from importlib import metadata

        print(metadata.version("lipisearch"))
        raise typer.Exit
    if context.invoked_subcommand is None:
        print(context.get_help())


def main() -> None:
    gc.set_threshold(100_000)  # importing makes many objects and no garbage
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="")
    logging.basicConfig(format="%(message)s")
    logging.getLogger("lipisearch").setLevel(logging.INFO)
    logging.getLogger("opensearch").setLevel(logging.ERROR)  # it warns of all that it raises
    # Unwinding, as on Ctrl-C, removes drafts of outputs and temporary indexes.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        status = create_app(sys.argv[1:])(prog_name="lipisearch", standalone_mode=False)
        sys.stdout.flush()
    except typer.TyperException as error:
        status = _complain(error.format_message(), error.exit_code)
    except LipisearchError as error:
        status = _complain(_as_typed(str(error)))
    except OSError as error:
        with suppress(OSError):
            sys.stdout.flush()
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the exit fails again
        is_quiet = isinstance(error, BrokenPipeError)  # as under `| head`
        reason = f"{error.filename or 'output'}: {error.strerror or error}"
        status = 1 if is_quiet else _complain(reason)
    gc.freeze()  # or Python would collect garbage once more as it exits
    sys.exit(status)


def _as_typed(message: str) -> str:
    """The library names an index by its absolute path, even if the user typed a relative one."""
    with suppress(FileNotFoundError):  # the working directory may have been removed
        here = f"{Path.cwd()}{os.sep}"
        if not any(here in argument for argument in sys.argv[1:]):
            return message.removeprefix(here)
    return message


def _complain(message: str, status: int = 1) -> int:
    print(f"lipisearch: {inert(message)}", file=sys.stderr)
    return status
