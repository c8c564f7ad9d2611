"""FCI and GFCI beside causal-learn, with hidden variables: `fci_latent.py --out DIR`."""

import sys

from andrey.cli.main import main

if __name__ == "__main__":
    sys.argv[1:1] = ["bench", "run", "fci_latent"]
    main()
