"""Defaults for the flags, from `perturb.toml` or `pyproject.toml` in the current folder. A flag that is given wins."""

from pathlib import Path
from typing import Any

import click

from perturb.config import read_settings
from perturb.errors import BadInput, unknown
from perturb.options import Calling, Costs, Gate, Sampling, Selection

# `out` and `detector` mean something else to the commands other than `run`, so each takes only these settings.
TAKEN_BY = {
    "generate": {*Sampling.flags(), *Calling.flags(), "by", "out", "dry_run"},
    "score": {*Calling.flags(), "scheduler", "no_text", "by", "labels", "full"},
    "report": {*Gate.flags(), *Costs.flags(), "junit", "no_text", "by", "combine", "full"},
    "prompts": set(Selection.flags()),
    "decide": {*Costs.flags(), "max_false_alarms", "no_text", "labels"},
    "label": {"labels"},
    "review": {"labels"},
}


def defaults(run: click.Command, command: str | None) -> dict[str, dict[str, Any]]:
    """Return Click's default map. A key is a flag of `run` without its dashes, or that option's name in Python."""
    path = next((path for path in map(Path, ("perturb.toml", "pyproject.toml")) if path.is_file()), None)
    if path is None or command not in ("run", *TAKEN_BY):
        return {}
    flags = {parameter.opts[0].removeprefix("--"): parameter for parameter in run.params}
    by_name = {parameter.name: parameter for flag, parameter in flags.items() if not flag.startswith("no-")}
    values = {}
    for key, value in read_settings(path).items():
        parameter = flags.get(key.replace("_", "-")) or by_name.get(key)
        if parameter is None or parameter.name is None:
            raise unknown(f"setting in {path}:", key, flags)
        if isinstance(value, dict):
            value = [f"{name}={entry}" for name, entry in value.items()]
        if isinstance(value, list) and not parameter.multiple:
            raise BadInput(f"In {path}, {key} takes one value.")
        if parameter.name in TAKEN_BY.get(command, {parameter.name}):
            entries = value if isinstance(value, list) else [value]
            values[parameter.name] = [str(entry) for entry in entries] if parameter.multiple else value
    if command == "decide" and "miss_cost" not in values:  # The bar of a saved gate is no limit on the next choice.
        values.pop("max_false_alarms", None)
    if values:
        click.echo(f"Using the settings in {path}.", err=True)
    return {command: values}
