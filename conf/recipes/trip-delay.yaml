# For a junction of your own: train for the mean time that a trip loses, instead of the contest's scores.
features: [acceleration, departures, stopping, postponing, exchange, each_lane, queues, junction, inside, signal, identity]
durations: [1, 2]  # a new green lasts its minimum anyway
reward:
  terms: {time_loss: 0.03}
learner: {discount: 0.97, huber: 1, rate: 0.0012, tau: 0.15, averaging: 0.004}
teacher: {name: advanced-max-pressure, plays: 0.05, advises: 0.3}
exploration: {start: 0.05, end: 0.02}  # a random switch wastes a yellow and a minimum green
training:
  # An hour of traffic is dear to play, so each game is learned from more often, and few are spent on validation.
  replay_ratio: 24
  validations: 1
  validation_games: 1
  select_on: trip_delay
