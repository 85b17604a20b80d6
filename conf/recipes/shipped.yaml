# The default, for a long run. docs/training.md has the command that makes the kit's own ensemble.
learner: {batch: 512, rate: 0.0018, averaging: 0.001, tau: 0.12}
teacher: {plays: 0.005, advises: 0.8, weight: 0.07}
exploration: {start: 0.06, end: 0.025, fraction: 0.2}
training: {replay: 270000, replay_ratio: 15}
