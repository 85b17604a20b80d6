# The textbook's DQN (Mnih et al., 2013): no target network, no teacher, and none of the default's other additions.
network: {name: phase-shared, dueling: false, activation: relu}
learner:
  target: none
  squash: false
  gap: 0
  huber: 1
  optimizer: adam
  rate: 0.001
  rate_decay: 0
  weight_decay: 0
  averaging: 1
  discount: 0.97
exploration: {start: 1, end: 0.03, fraction: 0.1}
teacher: {name: null}
training: {members: 1, seconds_per_member: 120, replay_ratio: 16}
