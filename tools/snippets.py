"""Copies the examples' code into the docs. With --check, it fails if a page differs from its examples.

A page asks for a snippet with `<!-- from FILE NAME -->` before a fenced block. The file marks it with two comment lines
that hold `[NAME]`.
"""

import re
import sys
import textwrap
from pathlib import Path

BLOCK = re.compile(r"(<!-- from (\S+) (\w+) -->\n```\w*\n).*?^```$", re.DOTALL | re.MULTILINE)


def filled(block: re.Match[str]) -> str:
    _, code, _ = re.split(rf"^ *(?://|#) \[{block[3]}\]\n", Path(block[2]).read_text(), flags=re.MULTILINE)
    return f"{block[1]}{textwrap.dedent(code)}```"


def main() -> None:
    for page in [Path("README.md"), *Path("docs").glob("*.md")]:
        text = BLOCK.sub(filled, page.read_text())
        if text != page.read_text():
            if "--check" in sys.argv:
                sys.exit(f"{page} differs from its examples: run tools/dev format")
            page.write_text(text)


if __name__ == "__main__":
    main()
