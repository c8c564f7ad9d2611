"""MkDocs hooks that bring the README, and the other files that the manual links to, into the site.

The pages link to each other as they lie in the repository, so their links are moved to match.
"""

from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files

ROOT = Path(__file__).parents[1]
LINKED = ["CHANGELOG.md", "CITATION.cff", "LICENSE", "andrey/datasets/published/CREDITS.md"]


def on_files(files: Files, config: MkDocsConfig) -> Files:
    for uri, path in {"index.md": "README.md", **{path: path for path in LINKED}}.items():
        files.append(File.generated(config, uri, abs_src_path=str(ROOT / path)))
    return files


def on_page_markdown(markdown: str, **_: object) -> str:
    return (
        markdown.replace("](../README.md", "](index.md")
        .replace("](docs/", "](")
        .replace("](../", "](")
    )
