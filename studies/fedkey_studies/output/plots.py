"""Draws a study's plots."""

from collections.abc import Sequence
from io import BytesIO

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from fedkey_studies.output.result import Bars, Curves

WIDTH, HEIGHT, BAR = 9.0, 3.8, 0.24  # inches


def picture(plots: Sequence[Curves | Bars]) -> bytes:
    """Return a PNG with the plots one below the other."""
    heights = [
        HEIGHT
        if isinstance(plot, Curves)
        else 1.2 + BAR * len(plot.labels) * (len(plot.series) + 0.4)
        for plot in plots
    ]
    figure = Figure(figsize=(WIDTH, sum(heights)), layout="constrained")
    panels = figure.subfigures(len(plots), squeeze=False, height_ratios=heights).ravel()
    for plot, panel in zip(plots, panels, strict=True):
        axes = panel.subplots()
        if isinstance(plot, Curves):
            _curves(axes, plot)
        else:
            _bars(axes, plot)
        panel.suptitle(plot.title)
        axes.spines[["top", "right"]].set_visible(False)
        if isinstance(plot, Curves) or len(plot.series) > 1:
            axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False, fontsize="small")
    file = BytesIO()
    figure.savefig(file, format="png", dpi=110)
    return file.getvalue()


def _curves(axes: Axes, plot: Curves) -> None:
    for line in plot.lines:
        style = "--" if line.dashed else "-" if len(line.x) > 20 else "o-"
        axes.plot(line.x, line.y, style, label=line.label, markersize=4)
    axes.set(xlabel=plot.x_label, ylabel=plot.y_label, xscale="log" if plot.log_x else "linear")
    axes.xaxis.set_major_formatter("{x:,.10g}")
    if plot.log_x:
        axes.minorticks_off()
        if len(places := {x for line in plot.lines for x in line.x}) <= 8:
            axes.set_xticks(sorted(places))
    axes.grid(alpha=0.3)


def _bars(axes: Axes, plot: Bars) -> None:
    places, thickness = np.arange(len(plot.labels)), 0.8 / len(plot.series)
    lengths = np.array(list(plot.series.values()), float)  # [series, label]
    known = ~np.isnan(lengths)
    # The bars that a label has are centred on it.
    middles = places + thickness * (known.cumsum(0) - (known.sum(0) + 1) / 2)
    for name, shown, middle, length in zip(plot.series, known, middles, lengths, strict=True):
        bars = axes.barh(middle[shown], length[shown], thickness, label=name)
        axes.bar_label(bars, fmt="{:.3g}", padding=2, fontsize="small")
    axes.set_yticks(places, plot.labels)
    axes.set_xlabel(plot.unit)
    axes.margins(x=0.1)
    axes.invert_yaxis()
