"""The blank figure that every plot starts from, and saving it."""

import io
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure

from skewbench.report.text import for_figure

# Okabe and Ito's palette, which readers with any common colour blindness can tell apart.
COLOURS = ["#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#000000", "#999999"]
LEAK_STAMP = "balance-first protocol: balanced before splitting, so scores are inflated"
EXPORTS = ("pdf", "svg", "png")


class Plot(Figure):
    caption = ""

    def _repr_png_(self) -> bytes:
        return self.encoded("png")

    def encoded(self, kind: str, *, live_text: bool = False) -> bytes:
        """With `live_text`, an SVG holds words and not outlines, and uses the reader's fonts."""
        buffer = io.BytesIO()
        # Journals refuse Type 3 fonts, and a fixed salt and no date make the bytes repeatable.
        style: Any = {"pdf.fonttype": 42, "svg.hashsalt": "", "svg.fonttype": "none" if live_text else "path"}
        with (
            matplotlib.rc_context(style),
            warnings.catch_warnings(),
        ):
            warnings.filterwarnings("ignore", "Glyph")
            undated = {"svg": {"Date": None, "Creator": None}, "pdf": {"CreationDate": None}}.get(kind)
            dots = min(150, 6000 / max(self.get_size_inches()))
            self.savefig(buffer, format=kind, bbox_inches="tight", dpi=dots, metadata=undated)
        return buffer.getvalue()

    def export(self, stem: Path) -> None:
        for kind in EXPORTS:
            stem.with_name(f"{stem.name}.{kind}").write_bytes(self.encoded(kind))


def canvas(width: float, height: float, title: str, protocol: str | None) -> tuple[Plot, Any]:
    figure = Plot(figsize=(width, height))
    axes = figure.subplots()
    stamp = f"\n{LEAK_STAMP}" if protocol == "balance-first" else ""
    axes.set_title(for_figure(title, 120) + stamp, loc="left", fontsize=10)
    axes.spines[["top", "right"]].set_visible(False)
    axes.tick_params(labelsize=9)
    axes.set_axisbelow(True)
    return figure, axes


def legend(axes: Any, handles: Iterable[Any], names: Iterable[str]) -> None:
    axes.legend(
        list(handles),
        list(map(for_figure, names)),
        loc="upper left",
        bbox_to_anchor=(1.01, 1),
        frameon=False,
        fontsize=9,
    )
