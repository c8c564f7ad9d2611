"""One self-contained HTML page on a table: its graph, how sure that is, and what follows."""

import base64
import hashlib
import html
import platform
from dataclasses import dataclass, replace
from importlib import metadata, resources
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from andrey.analysis.plan import plan_of
from andrey.data import Table, select
from andrey.errors import InputError, printable, suggestion
from andrey.files import StrPath, write_atomically
from andrey.knowledge import Knowledge
from andrey.listing import figure, percent
from andrey.messages import say
from andrey.methods.registry import METHODS, find_method, fit
from andrey.parameters import COLUMN_KEYWORDS, check_parameters
from andrey.reporting.facts import facts_of
from andrey.reporting.study import Study
from andrey.result import StructureOutput
from andrey.version import VERSION
from andrey.viz.drawing import draw
from andrey.viz.scene import MUTED

SUFFIXES = (".html", ".htm")
_PACKAGES = ("numpy", "numba", "scipy", "pygraphviz")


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
    title: str | None = None,
    bootstrap: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    scheduler: Any = None,
    command: str | None = None,
    **fit_keywords: Any,
) -> Report:
    """Fit a graph, examine it, and write it all up. With `out`, also save the page.

    outcome: add the effects of the other variables on this one.
    bootstrap: how many halves of the rows to refit: 200 by default, fewer for a large table, and 0
        for none.
    command: what the page gives for reproducing it. By default, this call.
    The other keywords are those of `andrey.fit` and `andrey.bootstrap`.
    """
    check_parameters(seed=seed, threads=threads)
    if out is not None:
        _checked_path(out)
    if bootstrap is not None and bootstrap != 0:
        check_parameters(resamples=bootstrap)
    if command is None:
        asked = {"outcome": outcome, "title": title, "bootstrap": bootstrap, "seed": seed or None}
        command = _call(asked | fit_keywords)

    choice = {key: fit_keywords.pop(key) for key in COLUMN_KEYWORDS if key in fit_keywords}
    table = select(data, **choice)
    if outcome is not None and outcome not in table.names:
        hint = suggestion(outcome, table.names)
        raise InputError(f"outcome: there is no variable {outcome!r}{hint}.")

    method = find_method(fit_keywords.get("method"), fit_keywords.get("hidden", False))
    shared: dict[str, Any] = {"seed": seed, "threads": threads}
    say("Fitting the graph.")
    result = fit(table, **fit_keywords, **{k: shared[k] for k in shared if k in method.keywords()})
    study = Study(table, result, outcome)
    study.resample(bootstrap, scheduler, **shared)
    study.examine(knowledge=plan_of(result).knowledge, **shared)

    made = Report(_render(study, title or "Causal report", command), study.result)
    if out is not None:
        made.save(out)
    return made


def _checked_path(path: StrPath) -> StrPath:
    if Path(path).suffix.lower() not in ("", *SUFFIXES) or not Path(path).parent.is_dir():
        raise InputError(
            f"Cannot write {path}: it must name an .html file in a folder that exists."
        )
    return path


def _call(keywords: dict[str, Any]) -> str:
    given = [
        f"{key}={'andrey.' * isinstance(value, Knowledge)}{value!r}"
        for key, value in keywords.items()
        if value is not None
    ]
    return f"andrey.report({', '.join(['data', *given])})"


def _render(study: Study, title: str, command: str) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("andrey.reporting"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"percent": percent, "printable": printable, "number": figure}
    script = resources.files("andrey.reporting").joinpath("templates/report.js").read_text("utf-8")
    versions = {"Andrey": VERSION, "Python": platform.python_version()}
    return environment.get_template("report.html").render(
        **facts_of(study),
        **_picture(study),
        title=title,
        command=command,
        methods=METHODS,
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        versions=versions | {name: metadata.version(name) for name in _PACKAGES},
        data_digest=_digest(study.table),
    )


def _picture(study: Study) -> dict[str, Any]:
    picture = draw(
        replace(study.result, structure=study.graph, weighted_adjacency=None), legend=False
    )
    for line in picture.scene.lines:
        line.label = ""  # a click gives the number
    for name in study.table.left_out:
        node = picture.scene.nodes[name]
        node.is_dashed, node.fill, node.ink = True, "#ffffff", MUTED
    if study.outcome is not None:
        node = picture.scene.nodes[study.outcome]
        node.is_bold, node.fill = True, "#fde68a"
    try:
        return {"svg": Markup(picture.svg), "svg_failure": None}
    except InputError as error:
        return {"svg": None, "svg_failure": str(error)}


def _digest(table: Table) -> str:
    described = ascii((table.names, table.levels, table.rows)).encode()
    numbers = table.values if table.covariance is None else table.covariance.matrix
    return hashlib.sha256(described + numbers.tobytes()).hexdigest()
