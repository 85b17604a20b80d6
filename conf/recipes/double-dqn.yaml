# Double DQN (van Hasselt et al., 2016).
extends: target-dqn
learner: {target: double}
