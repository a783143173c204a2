"""`make bench`: every timing, each part in a process of its own. Name parts to run only those."""

import subprocess
import sys

PARTS = (
    "study",
    "identification",
    "simulation",
    "limit",
    "commands",
    "loading",
    "dashboard",
    "workbench",
    "teaching",
    "cluster",
    "classroom",
)

for part in sys.argv[1:] or PARTS:
    print(f"\n## {part}\n", flush=True)
    subprocess.run([sys.executable, "-m", f"benchmarks.{part}"], check=True)
