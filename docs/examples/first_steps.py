"""Eight games at once, and a fork of one of them. It needs only the wheel."""

import gymnasium

import edgedoom

envs = gymnasium.make_vec(
    "edgedoom/Doom-v1", num_envs=8, map="MAP01", screen="gray", size=(84, 84), frame_stack=4
)
assert isinstance(envs, edgedoom.VectorEnv)
observations, info = envs.reset(seed=1)
for _ in range(1000):
    observations, rewards, terminated, truncated, info = envs.step(envs.action_space.sample())
print(observations.shape, info["health"])

state = envs.clone_state(0)  # bytes, about a kilobyte
envs.restore_state(state)  # now all eight go on from there
print(envs.link())  # the page opens it too
envs.close()
