"""Runs one of these jobs on a Ray cluster of this machine. `test_ray.py` gives it namespaces of its own."""

import fcntl
import os
import socket
import struct
import subprocess
import sys
from pathlib import Path

SET_FLAGS, UP = 0x8914, 1


def example() -> None:
    from ray.cluster_utils import Cluster

    node = {"num_cpus": 1, "num_gpus": 0, "object_store_memory": 80 << 20}
    cluster = Cluster(initialize_head=True, head_node_args={**node, "include_dashboard": False})
    cluster.add_node(**node)
    program = Path(__file__).parents[3] / "docs" / "examples" / "cluster.py"
    subprocess.run([sys.executable, program], env=os.environ | {"RAY_ADDRESS": cluster.address}, check=True)


def rllib() -> None:
    import ray
    from ray.rllib.algorithms.ppo import PPOConfig

    ray.init(num_cpus=2, num_gpus=0, include_dashboard=False, object_store_memory=200 << 20)
    options = {
        "task": "basic",
        "screen": "gray",
        "size": (84, 84),
        "frame_stack": 4,
        "channels": "last",
        "normalize": True,
    }
    config = PPOConfig().environment("edgedoom:edgedoom/Doom-v1", env_config=options)
    config.env_runners(num_env_runners=1).training(
        train_batch_size_per_learner=256, minibatch_size=64, num_epochs=1
    )
    result = config.build_algo().train()
    sampled, loss = (
        result["env_runners"]["num_env_steps_sampled"],
        result["learners"]["default_policy"]["total_loss"],
    )
    print(f"sampled {sampled:.0f} loss {loss}")


if __name__ == "__main__":
    assert [name for _, name in socket.if_nameindex() if name.startswith(("eth", "en", "wl"))] == []
    assert os.getpid() == 1, "only the end of a namespace is sure to end all of Ray's processes"
    with socket.socket() as control:
        fcntl.ioctl(control, SET_FLAGS, struct.pack("16sH22x", b"lo", UP))
    {"example": example, "rllib": rllib}[sys.argv[1]]()
    sys.stdout.flush()
    os._exit(0)
