#!/usr/bin/env python3
"""Write a built site with a few faults: make_site.py FOLDER PAGES

Half of its pages link from the root, as a blog does. The others link with ../, as generated documentation does.
"""

import random
import sys
from pathlib import Path

SECTIONS = 20
MENU_LINKS = 60
HEADINGS = 20
PAGES_FOR_A_FAULT = 100
FAULTS = ['<a href="/gone-{}/">Gone</a>', '<img src="/gone-{}.png" alt="">', '<a href="/#gone-{}">Gone</a>']
HEAD = """<!doctype html>
<html lang="en"><head><meta charset="utf-8"><title>A page</title><link rel="stylesheet" href="/site.css">
<script>if (innerWidth < 600) document.documentElement.classList.add("narrow");</script></head>
"""
CODE = '<pre class="code"><code><span class="keyword">let</span> list: <span>Vec</span>&lt;u8&gt;;</code></pre>\n'


def page_html(number: int, paths: list[str], chance: random.Random) -> str:
    root = "../../" if number % 2 else "/"
    menu = "".join(f'<li class="item"><a href="{root}{path}">Page</a></li>' for path in paths[:MENU_LINKS])
    parts = []
    for part in range(HEADINGS):
        heading = f'<h2 id="h{part}"><a class="anchor" href="#h{part}">§</a>Heading</h2>'
        link = f'<a href="{root}{chance.choice(paths)}#h{part}" title="A heading">See <em>this</em></a>'
        parts.append(f"<section>{heading}<div><p>{'Some words. ' * chance.randint(1, 40)}{link}</p>{CODE}</div></section>")
    fault = FAULTS[number % len(FAULTS)].format(number) if number % PAGES_FOR_A_FAULT == 0 else ""
    return f"{HEAD}<body><nav><ul>{menu}</ul></nav>\n<main>{''.join(parts)}{fault}</main></body></html>"


def make_site(folder: Path, pages: int) -> None:
    chance = random.Random(1)
    endings = ["/", ".html"]
    paths = [""] + [f"part-{page % SECTIONS}/page-{page}{endings[page % 3 == 0]}" for page in range(1, pages)]
    for number, path in enumerate(paths):
        file = folder / (path if path.endswith(".html") else f"{path}index.html")
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(page_html(number, paths, chance), encoding="utf-8")
    (folder / "site.css").write_text("")


if __name__ == "__main__":
    make_site(Path(sys.argv[1]), int(sys.argv[2]))
