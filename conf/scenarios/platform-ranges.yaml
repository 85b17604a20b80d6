# For training: every world of the suite `platform-like`, with a margin around them. Each game is a fresh draw.
# Nobody gives up here, because a driver who leaves would look like a reward for bad play.
extends: ranges
roads:
  lane_length: [150, 750]
  yellow: [2.3, 3.7]        # four to six steps, mostly five
  turn_speed: [8, 14]
  free_turn: 0.15
  sight: [80, 1000]         # shorter than the lanes in about two games of five
demand:
  vehicles_per_hour: [550, 1400]
  split: {11: 3, 10: 3, 9: 3, 8: 5, 129: 3, 128: 3, 127: 3, 126: 5, 23: 3, 22: 3, 21: 3, 20: 5, 163: 4, 162: 5}
  unevenness: [0, 0.7]
  drift: [0, 0.4]
  bunching: [0, 0.55]
drivers:
  following: [Krauss]
  acceleration: [3.5, 12]
  braking: [7, 28]
  startup_delay: [0, 0.3]
  headway: [0.67, 1.2]
  imperfection: [0, 0.05]
  speed_spread: [0, 0.05]
  lane_changing: 0.5
  yellow_running: [0, 2.5]
  mix: {car: 100, bus: [0, 4], truck: [0, 4], motorcycle: [0, 4]}
rules:
  action_delay: [0, 0, 0, 0, 0, 0, 1, 2]
  min_green: [0, 0, 0, 0, 0, 0, 2, 3]
  min_extension: [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 2, 3]
