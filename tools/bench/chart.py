"""Draws the first table of a Markdown page as bars in SVG: a suite a row, with its target and its ratio."""

import sys
from html import escape
from pathlib import Path

WIDTH, LABEL_WIDTH, ROW_HEIGHT, TOP = 760, 300, 26, 34


def _suites(page: str) -> list[tuple[str, float, float]]:
    """The table's first three columns are the suite, its target and its ratio."""
    table = next(block for block in page.split("\n\n") if block.startswith("|"))
    rows = [[cell.strip() for cell in line.split("|")[1:4]] for line in table.splitlines()[2:]]
    return [(name, float(target), float(ratio)) for name, target, ratio in rows]


def _draw(suites: list[tuple[str, float, float]]) -> str:
    unit = (WIDTH - LABEL_WIDTH - 50) / max(max(target, ratio) for _, target, ratio in suites)
    height = TOP + ROW_HEIGHT * len(suites) + 8
    level = LABEL_WIDTH + unit
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" font-family="sans-serif" '
        'font-size="13">',
        '<rect width="100%" height="100%" fill="white"/>',
        '<text x="8" y="18">The fastest peer\'s time / jaldi\'s. '
        "The dashed line is 1, and a black mark is the target.</text>",
    ]
    for row, (name, target, ratio) in enumerate(suites):
        y = TOP + row * ROW_HEIGHT
        colour = "#2a7f62" if ratio >= target else "#d9822b"
        parts += [
            f'<text x="{LABEL_WIDTH - 8}" y="{y + 14}" text-anchor="end">{escape(name)}</text>',
            f'<rect x="{LABEL_WIDTH}" y="{y}" width="{ratio * unit:.0f}" height="18" fill="{colour}"/>',
            f'<rect x="{LABEL_WIDTH + target * unit:.0f}" y="{y - 2}" width="2" height="22"/>',
            f'<text x="{LABEL_WIDTH + max(ratio, target) * unit + 8:.0f}" y="{y + 14}">{ratio:.2f}</text>',
        ]
    parts.append(
        f'<path d="M{level:.0f} {TOP - 6}V{height - 6}" stroke="black" stroke-dasharray="3 3"/></svg>'
    )
    return "\n".join(parts)


if __name__ == "__main__":
    print(_draw(_suites(Path(sys.argv[1]).read_text())))
