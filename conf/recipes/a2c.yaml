# Advantage actor-critic. It learns only from its latest games, and at first it also imitates the teacher.
extends: ppo
learner: {name: a2c, multi_step: 5}
training: {replay_ratio: 2}
