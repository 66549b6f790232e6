"""`perturb try`: a checker on four plain pairs."""

from typing import Any

import click

import perturb
from perturb.cli import options, output
from perturb.errors import Unavailable

LONGEST_REPLY = 300  # characters


@click.command("try")
@click.argument("spec")
@options.as_json
def try_(spec: str, as_json: bool) -> None:
    """Try a checker on four plain pairs, and show its replies.

    SPEC is what --detector takes. Exit status: 0 its direction is right; 1 it is not; 3 an answer got no score.
    """
    tried = perturb.try_detector(spec)
    if as_json:
        output.show_json(tried)
    else:
        _show(tried)
    if any(pair[side]["error"] for pair in tried["pairs"] for side in ("supported", "unsupported")):
        raise click.exceptions.Exit(Unavailable.exit_status)
    raise click.exceptions.Exit(0 if tried["direction"] == "right" else 1)


def _show(tried: dict[str, Any]) -> None:
    for pair in tried["pairs"]:
        output.say(f"Source: {pair['source']}")
        for side in ("supported", "unsupported"):
            scored = pair[side]
            outcome = "no score" if scored["error"] else f"{scored['score']:.3g}, "
            if not scored["error"]:
                outcome += "flagged" if scored["flagged"] else "passed"
            output.say(f"  {side:<12} {scored['answer']} -> {outcome}")
            if reply := " ".join(str(scored["raw"] or scored["reason"] or "").split()):
                output.say(f"  {'':<12} reply: {reply[:LONGEST_REPLY]}{' ...' * (len(reply) > LONGEST_REPLY)}")
        output.say("")
    for adaptation in tried["adaptations"]:
        output.say(f"Note: {adaptation}.")
    output.say(f"{tried['name']} is set to score high for {tried['high']}. {tried['conclusion']}")
