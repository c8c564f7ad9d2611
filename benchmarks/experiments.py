"""Experiments with known and unknown targets: `experiments.py --out DIR`."""

import sys

from andrey.cli.main import main

if __name__ == "__main__":
    sys.argv[1:1] = ["bench", "run", "experiments"]
    main()
