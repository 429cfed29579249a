"""Draws quality against speed."""

from pathlib import Path

from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.figure import Figure

from app.evaluation.report import Report
from models.common.errors import InputError
from models.common.io import open_atomic


def check_plot_path(path: Path) -> None:
    """Raise InputError if a plot can't be saved at `path`. Call it before the evaluation."""
    if path.suffix[1:].lower() not in FigureCanvasBase.get_supported_filetypes() or not path.parent.is_dir():
        raise InputError(
            "invalid_output_path",
            f"Can't draw {path}. Specify a .png, .svg or .pdf file in a directory that exists.",
            path=str(path),
        )


def draw_plot(report: Report, path: Path) -> None:
    figure = Figure(figsize=(7, 4.5), layout="constrained")
    axes = figure.subplots()
    for system in report["systems"]:
        quality = next(value for name, value in system["metrics"].items() if name.startswith("rouge-2"))
        mean, label = 100 * quality["mean"], system["name"].replace("$", r"\$")
        if (milliseconds := system["milliseconds"]) is None:
            axes.axhline(mean, color="grey", linestyle="--", linewidth=1)
            axes.annotate(label, (0.01, mean), xycoords=("axes fraction", "data"), va="bottom", color="grey")
        else:
            axes.vlines(milliseconds, 100 * quality["low"], 100 * quality["high"], linewidth=1)
            axes.plot(milliseconds, mean, "o", color="C0")
            axes.annotate(label, (milliseconds, mean), xytext=(6, 3), textcoords="offset points")
    axes.set(
        xscale="log", xlabel="milliseconds a record", ylabel=f"ROUGE-2 {report['measure'].capitalize()}, %"
    )
    axes.set_title(f"{Path(report['data']).name}, {report['records']:,} records", parse_math=False)
    axes.margins(x=0.15, y=0.1)
    axes.spines[["top", "right"]].set_visible(False)
    with open_atomic(path, mode=0o666, compression=None) as output:
        figure.savefig(output, format=path.suffix[1:].lower(), dpi=150)
