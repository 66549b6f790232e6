"""The command line: it parses, calls the public API and prints. The API loads on use, so `--help` is quick."""

import gc
from typing import Any

import click

from perturb import __version__
from perturb.cli import auditing, deciding, reading, reviewing, trying
from perturb.cli.config import defaults
from perturb.cli.output import prepare_streams
from perturb.cli.stopping import explained


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def make_context(self, *args: Any, **kwargs: Any) -> click.Context:
        with explained():
            return super().make_context(*args, **kwargs)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with explained():
                return super().invoke(ctx)
        except click.UsageError as error:
            if "extra argument" in error.message and "=" in error.message:
                hint = 'Quote a detector or a writer together with its settings: --detector "regex rules=numbers".'
                raise click.UsageError(f"{error.message}. {hint}", error.ctx) from None
            raise


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, prog_name="perturb")
@click.pass_context
def main(context: click.Context) -> None:
    """Find out which errors a grounding checker will miss.

    Start with `perturb run --data demo --detector regex`.

    Exit status: 0 done; 1 a gate failed; 2 bad usage or input; 3 incomplete.
    """
    gc.set_threshold(100_000)  # The default would walk a large run's million records again and again.
    prepare_streams()
    context.default_map = defaults(auditing.run, context.invoked_subcommand)


for command in (
    auditing.run,
    auditing.generate,
    auditing.score,
    trying.try_,
    reading.report,
    reading.show,
    reading.compare,
    deciding.label,
    deciding.decide,
    reviewing.review,
    reviewing.export,
    auditing.prompts,
    reading.list_,
    auditing.cache,
):
    main.add_command(command)
