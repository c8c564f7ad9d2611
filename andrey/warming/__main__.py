"""One process of a team: `python -m andrey.warming FOLDER EXERCISE...`."""

import gc
import logging
import pickle
import sys
from pathlib import Path

from andrey.compiled.team import TEAM
from andrey.warming import exercises
from andrey.warming.processes import OWN_TABLE

folder, names = Path(sys.argv[1]), sys.argv[2:]
gc.disable()  # the process is short, and nearly all that the compiler makes stays in use
logging.getLogger("andrey").setLevel(logging.ERROR)
TEAM.join(lambda: folder)
for name in names:
    if name != "own_tests":
        getattr(exercises, name)()
    elif (folder / OWN_TABLE).exists():
        exercises.tests_of(pickle.loads((folder / OWN_TABLE).read_bytes()))
