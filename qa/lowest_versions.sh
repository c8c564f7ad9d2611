#!/usr/bin/env bash
# Try the lowest version that pyproject.toml allows of each direct dependency. Needs uv and Python 3.11.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
export NUMBA_CACHE_DIR="$work/compiled"

uv venv --quiet --python 3.11 .venv
uv pip install --resolution lowest-direct --only-binary :all: \
    -r "$root/pyproject.toml" --extra cluster
uv pip install --quiet --no-deps --editable "$root"
uv pip install --quiet hypothesis openpyxl pytest pytest-xdist
python=$work/.venv/bin/python

(cd "$root" && $python -m pytest -n0 tests/test_reading.py)
$python -m andrey simulate lingam_sf --d 5 --n 300 --out data.csv --truth truth.json
$python -m andrey fit data.csv --out graph.png
$python -m andrey fit data.csv --out result.json
$python -m andrey score result.json truth.json
$python -m andrey report data.csv --outcome x0 --bootstrap 4 --out report.html
$python -m andrey pair data.csv --columns x0,x1 --plot pair.svg
$python - <<'PYTHON'
import dask_jobqueue
import distributed

import andrey

data = andrey.data.read_table("data.csv")
with distributed.Client(processes=False, n_workers=1, dashboard_address=None) as client:
    result = andrey.bootstrap(data, resamples=4, scheduler=client)
assert len(result.structure.to_networkx()) == 5
PYTHON
echo "The lowest versions work."
