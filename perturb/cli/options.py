"""The flags of the commands, made from the declarations in `perturb.options`."""

from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any, TypeVar

import click

from perturb.errors import BadInput
from perturb.options import Flag, Options, Shape

Function = TypeVar("Function", bound=Callable[..., Any])
Callback = Callable[[click.Context, click.Parameter, Any], Any]


def pairs(convert: type) -> Callback:
    """Return a callback that reads a repeatable NAME=VALUE option."""

    def read(context: click.Context, parameter: click.Parameter, given: tuple[str, ...]) -> dict[str, Any]:
        values = {}
        for pair in given:
            try:
                name, value = pair.split("=", 1)
                values[name.strip()] = convert(value.strip())
            except ValueError:
                hint = " A number is written as 0.8." if convert is float else ""
                raise click.BadParameter(f"write {parameter.metavar}, not {pair!r}.{hint}") from None
        return values

    return read


def _option(name: str, flag: Flag, default: Any) -> Callable[[Function], Function]:
    settings: dict[str, Any] = {"help": flag.help, "metavar": flag.metavar}
    if flag.shape is Shape.SWITCH:
        settings |= {"is_flag": True, "default": None if default is None else False}
        if default:
            settings["callback"] = lambda context, parameter, given: not given
    elif flag.shape in (Shape.VALUE, Shape.COUNT):
        settings |= {"type": flag.type, "default": default, "show_default": default is not None}
    else:
        settings |= {"multiple": True, "callback": pairs(flag.type) if flag.shape is Shape.PAIRS else None}
    return click.option(f"--{flag.name}", name, **settings)


def flags(group: type[Options], *, only: Collection[str] | None = None) -> Callable[[Function], Function]:
    """Give a command the flags of a group of options, or `only` some of them."""

    def decorate(command: Function) -> Function:
        for name, flag in reversed(group.flags().items()):
            if only is None or name in only:
                command = _option(name, flag, getattr(group(), name))(command)
        return command

    return decorate


def format_of(out: str | None) -> str:
    """Return the report's format, by a file's ending."""
    ending = Path(out or "").suffix.removeprefix(".").lower()
    if ending not in ("", "txt", "md", "csv", "json", "html"):
        raise BadInput(f"No format ends in .{ending}. Name a .md, .csv, .json, .html or .txt file, or pass --format.")
    return ending if ending not in ("", "txt") else "table"


run_folder = click.argument("folder", metavar="RUN")
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON and nothing else.")
full = click.option("--full", is_flag=True, help="Print every table, and not only the first screen.")
force = click.option("--force", is_flag=True, help="Replace a file that perturb did not write, or that was edited.")
junit = click.option("--junit", metavar="FILE", help="Write the gate's result as JUnit XML.")
dry_run = click.option(
    "--dry-run", is_flag=True, help="Print the calls, tokens, time and hosts to expect, and make no call."
)
