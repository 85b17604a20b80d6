# The 2024 write-up's method: a four-channel grid, two heads, Dueling DQN, a normalised four-term reward whose
# weights adapt, a soft update, and a vote of three. The sizes, the normalisation and the rule for adapting are ours.
features: [position, speed, acceleration, waiting]
cells: [5, 10, 15, 20, 25, 30, 35, 40, 45, 50, 55, 60, 65, 70, 75, 80, 85, 90, 95, 100]
durations: [3, 5, 8, 12]
network: {name: dense, hidden: [128, 64], activation: relu, dueling: true}
reward:
  terms: {wait: 0.25, queue: 0.25, delay: 0.25, pressure: 0.25}
  normalise: true
  adapt: 0.001
learner: {target: double, tau: 0.001, discount: 0.98, multi_step: 4, gap: 0, optimizer: adam, rate: 0.001, batch: 256}
training: {replay: 50000, replay_ratio: 12}
teacher: {name: null}
