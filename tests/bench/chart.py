#!/usr/bin/env python3
"""Draws the whole command's time beside vdb_tool's, with a panel for each results.json."""

import argparse
import json
from pathlib import Path
from typing import Any

from matplotlib import rc_context
from matplotlib.figure import Figure

BAR_HEIGHT = 0.38
# Text stays text, and the same results give the same file.
STYLE: Any = {"svg.fonttype": "none", "svg.hashsalt": "sdfbake", "font.size": 10}


def draw_panel(axes: Any, results: dict[str, Any]) -> None:
    runs = results["command"]["signed"]
    ours, peer = ([run[name]["ms"] / 1000 for run in runs.values()] for name in ("auto", "vdb_tool"))
    rows = range(len(runs))
    bars = axes.barh([row - BAR_HEIGHT / 2 for row in rows], ours, BAR_HEIGHT, color="#0b6fc2", label="sdfbake")
    labels = [f"{time:.3f} s, {other / time:.1f}× as fast" for time, other in zip(ours, peer, strict=True)]
    axes.bar_label(bars, labels, padding=4, color="#0b6fc2", fontweight="bold")
    bars = axes.barh([row + BAR_HEIGHT / 2 for row in rows], peer, BAR_HEIGHT, color="#b4b9bf", label="vdb_tool")
    axes.bar_label(bars, [f"{time:.2f} s" for time in peer], padding=4, color="#50555b")
    axes.set_yticks(rows, list(runs), parse_math=False)
    axes.invert_yaxis()
    axes.set_xlim(0, max(1.12 * max(peer), 1.5 * max(ours)))
    axes.set_xticks([])
    axes.tick_params(length=0)
    axes.spines[["top", "right", "bottom"]].set_visible(False)
    axes.set_title(results["machine"], loc="left", fontsize=10)


def draw(machines: list[dict[str, Any]], picture: Path) -> None:
    bar_pairs = [len(results["command"]["signed"]) for results in machines]
    with rc_context(STYLE):
        figure = Figure(figsize=(8.5, 0.5 + sum(0.4 + 0.48 * pairs for pairs in bar_pairs)), layout="constrained")
        panels = figure.subplots(len(machines), squeeze=False, height_ratios=bar_pairs)[:, 0]
        for axes, results in zip(panels, machines, strict=True):
            draw_panel(axes, results)
        figure.suptitle("OBJ to VDB, the whole command (shorter is better)", x=0.01, ha="left", fontweight="bold")
        figure.legend(*panels[0].get_legend_handles_labels(), loc="upper right", ncols=2, frameon=False)
        figure.savefig(picture, metadata={"Date": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, nargs="+", help="results.json files of runs with the command section")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="PICTURE", help="an SVG or PNG file")
    options = parser.parse_args()
    machines = [json.loads(path.read_text()) for path in options.results]
    for path, results in zip(options.results, machines, strict=True):
        if "command" not in results:
            parser.error(f"{path} is of a run without the command section")
    draw(machines, options.output)


if __name__ == "__main__":
    main()
