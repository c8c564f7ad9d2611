"""Time series, beside tigramite and lingam: `series.py --out DIR`."""

import sys

from andrey.cli.main import main

if __name__ == "__main__":
    sys.argv[1:1] = ["bench", "run", "series"]
    main()
