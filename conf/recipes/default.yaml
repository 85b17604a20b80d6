# Every setting, with its default. Another recipe need only name what it changes.
extends: null

# Functions in feature/features.py.
features: [acceleration, waiting, departures, stopping, postponing, queues, junction, signal, physics]
cells: [8, 16, 28, 45, 70, 110, 170, 260]  # where the grid's cells end, in m from the stop line
durations: [0, 2, 4]                       # the seconds of green that a member may ask for; 0 extends it by one step
longest_red: 120                           # s at red after which a queue is served, whatever the vote; or null

network:
  name: phase-shared   # or dense; classes in agent/model/model.py
  hidden: [64, 64, 64]
  activation: silu     # or relu
  dueling: true
  reads: null          # phases or lanes; by default lanes for dense, otherwise phases

reward:
  # Functions in feature/rewards.py. These weights are the slope of the mean of the two scores, in thousands of
  # points, at a delay of 6 s, a queue of 4 and a wait of 3 s. A short switch counts less than its 0.75, because it
  # pays only in lighter traffic, where the other slopes are steeper.
  terms: {queue: 0.05, delay: 0.04, wait: 0.033, speed: 0.5, short_switch: 0.55, decision: 0.06}
  duration_terms: null  # the duration head's own weights; by default the same
  normalise: false      # divide each term by its usual size
  adapt: 0              # how fast weight moves to the term that lags most, for each update

learner:
  name: dqn            # or a2c
  target: target       # double, target or none
  tau: 0.25            # of the soft target update
  hard_update_every: 0 # if above 0, copy the weights after so many updates instead
  discount: 0.99       # for each step
  multi_step: 1        # decisions in a sample
  squash: true         # learn values on a square-root scale
  gap: 0.8             # advantage learning: how much to widen the gap to the best action; 0 for plain Q-learning
  huber: 0.3           # errors beyond this count linearly
  optimizer: soap      # or adam or rmsprop
  rate: 0.003
  rate_decay: 0.95     # the share of the rate that is gone by the end
  weight_decay: 0.1    # each update shrinks the weights by this times the rate
  averaging: 0.01      # the weights that are kept follow the online ones at this rate; 1 keeps the online ones
  batch: 512
  entropy: 0.01        # a2c only

exploration: {start: 0.08, end: 0.03, fraction: 0.3}  # the chance of a random action, and when it reaches its end

teacher:               # a baseline that gives training its start; a run started --from another has none
  name: lookahead      # null to learn from nothing
  plays: 0.08          # the share of training in which it plays the games
  advises: 0.5         # the share of training over which its advice fades to nothing
  updates: 1000        # but it takes at least so many updates to fade, or a short run would end before it is steady
  weight: 0.15         # of the advice, beside the learner's own loss
  temperature: 0.2     # about how far its choice is pushed above the others

training:
  suite: training
  members: 3
  seconds_per_member: 40  # unless --minutes or --games is given
  replay: 200000          # samples; the members share them
  replay_ratio: 14        # how often each member learns from each sample
  gridlock: [90, 40]      # a training game ends once so many vehicles have stood for so many steps
  validations: 2
  validation_games: 7
  select_on: scores       # the mean of the two scores, or trip_delay

platform:
  fine_tune: false     # whether a training task on the platform changes the weights

own: {}                # any settings for your own code, which reads them as RECIPE["own"]
