# The most typical world of the suite `platform-like`. docs/scenarios.md shows how well it fits the platform's results.
extends: ranges
roads:
  lane_length: 470
  yellow: 3
  turn_speed: 10
  free_turn: 0
demand:
  vehicles_per_hour: 790
  # A quarter for each phase, shared equally among its lanes.
  split: {11: 2, 10: 2, 9: 2, 8: 6, 129: 3, 128: 3, 127: 3, 126: 6, 23: 2, 22: 2, 21: 2, 20: 6, 163: 3, 162: 6}
  unevenness: 0
  drift: 0
  bunching: 0.35
drivers:
  following: [Krauss]
  acceleration: 6.5
  braking: 15
  startup_delay: 0
  headway: 0.8
  gap: 2.5
  imperfection: 0
  speed_spread: 0
  lane_changing: 1
  patience: 110  # the platform's queues stop growing under bad play; how it does that is unknown
  mix: {car: 100}
rules:
  cut_integers: 0
  zero_seconds: [0]
