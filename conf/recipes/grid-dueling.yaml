# The 2024 write-up's method: a four-channel grid, two heads, Dueling DQN, a normalised four-term reward whose
# weights adapt, a soft update, and a vote of three. The write-up gives no more, so the other settings are ours.
features: [position, speed, acceleration, waiting, signal, physics, timing]
cells: [4, 9, 15, 22, 29, 36, 44, 52, 62, 75, 95, 125, 170, 260]
durations: [0, 2, 4]
network: {name: two-heads, dueling: true}
reward:
  terms: {wait: 0.15, queue: 0.15, delay: 0.15, pressure: 0.02}
  normalise: true
  adapt: 0.001
learner: {target: double}
