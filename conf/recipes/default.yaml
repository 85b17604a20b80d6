# Every setting, with its default. Another recipe only needs to name what it changes.
extends: null

# What to train for: platform (the platform's score), score (queue, delay and speed), scores (the mean of those two)
# or trip-delay. It sets the `auto` weights of the reward, and it decides which checkpoint is the best.
objective: platform

# Functions in feature/features.py and feature/forecasts.py.
features: [acceleration, waiting, departures, stopping, slack, postponing, queues, signal, physics, timing, traffic_level]
cells: [8, 16, 28, 45, 70, 110, 170, 260]  # where the grid's cells end, in m from the stop line
durations: [0, 2, 4, 8]                    # the seconds of green that a member may ask for; 0 extends it by one step
longest_red: 120                           # s at red after which a queue is served, whatever the vote; or null

network:
  name: pairwise       # or phase-shared, two-heads, dense, or your own in agent/model/model.py
  hidden: [64, 64, 64]
  activation: silu     # or relu, tanh or gelu
  dueling: true
  reads: null          # phases or lanes; null uses what the network declares

reward:
  # Functions in feature/rewards.py. `auto` is the slope of the objective at each game's own level of traffic, and 0
  # for a term that the objective does not count. A number is a fixed weight, in points for each step.
  terms: {queue: auto, delay: auto, wait: auto, speed: auto, short_switch: auto, time_loss: auto, decision: 0.04}
  duration_terms: null  # the duration head's own weights, for a network with two heads; null uses the same
  normalise: false      # divide each term by its usual size
  adapt: 0              # how fast weight moves to the term that has improved least, for each update

learner:
  name: dqn            # or ppo, a2c, or your own in agent/algorithm/algorithm.py
  discount: 0.99       # for each step
  multi_step: 1        # decisions in a sample (n-step returns)
  batch: 256
  optimizer: soap      # or adam or rmsprop
  rate: 0.003          # the learning rate
  rate_decay: 0.95     # the share of the learning rate that is gone by the end
  weight_decay: 0.1    # each update shrinks the weights by this times the learning rate
  averaging: 0.01      # the weights that are kept follow the online ones at this rate; 1 keeps the online ones
  squash: true         # value rescaling: learn values on a square-root scale
  # For dqn:
  target: target       # target (a target network), double (Double DQN) or none
  tau: 0.25            # of the soft target update
  hard_update_every: 0 # if above 0, copy the weights after this many updates instead
  gap: 0.8             # advantage learning: how much to widen the gap to the best action; 0 for plain Q-learning
  huber: 0.3           # errors beyond this count linearly
  # For ppo and a2c:
  entropy: 0.01        # the weight of the entropy bonus
  clip: 0.2            # ppo's ε
  gae_lambda: 0.9      # ppo's λ

exploration: {start: 0.08, end: 0.03, fraction: 0.3}  # dqn's chance of a random action, and when it reaches its end

teacher:               # imitation gives training its start. A run that starts --from another has no teacher
  name: planner        # or a baseline, or null to learn from rewards alone. On a SUMO network, lookahead replaces planner
  plays: 0.03          # the share of training in which the teacher plays the games
  advises: 1           # the share of training over which its advice fades to nothing
  updates: 1000        # the advice takes at least this many updates to fade, so that a short run is steady
  weight: 0.1          # of the imitation loss, beside the learner's own loss
  temperature: 0.2     # about how far the teacher's choice is pushed above the others

training:
  suite: training
  members: 3
  seconds_per_member: 40  # unless --minutes or --games is given
  replay: 200000          # samples; the members share them
  replay_ratio: 20        # how often each member learns from each sample
  gridlock: [90, 40]      # a training game ends when this many vehicles have stood for this many steps
  validations: 10         # besides one at the start; 0 keeps the last weights without validating
  validation_games: null  # null is 6 for a default run, and more for a longer one
  baseline: lookahead     # it plays the validation games too, for comparison

fine_tuning:           # for a run that starts --from another
  rate_factor: 0.3     # on the learning rate
  warm_up: 0.15        # the share of the run that only fills the replay pool

platform:
  fine_tune: false     # whether a training task on the platform changes the weights

own: {}                # any settings for your own code, which reads them as RECIPE["own"]
