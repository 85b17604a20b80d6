"""Each learner's update against numbers worked by hand, and each learning on the arena."""

import math
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from agent_helpers import built
from arena_helpers import plain

from signalkit import seeds
from signalkit.arena.scenario import load_scenario
from signalkit.training import jobs

PLAIN = {"learner.discount": 0.5, "learner.squash": False, "learner.gap": 0, "learner.huber": 100, "durations": [1]}


def constant(package, value, advantages):
    """A network that gives these outputs in every state."""
    weights = {name: 0 * array for name, array in package.agent.members[0].arrays().items()}
    weights["value.bias"][:] = value
    weights["advantage_phase.bias"][:] = advantages
    return package.q_network.QNetwork(package.definition.ENCODER.shape, weights)


def worked(package, phases=(0,), costs=(2,), **fields):
    """Online: V = 1, A = (0, 4, 0, 0). Target: V = 0, A = (0, 2, 6, 0). Two steps, so the discount is 1/4."""
    learner = package.slot.module("algorithm.algorithm").build_learner(constant(package, 1, [0, 4, 0, 0]))
    learner.target.load_state_dict(constant(package, 0, [0, 2, 6, 0]).state_dict())
    columns = package.definition.COLUMNS
    rows = np.zeros((len(phases), package.definition.SAMPLE_WIDTH), dtype=np.float32)
    for name, value in ({"costs": np.c_[list(costs)], "weights": 1, "steps": 2} | fields).items():
        rows[:, columns[name]] = value
    rows[:, columns["act"].start] = phases
    return learner, rows


def flat(network):
    return torch.nn.utils.parameters_to_vector(network.parameters()).detach().clone()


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
        assert learner.learn(rows)["loss"] == pytest.approx((phase_error**2 + duration_error**2) / 2)


def test_a2c_loss_by_hand(tmp_path):
    with dense(tmp_path, {"learner.name": "a2c", "learner.entropy": 0.1}) as package:
        learner, rows = worked(package, phases=(0, 1), costs=(2, 4))
        total = 3 + math.exp(4)
        entropy = math.log(total) - 4 * math.exp(4) / total
        critic = (2.75 - 0.5 + 4.75 - 0.5) / 2  # Huber, on returns of -2 + 1/4 and -4 + 1/4
        actor = -(0 - 4) / 2  # advantages of +1 and -1, on logits of 0 and 4
        assert learner.learn(rows)["loss"] == pytest.approx(critic + actor - 0.1 * entropy, rel=1e-5)


@pytest.mark.parametrize(("updates", "left"), [(1, [1 / 2, 0]), (4, [3 / 4, 3 / 4])])
def test_advice_adds_its_cross_entropy_and_fades_no_faster_than_its_updates_allow(tmp_path, updates, left):
    teacher = {"weight": 2, "temperature": 2, "advises": 0.5, "updates": updates}
    with dense(tmp_path, {"teacher": teacher}) as package:

        def loss(progress, advice):
            learner, rows = worked(package, advice=advice)
            return learner.learn(rows, progress)["loss"]

        added = [loss(progress, advice=[1, 0, 0, 0]) - loss(progress, advice=0) for progress in (0.25, 0.5)]
    assert added == pytest.approx([2 * share * math.log(3 + math.exp(2)) for share in left], rel=1e-5)


def test_the_target_follows_softly_or_is_copied_at_intervals(tmp_path):
    with dense(tmp_path / "soft", {"learner.tau": 0.001}) as package:
        learner, rows = worked(package)
        before = flat(learner.target)
        learner.learn(rows)
        assert torch.allclose(flat(learner.target), 0.999 * before + 0.001 * flat(learner.online))
    with dense(tmp_path / "hard", {"learner.hard_update_every": 2}) as package:
        learner, rows = worked(package)
        learner.learn(rows)
        assert torch.equal(flat(learner.target), before)
        learner.learn(rows)
        assert torch.equal(flat(learner.target), flat(learner.online))


def test_soap_fits_correlated_inputs_far_closer_than_adam_in_the_same_steps(tmp_path):
    rng = torch.Generator().manual_seed(0)
    inputs = torch.randn(512, 1, generator=rng) + 0.03 * torch.randn(512, 12, generator=rng)
    wanted = inputs @ torch.randn(12, 3, generator=rng)

    def error_after_training(build):
        matrix = torch.zeros(12, 3, requires_grad=True)
        optimizer = build(matrix)
        for step in range(400):
            optimizer.param_groups[0]["lr"], matrix.grad = 0.03 * (1 - step / 400), None
            error = (inputs @ matrix - wanted).square().mean()
            error.backward()
            optimizer.step()
        return error.item()

    with built(tmp_path) as package:
        soap = error_after_training(lambda matrix: package.slot.module("algorithm.soap").Soap([matrix], lr=0))
        assert issubclass(package.slot.module("algorithm.soap").Soap, torch.optim.Optimizer)
    assert soap < error_after_training(lambda matrix: torch.optim.Adam([matrix])) / 10


def test_weight_decay_shrinks_weights_that_the_loss_leaves_alone(tmp_path):
    with dense(tmp_path, {"learner.weight_decay": 0.5, "learner.rate": 0.1}) as package:
        learner, rows = worked(package)
        learner.online.module.hidden[0].weight.data.fill_(1)  # its inputs are all 0
        learner.learn(rows, progress=0)
        assert learner.online.arrays()["hidden.0.weight"] == pytest.approx(0.95)


@pytest.mark.parametrize(
    ("ratio", "policy_loss"), [(1.1, (-1.1 + 1.1) / 2), (2, (-1.2 + 2) / 2), (0.5, (-0.5 + 0.8) / 2)]
)
def test_ppo_clips_the_ratio_only_where_that_is_the_more_careful(tmp_path, ratio, policy_loss):
    with dense(tmp_path, {"learner.name": "ppo", "learner.entropy": 0}) as package:
        old = -math.log(3 + math.exp(4)) - math.log(ratio)
        learner, rows = worked(package, (0, 0), (0, 0), log_prob=old, advantage=[[1], [-1]], value_target=1.5)
        assert learner.learn(rows)["loss"] == pytest.approx(policy_loss + 0.5**2 / 2, rel=1e-4)


def test_gae_by_hand(tmp_path):
    with dense(tmp_path, {"learner.name": "ppo", "learner.gae_lambda": 0.5}) as package:
        algorithm, obs = package.slot.module("algorithm.algorithm"), np.zeros(package.definition.WIDTHS["obs"], "f")
        samples = [SimpleNamespace(obs=obs, _obs=obs, costs=[cost], steps=1, done=0) for cost in (2, 4)]
        decisions = [SimpleNamespace(weights=np.ones((2, 1)), explored=False)] * 2
        algorithm.PPO.complete(samples, decisions, constant(package, 1, 0), algorithm.SETTINGS)
    last = -4 + 0.5 * 1 - 1
    first = (-2 + 0.5 * 1 - 1) + 0.5 * 0.5 * last
    assert [(each.advantage, each.value_target) for each in samples] == [(first, first + 1), (last, last + 1)]


def test_ppos_samples_hold_the_log_probability_that_the_playing_policy_gave(tmp_path):
    with built(tmp_path, recipe="ppo") as package:
        rows = jobs.collect(jobs.initial_weights([0]), 0.1, plain(steps=60), 1, (90, 40), None).rows
        learner = package.slot.module("algorithm.algorithm").build_learner(jobs.the_agent().members[0])
        batch = learner.batch(torch.from_numpy(rows).float(), heads=1)
        log_prob = learner.online(batch.obs).advantages[0].log_softmax(1).gather(1, batch.actions[0])
    assert torch.allclose(log_prob, batch.old_log_prob, atol=0.01)


@pytest.mark.parametrize("recipe", ["default", "grid-dueling", "double-dqn", "template"])
def test_a_restored_learner_goes_on_alike(tmp_path, recipe):
    with built(tmp_path, recipe=recipe) as package:
        build = package.slot.module("algorithm.algorithm").build_learner
        rows = np.random.default_rng(0).uniform(0.1, 1, (8, package.definition.SAMPLE_WIDTH)).astype(np.float32)
        first, second = build(package.agent.members[0]), build(package.agent.members[0])
        first.learn(rows)
        second.restore(first.state())
        assert [first.learn(rows) for _ in range(3)] == [second.learn(rows) for _ in range(3)]


@pytest.mark.parametrize("recipe", ["default", "dqn", "target-dqn", "double-dqn", "a2c", "ppo"])
def test_each_learner_learns_on_the_arena_with_no_teacher(tmp_path, recipe):
    """All traffic is on phase 2, and the network starts with no preference, so it holds phase 0."""
    demand = {"vehicles_per_hour": 1500, "split": {128: 1, 127: 1, 163: 1}}
    scenario = load_scenario("default").changed({"steps": 150, "roads": {"lane_length": 60}, "demand": demand})
    changes = {"network.hidden": [16, 16], "learner.rate": 0.005, "learner.discount": 0.9, "learner.batch": 64}
    with built(tmp_path, changes | {"learner.multi_step": 1 if recipe == "ppo" else 3}, recipe):
        torch.set_num_threads(1)
        weights, on_policy = jobs.initial_weights([0]), jobs.declare().on_policy
        weights["advantage.weight"][:] = 0
        member, games = jobs.Learned({}, weights, weights), []
        before = jobs.validate(weights, scenario, seeds.VALIDATION[0], False).platform_score
        for game in range(24):
            games.append(jobs.collect(member.online, 0.3, scenario, seeds.TRAINING[game], (90, 40), None).rows)
            rows, updates = (games[-1], 3) if on_policy else (np.concatenate(games), 15)
            member = jobs.learn(member, rows, updates, 1, game / 24, [game])
        after = jobs.validate(member.online, scenario, seeds.VALIDATION[0], False).platform_score
    assert before < 2400
    assert after > 2650
