"""Every table and figure of a summary on one HTML page that needs no other file."""

import base64
from collections.abc import Mapping, Sequence

import jinja2

from andrey.bench.output.blocks import Table
from andrey.bench.output.sections import blocks_of
from andrey.bench.output.tables import conditions
from andrey.bench.summaries.results import Summary

_TEMPLATE = """\
<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{{ summaries | map(attribute="campaign") | join(", ") }}</title>
<style>
body { font: 15px/1.45 system-ui, sans-serif; max-width: 70rem; margin: 2rem auto; padding: 0 1rem }
div { overflow-x: auto; margin-bottom: 2rem }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .2rem .6rem; border-bottom: 1px solid #ddd; text-align: right }
.key { text-align: left }
img { display: block; max-width: 100%; margin: 2rem 0 }
</style>
{% for summary in summaries %}
<h1>{{ summary.campaign }}</h1>
<p>{{ conditions(summary) }}</p>
{% for block in blocks_of(summary) %}
{% if block is table %}
<p><b>{{ block.title }}</b>{{ block.caption }}</p>
<div><table>
{% for row in [block.headings] + block.rows %}
{% set tag = "th" if loop.first else "td" %}
<tr>
{%- for cell in row %}
<{{ tag }}{% if loop.index <= block.keys %} class="key"{% endif %}>{{ cell }}</{{ tag }}>
{%- endfor %}
</tr>
{% endfor %}
</table></div>
{% else %}
<p><b>{{ block.title }}:</b>{{ "" if block.items else " none." }}</p>
<ul>{% for who, what in block.items %}<li><b>{{ who }}</b>: {{ what }}</li>{% endfor %}</ul>
{% endif %}
{% endfor %}
{% endfor %}
{% if pictures %}<h1>Figures</h1>{% endif %}
{% for name, picture in pictures.items() %}
<img alt="{{ name }}" src="data:image/svg+xml;base64,{{ picture }}">
{% endfor %}
</html>
"""


def render(summaries: Sequence[Summary], svg_by_name: Mapping[str, bytes]) -> str:
    environment = jinja2.Environment(autoescape=True, trim_blocks=True)
    environment.tests["table"] = lambda block: isinstance(block, Table)
    return environment.from_string(_TEMPLATE).render(
        summaries=summaries,
        pictures={name: base64.b64encode(svg).decode() for name, svg in svg_by_name.items()},
        blocks_of=blocks_of,
        conditions=conditions,
    )
