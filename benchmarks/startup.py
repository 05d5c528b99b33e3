"""Start-up against the bare imports: python benchmarks/startup.py [PROGRAM]

PROGRAM is a bundle's CycleSwap; without it, this checkout is started.
"""

import compileall
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

RUNS = 5
BARE = "from time import time; t = time(); import PySide6.QtWidgets, pandas, sklearn, nltk; print(time() - t)"

if __name__ == "__main__":
    compileall.compile_dir(Path(__file__).parent.parent / "cycleswap_gui", quiet=1)
    program = sys.argv[1:] or [sys.executable, "-m", "cycleswap_gui"]
    bare, reports = [], []
    for _ in range(RUNS):
        bare.append(float(subprocess.check_output([sys.executable, "-c", BARE])))
        with tempfile.TemporaryDirectory() as folder:
            time.sleep(0.2)
            subprocess.check_call([*program, "--self-test", folder])
            reports.append(json.loads((Path(folder) / "self-test.json").read_text()))
    keys = ("window_s", "window_cpu_s", "first_result_s", "first_result_cpu_s", "worst_pause_ms")
    found = {key: median(report[key] for report in reports) for key in keys}
    print(f"bare import {median(bare):.2f} s;", found)
    print(f"window ÷ first comparison   {found['window_s'] / found['first_result_s']:.2f}")
    print(f"first comparison ÷ imports  {found['first_result_s'] / median(bare):.2f}")
