"""BOSS and GRaSP beside causal-learn and flopsearch: `boss_grasp_cpu.py --out DIR`."""

import sys

from andrey.cli.main import main

if __name__ == "__main__":
    sys.argv[1:1] = ["bench", "run", "boss_grasp_cpu"]
    main()
