"""A long run of the random user: python benchmarks/stress_run.py [ACTIONS] [SEED]"""

import os
import sys
import traceback

from harness import megabytes, open_window

if __name__ == "__main__":
    from stress import Stress

    actions, seed = (int(each) for each in (*sys.argv[1:], *("10000", "0")[len(sys.argv) - 1 :]))
    window, folder = open_window()
    user = Stress(window, folder, seed)
    try:
        for number in range(1, actions + 1):
            user.step()
            if number % max(1, actions // 10) == 0:
                print(
                    f"{number:>6} actions  {megabytes('VmRSS'):5.0f} MB  {user.checked} results checked"
                    f"  {user.edits_found} edits found on disk",
                    flush=True,
                )
    except Exception:
        print(f"Action {number} failed.", traceback.format_exc(), flush=True)
        os._exit(1)
    print(dict(user.done), flush=True)
    os._exit(0)
