"""One self-contained HTML page on a table: its graph, how sure that is, and what follows."""

import base64
import hashlib
import html
from dataclasses import dataclass
from functools import cache
from importlib import resources
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from andrey.advice import option
from andrey.analysis.stability.bootstrap import fit_whole
from andrey.data import select
from andrey.errors import InputError, printable, suggestion
from andrey.files import StrPath, write_atomically
from andrey.listing import SURE, figure, percent
from andrey.messages import say
from andrey.parameters import COLUMN_KEYWORDS, check_parameters
from andrey.reporting.invocation import Invocation
from andrey.reporting.sections import SECTIONS
from andrey.reporting.study import Study
from andrey.result import StructureOutput

SUFFIXES = (".html", ".htm")


@dataclass(frozen=True, eq=False, repr=False)
class Report:
    """What `andrey.report` returns. A notebook shows it inline."""

    html: str
    result: StructureOutput  # the graph, with its stability

    def save(self, path: StrPath) -> None:
        write_atomically(_checked_path(path), self.html.encode(errors="backslashreplace"))

    def _repr_html_(self) -> str:
        """In a frame, so that its styles and the notebook's stay apart."""
        # Without this base, a link to a section would load the notebook into the frame.
        page = self.html.replace("<head>", '<head><base href="about:srcdoc">', 1)
        frame = 'sandbox="allow-scripts" style="width: 100%; height: 48rem; border: 0"'
        return f'<iframe {frame} srcdoc="{html.escape(page)}"></iframe>'

    def __repr__(self) -> str:
        return f"<Report on a {repr(self.result.structure)[1:-1]}>"


def report(
    data: Any,
    out: StrPath | None = None,
    *,
    outcome: str | None = None,
    event: str | float | None = None,
    title: str | None = None,
    bootstrap: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    scheduler: Any = None,
    command: str | None = None,
    **fit_keywords: Any,
) -> Report:
    """Fit a graph, examine it, and write it all up. With `out`, also save the page.

    Parameters
    ----------
    data : table
        Anything that `andrey.fit` takes.
    out : path, optional
        The HTML file to write.
    outcome : str, optional
        Open the page with what drives this variable, by how much and how surely.
    event : optional
        The level of a categorical outcome whose chance is meant. By default, the second of two, or
        the commonest of more.
    title : str, optional
        The heading.
    bootstrap : int, optional
        How often to run the search again, on half of the rows: 200 times by default, less for a
        large table, and never for 0.
    command : str, optional
        What the page gives for reproducing it. By default, this call.
    seed, threads, scheduler, **fit_keywords
        As for `andrey.fit` and `andrey.bootstrap`.

    Returns
    -------
    Report
        Its `html` is the page, and its `result` the graph.

    Raises
    ------
    InputError
        If `outcome` is no column, the file cannot be written, or the table cannot be fitted.

    Examples
    --------
    >>> data = andrey.data.load_dataset("asia", n=500).data[["tub", "lung", "either"]]
    >>> made = andrey.report(data, "asia.html", title="Lung disease", bootstrap=0)
    >>> made.result.parents("either")
    ['tub', 'lung']
    """
    check_parameters(seed=seed, threads=threads)
    if out is not None:
        _checked_path(out)
    if bootstrap is not None and bootstrap != 0:
        check_parameters(resamples=bootstrap)
    if event is not None and outcome is None:
        raise InputError(f"{option('event')} names a level, and needs {option('outcome')}.")
    asked = {"outcome": outcome, "event": event, "title": title, "bootstrap": bootstrap}
    invocation = Invocation(asked | {"seed": seed or None} | fit_keywords, command)

    choice = {key: fit_keywords.pop(key) for key in COLUMN_KEYWORDS if key in fit_keywords}
    table = select(data, **choice)
    if outcome is not None and outcome not in table.names:
        hint = suggestion(outcome, table.names)
        raise InputError(f"outcome: there is no variable {outcome!r}{hint}.")

    shared: dict[str, Any] = {"seed": seed, "threads": threads}
    say("Fitting the graph.")
    study = Study(table, fit_whole(table, fit_keywords, **shared), invocation)
    if outcome is not None:
        study.ask_about(outcome, event)
    study.resample(bootstrap, scheduler, **shared)
    study.examine(**shared)

    made = Report(_render(study, title or "Causal report"), study.result)
    if out is not None:
        made.save(out)
    return made


def _checked_path(path: StrPath) -> StrPath:
    if Path(path).suffix.lower() not in ("", *SUFFIXES) or not Path(path).parent.is_dir():
        raise InputError(
            f"Cannot write {path}: it must name an .html file in a folder that exists."
        )
    return path


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("andrey.reporting"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"percent": percent, "printable": printable, "number": figure}
    environment.globals |= {"option": option, "SURE": SURE}
    return environment


def _render(study: Study, title: str) -> str:
    template = _templates().get_template
    shared: dict[str, Any] = {"study": study}
    shared["w"] = template("words.html").make_module(shared)
    shared["plots"] = template("plots.html").make_module(shared)
    sections = [
        (section, Markup(template(f"{section.id}.html").render(shared | facts)))
        for section in SECTIONS
        if (facts := section.facts(study)) is not None
    ]
    script = resources.files("andrey.reporting").joinpath("templates/report.js").read_text("utf-8")
    return template("report.html").render(
        shared,
        title=title,
        sections=sections,
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
