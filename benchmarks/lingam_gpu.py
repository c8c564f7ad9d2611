"""DirectLiNGAM on a CUDA GPU, beside the CPU and lingam: `lingam_gpu.py --out DIR`."""

import sys

from andrey.cli.main import main

if __name__ == "__main__":
    sys.argv[1:1] = ["bench", "run", "lingam_gpu"]
    main()
