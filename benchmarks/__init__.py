"""Each module measures something beside its peer: `python -m benchmarks.NAME`."""

import sys
from pathlib import Path

# The shipped models' training code. `packaging` itself cannot be imported: pip's has that name.
sys.path.append(str(Path(__file__).parents[1] / "packaging"))
