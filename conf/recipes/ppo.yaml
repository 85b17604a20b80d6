# PPO with GAE. It learns only from its latest games, and at first it also imitates the teacher.
learner: {name: ppo, rate: 0.002, averaging: 0.02, entropy: 0.003, gae_lambda: 0.85, weight_decay: 0}
teacher: {weight: 3, temperature: 1, advises: 0.9}
training: {members: 1, seconds_per_member: 120, replay_ratio: 6}
