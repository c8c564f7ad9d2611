"""PC beside causal-learn and gCastle, or any campaign: `benchmark.py [CAMPAIGN] --out DIR`."""

import sys

from andrey.cli.main import main

if __name__ == "__main__":
    names_a_campaign = len(sys.argv) > 1 and not sys.argv[1].startswith("-")
    sys.argv[1:1] = ["bench", "run"] if names_a_campaign else ["bench", "run", "pc"]
    main()
