"""Documents as Markdown."""

from collections.abc import Iterator, Sequence

from perturb.report.blocks import Block, Command, Paragraph, Section
from perturb.report.escape import markdown, printable

PATTERNS = {"plain": "{}", "heading": "**{}**", "note": "{}", "warning": "> {}"}


def as_markdown(sections: Sequence[Section]) -> str:
    text = "\n\n".join(part for section in sections for block in section for part in _parts(block))
    return text.replace("## ", "# ", 1) + "\n" if text.startswith("## ") else text + "\n"


def _parts(block: Block) -> Iterator[str]:
    if isinstance(block, Paragraph):
        yield PATTERNS[block.style].format(markdown(block.text))
    elif isinstance(block, Command):
        yield from [f"{block.label}:"] if block.label else ()
        yield "    " + " ".join(printable(block.text).splitlines())
    else:
        yield f"## {markdown(block.title)}"
        if block.rows:
            rule = ["---" if at < block.labels else "--:" for at in range(len(block.header))]
            lines = [map(markdown, block.header), rule, *(map(markdown, row) for row in block.rows)]
            yield "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
        yield from map(markdown, block.notes)
