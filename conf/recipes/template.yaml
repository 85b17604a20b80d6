# The contest's starter network and features, given a waiting-time reward and a target network that works.
features: [position, speed]
cells: [5, 10, 15, 20, 25, 30, 35, 40, 45, 50, 55, 60, 65, 70, 75, 80, 85, 90, 95, 100]
durations: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19]
network: {name: dense, hidden: [16, 32, 16], activation: relu, dueling: false}
reward:
  terms: {wait: 0.05}
learner:
  target: target
  hard_update_every: 100
  discount: 0.994  # the template's 0.9 for each decision, at about 18 steps a decision
  gap: 0
  squash: false
  huber: 1
  optimizer: rmsprop
  rate: 0.001
  rate_decay: 0
  weight_decay: 0
  batch: 256
  averaging: 1
exploration: {start: 1, end: 0.1, fraction: 0.5}
training: {members: 1, seconds_per_member: 120, replay: 50000, replay_ratio: 32}
teacher: {name: null}
