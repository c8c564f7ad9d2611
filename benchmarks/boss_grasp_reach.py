"""BOSS and GES from 800 variables: `boss_grasp_reach.py --out DIR`."""

import sys

from andrey.cli.main import main

if __name__ == "__main__":
    sys.argv[1:1] = ["bench", "run", "boss_grasp_reach"]
    main()
