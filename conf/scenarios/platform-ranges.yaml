# For training: every world of the suite `platform-like`, with a margin around them. Each game is a fresh draw.
# Nobody gives up here, because a driver who leaves would look like a reward for bad play.
extends: ranges
roads:
  lane_length: [200, 750]
  yellow: [2.3, 3.7]        # four to six steps, mostly five
  turn_speed: [8, 14]
  free_turn: 0.15
  sight: [80, 1000]         # shorter than the lanes in about two games of five
demand:
  vehicles_per_hour: [550, 1300]
  split: {11: 5, 10: 5, 9: 5, 8: 11, 129: 6, 128: 6, 127: 6, 126: 9, 23: 5, 22: 5, 21: 5, 20: 11, 163: 6, 162: 9}
  unevenness: [0, 0.6]
  drift: [0, 0.4]
  bunching: [0, 0.65]
  most_vehicles: [16, 70]   # low enough to matter in about one game of five
drivers:
  following: [Krauss]
  acceleration: [3.5, 12]
  braking: [7, 28]
  startup_delay: [0, 0.25]
  headway: [0.667, 1.2]
  imperfection: [0, 0.05]
  speed_spread: [0, 0.05]
  lane_changing: 0.5
  yellow_running: [0, 2.5]
  mix: {car: 100, bus: [0, 4], truck: [0, 4], motorcycle: [0, 4]}
rules:
  action_delay: [0, 0, 0, 0, 0, 0, 1, 2]
  min_green: [0, 0, 0, 0, 0, 0, 2, 3]
  min_extension: [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 2, 3]
