"""Draws the charts of the docs as SVG. Usage: charts.py ABTVIEW FOLDER [LEVEL.obj]"""

import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

WIDTH, HEIGHT = 680, 380
LEFT, RIGHT, TOP, BOTTOM = 70, 650, 40, 325
BLUE, ORANGE, GREY = "#1f6fc5", "#c9580c", "#444"
LEAF_SIZES = [64, 128, 256, 512, 1024, 2048]


@dataclass
class Point:
    x: float
    y: float
    label: str = ""


@dataclass
class Series:
    name: str
    color: str
    points: list[Point]


@dataclass
class Axis:
    title: str
    ticks: list[float]

    def share(self, value: float) -> float:
        return (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])


def text(x: float, y: float, words: str, anchor: str = "middle", color: str = GREY) -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" fill="{color}">{words}</text>'


def chart(across: Axis, up: Axis, all_series: list[Series]) -> str:
    def x_of(value: float) -> float:
        return LEFT + across.share(value) * (RIGHT - LEFT)

    def y_of(value: float) -> float:
        return BOTTOM - up.share(value) * (BOTTOM - TOP)

    parts = [f'<rect width="{WIDTH}" height="{HEIGHT}" fill="white"/>']
    for tick in across.ticks:
        parts.append(f'<path d="M{x_of(tick):.1f} {TOP}V{BOTTOM}" stroke="#e4e4e4"/>')
        parts.append(text(x_of(tick), BOTTOM + 18, f"{tick:,g}"))
    for tick in up.ticks:
        parts.append(f'<path d="M{LEFT} {y_of(tick):.1f}H{RIGHT}" stroke="#e4e4e4"/>')
        parts.append(text(LEFT - 8, y_of(tick) + 4, f"{tick:,g}", "end"))
    parts += [text((LEFT + RIGHT) / 2, BOTTOM + 42, across.title), text(LEFT - 50, TOP - 16, up.title, "start")]

    for row, series in enumerate(all_series):
        line = " ".join(f"{x_of(point.x):.1f},{y_of(point.y):.1f}" for point in series.points)
        parts.append(f'<polyline points="{line}" fill="none" stroke="{series.color}" stroke-width="2"/>')
        parts.append(text(RIGHT - 10, TOP + 20 + 18 * row, series.name, "end", series.color))
        for point in (point for point in series.points if point.label):
            x, y = x_of(point.x), y_of(point.y)
            parts.append(f'<circle cx="{x:.1f}" cy="{y:.1f}" r="3.5" fill="{series.color}"/>')
            parts.append(text(x + 6, y - 6, point.label, "start", series.color))
    head = f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{HEIGHT}" font-family="sans-serif" font-size="13">'
    return "\n".join([head, *parts, "</svg>\n"])


def ticks_around(values: list[float]) -> list[float]:
    steps = (digit * 10**power for power in range(9) for digit in (1, 2, 5))
    step = next(step for step in steps if step * 7 >= max(values) - min(values))
    return [index * step for index in range(int(min(values) // step), int(max(values) // step) + 2)]


def trees(abtview: str, level: list[str]) -> str:
    both = {"abt": Series("ABT per material", BLUE, []), "octree": Series("octree", ORANGE, [])}
    for size in LEAF_SIZES:
        report = json.loads(subprocess.check_output([abtview, "compare", *level, "--json", f"--leaf-size={size}"]))
        for kind, series in both.items():
            series.points.append(Point(report[kind]["triangles"], report[kind]["batches"], str(size)))
    points = [point for series in both.values() for point in series.points]
    across = Axis("triangles kept by the frustum", ticks_around([point.x for point in points]))
    up = Axis("batches, at each leaf size", ticks_around([point.y for point in points]))
    return chart(across, up, list(both.values()))


def falloff() -> str:
    distances = [step / 100 for step in range(201)]
    ranged = [Point(d, max(1 - d * d, 0) ** 2) for d in distances]
    inverse = [Point(d, 0.5625 * 0.25 / (d * d)) for d in distances if d > 0.305]
    return chart(
        Axis("distance ÷ range", [0, 0.5, 1, 1.5, 2]),
        Axis("attenuation", [0, 0.5, 1, 1.5]),
        [Series("(1 − d²/R²)²", BLUE, ranged), Series("I/d², matched at half the range", ORANGE, inverse)],
    )


def main() -> None:
    abtview, folder, *level = sys.argv[1:]
    Path(folder, "trees.svg").write_text(trees(abtview, level), encoding="utf-8")
    Path(folder, "falloff.svg").write_text(falloff(), encoding="utf-8")


if __name__ == "__main__":
    main()
