"""Every way to stop, with its message and exit status. Only a failed gate exits with 1."""

import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NoReturn

import click

from perturb.cli import output
from perturb.errors import PerturbError, Unavailable

INTERRUPTED = 130
PIPE_CLOSED = 141


@contextmanager
def explained() -> Iterator[None]:
    try:
        yield
    except (click.ClickException, click.exceptions.Exit):
        raise
    except PerturbError as error:
        _stop(error, f"Error: {error}", error.exit_status)
    except (KeyboardInterrupt, click.Abort) as error:
        _stop(error, "Interrupted.", INTERRUPTED)
    except BrokenPipeError:
        _exit(PIPE_CLOSED)
    except OSError as error:
        what = error.filename or "the output"
        _stop(error, f"Error: Cannot use {what} ({error.strerror or error}).", Unavailable.exit_status)
    except (Exception, SystemExit) as error:  # a fault of ours, or a plug-in that ends the process
        output.tell(traceback.format_exc())
        _stop(error, "Error: perturb stopped unexpectedly; the cause is above.", Unavailable.exit_status)


def _stop(error: BaseException, message: str, status: int) -> NoReturn:
    with suppress(OSError):
        output.tell("\n".join([message, *getattr(error, "__notes__", [])]))
    _exit(status)


def _exit(status: int) -> NoReturn:
    """Python flushes both streams as it exits, and if that fails it changes the status."""
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    raise click.exceptions.Exit(status)
