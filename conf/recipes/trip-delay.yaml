# For a junction of your own: train for the mean time that a trip loses, instead of the contest's scores.
objective: trip-delay
features:
  [departures, stopping, postponing, exchange, each_lane, queues, junction, inside, bystanders, signal, identity]
durations: [1, 2]  # a new green lasts its minimum anyway
network: {name: phase-shared, hidden: [48, 48, 48]}
reward:
  terms: {time_loss: auto}
# Traffic comes into sight late, so returns are noisy: look less far ahead, and learn more gently.
learner: {discount: 0.97, batch: 512, huber: 1, rate: 0.001, tau: 0.15, averaging: 0.002}
teacher: {name: advanced-max-pressure, plays: 0.03, advises: 0.15, weight: 0.03}
exploration: {start: 0.04, end: 0.02}  # a random switch wastes a yellow and a minimum green
training:
  replay: 300000
  replay_ratio: 14
  validation_games: 2  # an hour of traffic is expensive to play
