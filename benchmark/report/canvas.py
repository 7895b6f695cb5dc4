"""The blank figure that every plot starts from, and saving it."""

import io
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextvars import ContextVar
from pathlib import Path
from typing import Any, NamedTuple

import matplotlib
from matplotlib.figure import Figure

from skewbench.report.outputs import figure_kind, write_output
from skewbench.report.text import for_figure

# Okabe and Ito's palette, which readers with any common colour blindness can tell apart.
COLOURS = ["#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#000000", "#999999"]
LEAK_STAMP = "balance-first protocol: balanced before splitting, so scores are inflated"
LABEL_INCHES = 2.4  # for the names and legends around a plot
METADATA: dict[str, dict[str, None]] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}


class Plot(Figure):
    caption = ""
    inches = 0.0, 0.0  # as it was asked for

    def _repr_png_(self) -> bytes:
        return self.encoded("png")

    def savefig(self, *arguments: Any, **keys: Any) -> None:
        """Legends and long names reach beyond the figure's nominal size."""
        keys.setdefault("bbox_inches", "tight")
        super().savefig(*arguments, **keys)

    def encoded(self, kind: str, *, live_text: bool = False) -> bytes:
        """With `live_text`, an SVG holds words and not outlines, and uses the reader's fonts."""
        buffer = io.BytesIO()
        # Journals refuse Type 3 fonts, and a fixed salt and no date make the bytes repeatable.
        style: Any = {
            "pdf.fonttype": 42,
            "svg.hashsalt": "",
            "svg.fonttype": "none" if live_text else "path",
        }
        with (
            matplotlib.rc_context(style),
            warnings.catch_warnings(),
        ):
            warnings.filterwarnings("ignore", "Glyph")
            dots = min(150, 6000 / max(self.get_size_inches()))
            self.savefig(buffer, format=kind, dpi=dots, metadata=METADATA.get(kind))
        return buffer.getvalue()

    def write(self, path: Path) -> None:
        write_output(path, kind := figure_kind(path), self.encoded(kind))


class _Part(NamedTuple):
    """Where a plot goes that is one of several in a figure."""

    surface: Any
    name: str


_part: ContextVar[_Part | None] = ContextVar("part", default=None)


def _blank(width: float, height: float, layout: Any = None) -> Plot:
    part = _part.get()
    figure: Plot = part.surface if part else Plot(figsize=(width, height), layout=layout)
    figure.inches = width, height
    return figure


def stacked(plots: Mapping[str, Callable[[], Plot]]) -> Plot:
    """One figure of several plots. Each draws itself as it would alone, under its name."""
    figure, parts = Plot(layout="constrained"), []
    for surface, (name, plot) in zip(
        figure.subfigures(len(plots), 1, squeeze=False).ravel(), plots.items()
    ):
        token = _part.set(_Part(surface, name))
        try:
            parts.append(plot())
        finally:
            _part.reset(token)
    width, height = map(max, zip(*(part.inches for part in parts)))
    figure.set_size_inches(width + LABEL_INCHES, len(parts) * (height + LABEL_INCHES / 3))
    figure.caption = " ".join(dict.fromkeys(part.caption for part in parts))
    return figure


def _heading(title: str, protocol: str | None) -> str:
    lead = f"{for_figure(part.name)}\n" if (part := _part.get()) else ""
    return (
        lead + for_figure(title, 120) + (f"\n{LEAK_STAMP}" if protocol == "balance-first" else "")
    )


def _styled(axes: Any, title: str) -> Any:
    axes.set_title(title, loc="left", fontsize=10)
    axes.spines[["top", "right"]].set_visible(False)
    axes.tick_params(labelsize=9)
    axes.set_axisbelow(True)
    return axes


def canvas(width: float, height: float, title: str, protocol: str | None) -> tuple[Plot, Any]:
    figure = _blank(width, height)
    return figure, _styled(figure.subplots(), _heading(title, protocol))


def panels(
    names: Sequence[str], columns: int, size: tuple[float, float], title: str, protocol: str | None
) -> tuple[Plot, list[Any]]:
    """A grid of axes, each of `size` inches with its labels, and with room for a legend below."""
    rows = -(-len(names) // columns)
    figure = _blank(columns * size[0], rows * size[1] + 0.6, "constrained")
    figure.suptitle(_heading(title, protocol), x=0.01, ha="left", fontsize=11)
    grid = (figure.add_subplot(rows, columns, position + 1) for position in range(len(names)))
    return figure, [_styled(axes, for_figure(name, 34)) for axes, name in zip(grid, names)]


def legend_below(figure: Plot, lines: Mapping[str, Any]) -> None:
    names = list(map(for_figure, lines))
    columns = max(1, int(figure.inches[0] / (0.6 + 0.07 * max(map(len, names)))))
    figure.legend(
        list(lines.values()),
        names,
        loc="outside lower center",
        ncols=columns,
        frameon=False,
        fontsize=9,
    )


def legend(axes: Any, handles: Iterable[Any], names: Iterable[str]) -> None:
    axes.legend(
        list(handles),
        list(map(for_figure, names)),
        loc="upper left",
        bbox_to_anchor=(1.01, 1),
        frameon=False,
        fontsize=9,
    )


def colour_bar(figure: Plot, axes: Any, image: Any) -> None:
    """At the top right, and of one size however large the figure is."""
    width, height = figure.inches
    length = min(1, 2.5 / height)
    figure.colorbar(image, cax=axes.inset_axes((1 + 0.1 / width, 1 - length, 0.15 / width, length)))
