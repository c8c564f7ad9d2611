"""The LiNGAM family beside lingam and causal-learn: `lingam_cpu.py --out DIR`."""

import sys

from andrey.cli.main import main

if __name__ == "__main__":
    sys.argv[1:1] = ["bench", "run", "lingam_cpu"]
    main()
