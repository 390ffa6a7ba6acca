"""Ray and RLlib. Ray listens on every address and would report its use, so it gets a network with nothing in it."""

import math
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

NAMESPACES = ["unshare", "--user", "--map-root-user", "--net", "--pid", "--mount-proc", "--kill-child"]


def isolated(job):
    # Ray's sockets need a short path.
    with tempfile.TemporaryDirectory() as folder:
        quiet = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_TMPDIR": folder, "TEST_TMPDIR": folder}
        command = [*NAMESPACES, sys.executable, Path(__file__).with_name("isolated.py"), job]
        environment = {name: it for name, it in os.environ.items() if not name.startswith("RAY_")} | quiet
        return subprocess.run(
            command, cwd=folder, env=environment, check=True, stdout=subprocess.PIPE, text=True, timeout=1200
        ).stdout


def test_the_example_spreads_forks_over_two_nodes_and_its_plan_replays():
    nodes, steps, reward = map(
        int, re.findall(r"(\d+) nodes planned (\d+) steps, which earn (\d+)", isolated("example"))[0]
    )
    assert nodes == 2 and steps >= 60 and reward >= 3


def test_rllibs_ppo_trains_with_no_wrapper():
    sampled, loss = map(float, re.findall(r"sampled (\d+) loss (\S+)", isolated("rllib"))[0])
    assert sampled >= 256 and math.isfinite(loss) and loss != 0
