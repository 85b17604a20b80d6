# DQN with a target network that is copied at intervals (Mnih et al., 2015).
extends: dqn
learner: {target: target, hard_update_every: 50}
