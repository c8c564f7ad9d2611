"""Sachs and the published networks: `public_datasets.py --out DIR --datasets sachs asia`."""

import sys

from andrey.cli.main import main

if __name__ == "__main__":
    sys.argv[1:1] = ["bench", "run", "public_datasets"]
    main()
