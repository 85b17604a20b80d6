"""Each learner's update against numbers worked by hand, and each learning on the arena."""

import math

import numpy as np
import pytest
import torch
from agent_helpers import built

from signalkit import seeds
from signalkit.arena.scenario import load_scenario
from signalkit.training import jobs

PLAIN = {"learner.discount": 0.5, "learner.squash": False, "learner.gap": 0, "learner.huber": 100, "durations": [1]}


def constant(network, value, advantages):
    """Weights that give these outputs in every state."""
    weights = {name: 0 * array for name, array in network.initial_weights(np.random.default_rng(0)).items()}
    weights["value.bias"][:] = value
    weights["advantage_phase.bias"][:] = advantages
    return weights


def worked(package, phases=(0,), costs=(2,), done=0, advice=-1):
    """Online: V = 1, A = (0, 4, 0, 0). Target: V = 0, A = (0, 2, 6, 0). Two steps, so the discount is 1/4."""
    algorithm, network = package.slot.module("algorithm.algorithm"), package.agent.network
    learner = algorithm.build_learner(network, constant(network, 1, [0, 4, 0, 0]))
    learner.target = algorithm.build_learner(network, constant(network, 0, [0, 2, 6, 0])).target
    columns = package.definition.COLUMNS
    rows = np.zeros((len(phases), columns["done"].stop), dtype=np.float32)
    for name, value in {"costs": np.c_[list(costs)], "steps": 2, "done": done, "advice": [advice, 0]}.items():
        rows[:, columns[name]] = value
    rows[:, columns["act"].start] = phases
    return learner, rows


def dense(tmp_path, changes):
    return built(tmp_path, PLAIN | {"network.name": "dense"} | changes, terms={"queue": 1})


@pytest.mark.parametrize(
    ("changes", "done", "phase_error", "duration_error"),
    [
        # Dueling: online Q = (0, 4, 0, 0) and target Q = (-2, 0, 4, -2); the duration head's are 1 and 0.
        ({"learner.target": "double"}, 0, 0 - (-2 + 0 / 4), 1 - (-2 + 0 / 4)),
        ({"learner.target": "target"}, 0, 0 - (-2 + 4 / 4), 1 - (-2 + 0 / 4)),
        ({"learner.target": "none"}, 0, 0 - (-2 + 4 / 4), 1 - (-2 + 1 / 4)),
        ({"learner.target": "target"}, 1, 0 + 2, 1 + 2),
        ({"learner.target": "double", "learner.gap": 0.5}, 0, 0 - (-2 + 0 / 4 - 4 / 2), 1 + 2),
        ({"learner.target": "double", "network.dueling": False}, 0, 0 - (-2 + 2 / 4), 0 + 2),
        # On the square-root scale the target's 4 stands for 24, and a return of 4 is learned as sqrt(5) - 1.
        ({"learner.target": "target", "learner.squash": True}, 0, math.sqrt(5) - 1, 1 + math.sqrt(3) - 1),
    ],
)
def test_dqn_loss_by_hand(tmp_path, changes, done, phase_error, duration_error):
    with dense(tmp_path, changes) as package:
        learner, rows = worked(package, done=done)
        assert learner.learn(rows) == pytest.approx((phase_error**2 + duration_error**2) / 2)


def test_a2c_loss_by_hand(tmp_path):
    with dense(tmp_path, {"learner.name": "a2c", "learner.entropy": 0.1}) as package:
        learner, rows = worked(package, phases=(0, 1), costs=(2, 4))
        total = 3 + math.exp(4)
        entropy = math.log(total) - 4 * math.exp(4) / total
        critic = (2.75 - 0.5 + 4.75 - 0.5) / 2  # Huber, on returns of -2 + 1/4 and -4 + 1/4
        actor = -(0 - 4) / 2  # advantages of +1 and -1, on logits of 0 and 4
        assert learner.learn(rows) == pytest.approx(critic + actor - 0.1 * entropy, rel=1e-5)


@pytest.mark.parametrize(("updates", "left"), [(1, [1 / 2, 0]), (4, [3 / 4, 3 / 4])])
def test_advice_adds_its_cross_entropy_and_fades_no_faster_than_its_updates_allow(tmp_path, updates, left):
    teacher = {"weight": 2, "temperature": 2, "advises": 0.5, "updates": updates}
    with dense(tmp_path, {"teacher": teacher}) as package:

        def loss(progress, advice):
            learner, rows = worked(package, advice=advice)
            return learner.learn(rows, progress)

        added = [loss(progress, advice=0) - loss(progress, advice=-1) for progress in (0.25, 0.5)]
    assert added == pytest.approx([2 * share * math.log(3 + math.exp(2)) for share in left], rel=1e-5)


def test_the_target_follows_softly_or_is_copied_at_intervals(tmp_path):
    with dense(tmp_path / "soft", {"learner.tau": 0.001}) as package:
        learner, rows = worked(package)
        before = learner.target.clone()
        learner.learn(rows)
        assert torch.allclose(learner.target, 0.999 * before + 0.001 * learner.online)
    with dense(tmp_path / "hard", {"learner.hard_update_every": 2}) as package:
        learner, rows = worked(package)
        learner.learn(rows)
        assert torch.equal(learner.target, before)
        learner.learn(rows)
        assert torch.equal(learner.target, learner.online)


def test_soap_fits_correlated_inputs_far_closer_than_adam_in_the_same_steps(tmp_path):
    rng = torch.Generator().manual_seed(0)
    inputs = torch.randn(512, 1, generator=rng) + 0.03 * torch.randn(512, 12, generator=rng)
    wanted = inputs @ torch.randn(12, 3, generator=rng)

    def error_after_training(build):
        vector = torch.zeros(36, requires_grad=True)
        optimizer = build(vector)
        for step in range(400):
            optimizer.param_groups[0]["lr"], vector.grad = 0.03 * (1 - step / 400), None
            error = (inputs @ vector.view(12, 3) - wanted).square().mean()
            error.backward()
            optimizer.step()
        return error.item()

    with built(tmp_path) as package:
        soap = error_after_training(lambda vector: package.slot.module("algorithm.soap").Soap(vector, [(12, 3)], 0))
    assert soap < error_after_training(lambda vector: torch.optim.Adam([vector])) / 10


def test_weight_decay_shrinks_weights_that_the_loss_leaves_alone(tmp_path):
    with dense(tmp_path, {"learner.weight_decay": 0.5, "learner.rate": 0.1}) as package:
        learner, rows = worked(package)
        learner.named(learner.online.detach())["hidden0.weight"].fill_(1)  # its inputs are all 0
        learner.learn(rows, progress=0)
        assert learner.weights(learner.online)["hidden0.weight"] == pytest.approx(0.95)


@pytest.mark.parametrize("recipe", ["default", "grid-dueling"])
def test_numpy_acts_on_the_q_values_that_torch_learns_and_a_restored_learner_goes_on_alike(tmp_path, recipe):
    with built(tmp_path, recipe=recipe) as package:
        network, definition = package.agent.network, package.definition
        build = package.slot.module("algorithm.algorithm").build_learner
        rows = np.random.default_rng(0).uniform(0.1, 1, (8, definition.COLUMNS["done"].stop)).astype(np.float32)
        first, second = build(network, package.agent.weights), build(network, package.agent.weights)
        first.learn(rows)
        second.restore(first.state())
        assert [first.learn(rows) for _ in range(3)] == [second.learn(rows) for _ in range(3)]
        obs = first.batch(rows).obs[:1]
        learned = network.q_values(first.named(first.online), obs)[0].detach().numpy()
        assert network.q_values(first.weights(first.online), obs.numpy())[0] == pytest.approx(learned, abs=1e-5)


@pytest.mark.parametrize("recipe", ["default", "dqn", "target-dqn", "double-dqn", "a2c"])
def test_each_learner_learns_on_the_arena_with_no_teacher(tmp_path, recipe):
    """All traffic is on phase 2, and the network starts with no preference, so it holds phase 0."""
    demand = {"vehicles_per_hour": 1500, "split": {128: 1, 127: 1, 163: 1}}
    scenario = load_scenario("default").changed({"steps": 150, "roads": {"lane_length": 60}, "demand": demand})
    changes = {"network.hidden": [16, 16], "learner.rate": 0.005, "learner.multi_step": 3, "learner.discount": 0.9}
    with built(tmp_path, changes, recipe) as package, pytest.MonkeyPatch.context() as patch:
        patch.setattr(jobs, "_agent", lambda: package.agent)
        torch.set_num_threads(1)
        weights = jobs.initial_weights([0])
        weights["advantage.weight"][:] = 0
        member, games = jobs.Learned({}, weights, weights), []
        before = jobs.validate(weights, scenario, seeds.VALIDATION[0]).platform_score
        for game in range(24):
            games.append(jobs.collect(member.online, 0.3, scenario, seeds.TRAINING[game], (90, 40), None))
            rows, updates = (games[-1], 3) if recipe == "a2c" else (np.concatenate(games), 15)
            member = jobs.learn(member, rows, updates, 64, game / 24, [game])
        after = jobs.validate(member.online, scenario, seeds.VALIDATION[0]).platform_score
    assert before < 2400
    assert after > 2650
