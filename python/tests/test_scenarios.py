"""Our versions of ViZDoom's scenarios: each can be solved, and forks exactly."""

import math
from collections import deque

import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence

from edgedoom import TASKS, DoomEnv, VectorEnv
from edgedoom.scenarios import SCENARIOS

SMALL = {"screen": "gray", "size": (64, 40)}
MONSTERS = "cacodemon", "demon", "imp", "zombieman", "shotgun_guy", "chaingunner"


class Scene:
    """What a scripted agent knows, in map units and degrees."""

    def __init__(self, env):
        reply = env.describe(["world"])
        self.things = [
            it | {name: it[name] / 65536 for name in ("x", "y", "momx", "momy")}
            for it in reply.world["things"]
        ]
        (self.me,) = self.all("player")
        self.x, self.y, self.angle = self.me["x"], self.me["y"], self.me["angle"] * 360 / 2**32

    def all(self, *kinds):
        return [
            it for it in self.things if it["type"] in kinds and (it["health"] > 0 or it["type"] == "player")
        ]

    def distance(self, it):
        return math.hypot(it["x"] - self.x, it["y"] - self.y)

    def bearing(self, it):
        return (math.degrees(math.atan2(it["y"] - self.y, it["x"] - self.x)) - self.angle + 180) % 360 - 180

    def turn_to(self, it):
        return {"turn_left" if self.bearing(it) > 0 else "turn_right"} if abs(self.bearing(it)) > 6 else set()

    def walk_to(self, it):
        return self.turn_to(it) | ({"forward"} if abs(self.bearing(it)) < 25 else set())

    def is_aimed_at(self, it, radius):
        return abs(self.bearing(it)) < math.degrees(math.atan2(radius, self.distance(it)))


def basic(scene):
    gap = scene.all("cacodemon")[0]["y"] - scene.y - 5 * scene.me["momy"]
    return {"fire"} if abs(gap) < 24 else {"strafe_left" if gap > 0 else "strafe_right"}


def defend(scene):
    if not (monsters := scene.all(*MONSTERS)):
        return set()
    prey = min(monsters, key=lambda it: scene.distance(it) + 2 * abs(scene.bearing(it)))
    return {"fire"} if scene.is_aimed_at(prey, 28) else scene.turn_to(prey)


def deadly_corridor(scene):
    # Those that the corners of their niches do not hide.
    near = [it for it in scene.all(*MONSTERS) if abs(it["x"] - scene.x) < 170]
    if not near:
        return scene.walk_to({"x": scene.x + 200, "y": -192})
    prey = min(near, key=lambda it: abs(scene.bearing(it)))
    return scene.turn_to(prey) or {"fire"}


def health_gathering(scene):
    return scene.walk_to(
        min(scene.all("medikit"), key=lambda it: scene.distance(it) + 2 * abs(scene.bearing(it)))
    )


def my_way_home(scene):
    (vest,), cells = scene.all("green_armor"), TASKS["my_way_home"].layout.centres()
    start, here = (
        min(cells, key=lambda cell, it=it: math.dist(cell, (it["x"], it["y"]))) for it in (vest, scene.me)
    )
    onward, queue = {start: (vest["x"], vest["y"])}, deque([start])
    while here not in onward:
        cell = queue.popleft()
        for other in cells:
            if other not in onward and math.dist(cell, other) == 128:
                onward[other] = cell
                queue.append(other)
    return scene.walk_to(dict(zip("xy", onward[here], strict=True)))


def predict_position(scene):
    """It fires straight ahead when the target will be there."""
    (it,) = scene.all("cacodemon")
    tics = 8 + (it["x"] - scene.x - 40) / 20
    return {"fire"} if abs(it["y"] + math.copysign(6 * tics, it["momy"]) - scene.y) < 16 else set()


def take_cover(scene):
    """It tries each way against where the fireballs will be."""

    def danger(push):
        y, speed, total = scene.y, scene.me["momy"], 0.0
        for tic in range(1, 40):
            speed = (speed + 0.75 * push * (tic < 16)) * 0.906
            y = min(max(y + speed, -944), -16)
            for it in scene.all("baron_fireball"):
                gaps = it["x"] + it["momx"] * tic - scene.x, it["y"] + it["momy"] * tic - y
                total += (max(map(abs, gaps)) < 30) / tic
        return total + abs(y + 480) / 1e5

    return {1: {"strafe_left"}, 0: set(), -1: {"strafe_right"}}[min((0, 1, -1), key=danger)]


def mean_reward(task, policy, episodes):
    env, totals = DoomEnv(task=task, actions="buttons", max_tics=min(TASKS[task].max_tics, 2100), **SMALL), []
    for seed in range(episodes):
        env.reset(seed=seed)
        env.action_space.seed(seed)
        total, is_over = 0, False
        while not is_over:
            pressed = policy and policy(Scene(env))
            action = [it in pressed for it in TASKS[task].buttons] if policy else env.action_space.sample()
            _, reward, terminated, truncated, _ = env.step(action)
            total, is_over = total + reward, terminated or truncated
        totals.append(total)
    return np.mean(totals)


# An agent, its episodes, and a mean reward that it passes and chance does not.
SOLUTIONS = {
    "basic": (basic, 10, 60),
    "defend_the_center": (defend, 2, 15),
    "defend_the_line": (defend, 3, 7),
    "deadly_corridor": (deadly_corridor, 5, 1000),
    "health_gathering": (health_gathering, 2, 2000),
    "my_way_home": (my_way_home, 4, 0.9),
    "predict_position": (predict_position, 10, 0.6),
    "take_cover": (take_cover, 2, 1000),
}


@pytest.mark.parametrize("task", SCENARIOS)
def test_a_scripted_agent_solves_it_and_chance_does_not(task):
    policy, episodes, bar = SOLUTIONS[task]
    assert mean_reward(task, policy, episodes) > bar > mean_reward(task, None, 10)


def test_basic_pays_what_vizdooms_does():
    env = DoomEnv(task="basic", **SMALL)
    env.reset(seed=1)
    assert [env.step(0)[1:4] for _ in range(75)] == [(-4, False, False)] * 74 + [(-4, False, True)]
    env.reset(seed=1)
    rewards, is_over = [], False
    while not is_over:
        (pressed,) = basic(Scene(env))
        _, reward, is_over, _, info = env.step([None, "fire", "strafe_right", "strafe_left"].index(pressed))
        rewards.append(reward)
    assert sum(rewards) == 106 - 5 * (50 - info["bullets"]) - info["tic"] and info["kills"] == 1


@pytest.mark.parametrize("task", SCENARIOS)
def test_a_clone_from_any_moment_goes_on_identically_anywhere(task):
    options = {"task": task, "frame_stack": 2, "buffers": ["kinds"], "variables": ["health"], **SMALL}
    env, envs, rng = DoomEnv(**options), VectorEnv(3, **options), np.random.default_rng(1)
    envs.reset(seed=99)
    env.reset(seed=1)
    for _ in range(12):
        index = int(rng.integers(3))
        envs.restore_state(env.clone_state(), index)
        for action in rng.integers(env.action_space.n, size=rng.integers(1, 40)):
            seen, *results, _ = env.step(action)
            all_seen, *all_results, _ = envs.step([action] * 3)
            assert data_equivalence(seen, {name: it[index] for name, it in all_seen.items()}, exact=True)
            assert results == [it[index] for it in all_results]
            assert env.clone_state() == envs.clone_state(index)
            if any(results[1:]):
                env.reset()
                break
