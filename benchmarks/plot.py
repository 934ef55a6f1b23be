"""Plots the summaries that benchmarks.copies wrote.

python -m benchmarks.plot SUMMARY.csv PLOT.png
"""

import argparse
import csv
from pathlib import Path

from matplotlib.figure import Figure

PANELS = {
    "copies_found": ("Edited copies found", "{:.1%}"),
    "false_copies": ("Other photos taken for a copy", "{:.1%}"),
    "p50_in_sifts": ("Median search, in stock SIFTs", "{:.2f}"),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("summary", type=Path)
    parser.add_argument("plot", type=Path)
    options = parser.parse_args()
    rows = list(csv.DictReader(options.summary.read_text().splitlines()))[::-1]
    names = [row["searcher"] for row in rows]
    colours = ["#1f6fb2" if name == "imgsim" else "#9aa5b1" for name in names]
    figure = Figure((9, 2.2), layout="constrained")
    for axes, column in zip(figure.subplots(1, len(PANELS), sharey=True), PANELS, strict=True):
        title, pattern = PANELS[column]
        bars = axes.barh(names, [float(row[column]) for row in rows], color=colours)
        axes.bar_label(bars, fmt=pattern, padding=3)
        axes.set_title(title, loc="left", fontsize=10)
        axes.set_xticks([])
        axes.margins(x=0.25)
        axes.spines[["top", "right", "bottom"]].set_visible(False)
    figure.savefig(options.plot, dpi=120)


if __name__ == "__main__":
    main()
