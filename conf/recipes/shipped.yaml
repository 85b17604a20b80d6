# The default, for a long run. The kit's own ensemble is: python train.py --recipe shipped --games 1500 --seed 1
learner: {rate: 0.0015, averaging: 0.001, tau: 0.12}
teacher: {plays: 0.01, advises: 0.08, weight: 0.03}
exploration: {start: 0.06, fraction: 0.2}
training: {replay: 400000, replay_ratio: 20}
