# Eight different worlds, each fitted to the results seen on the platform (docs/scenarios.md). Any could be the real one.
base: default
scenarios:
  normal:
  short-lanes:
    roads: {lane_length: 310, yellow: 2.5}
    demand:
      vehicles_per_hour: 880
      bunching: 0.5
      split: {11: 7, 10: 7, 9: 7, 8: 12, 129: 5, 128: 5, 127: 5, 126: 7, 23: 7, 22: 7, 21: 7, 20: 12, 163: 7, 162: 7}
    drivers: {acceleration: 11, braking: 25, headway: 0.67, gap: 2, lane_changing: 0, patience: 85}
    rules: {cut_integers: 1, zero_seconds: 1}
  long-lanes:
    roads: {lane_length: 660}
    demand:
      vehicles_per_hour: 900
      most_vehicles: 22
      bunching: 0.1
      split: {11: 3, 10: 3, 9: 3, 8: 11, 129: 7, 128: 7, 127: 7, 126: 15, 23: 4, 22: 4, 21: 4, 20: 11, 163: 7, 162: 15}
    drivers: {acceleration: 8, braking: 18, headway: 0.7, yellow_running: 2, patience: 190}
    rules: {cut_integers: 1}
  short-sight:
    roads: {lane_length: 540, sight: 120}
    demand:
      vehicles_per_hour: 860
      most_vehicles: 21
      split: {11: 5, 10: 5, 9: 5, 8: 9, 129: 8, 128: 8, 127: 8, 126: 9, 23: 5, 22: 5, 21: 5, 20: 9, 163: 8, 162: 9}
    drivers: {acceleration: 4, braking: 9, startup_delay: 0.2, headway: 1.1, patience: 140}
    rules: {zero_seconds: 1}
  one-step-late:
    roads: {lane_length: 480}
    demand: {vehicles_per_hour: 890, most_vehicles: 19, bunching: 0.2, split: {}}
    drivers: {acceleration: 7, braking: 16, yellow_running: 1.5, lane_changing: 0, patience: 140}
    rules: {action_delay: 1, cut_integers: 1}
  two-steps-late:
    roads: {lane_length: 580, yellow: 2.5, sight: 200}
    demand:
      vehicles_per_hour: 760
      bunching: 0.25
      split: {11: 6, 10: 6, 9: 6, 8: 17, 129: 4, 128: 4, 127: 4, 126: 8, 23: 5, 22: 5, 21: 5, 20: 17, 163: 4, 162: 8}
    drivers: {acceleration: 9, braking: 21, patience: 140}
    rules: {action_delay: 2, zero_seconds: 1}
  min-green:
    roads: {lane_length: 380}
    demand:
      vehicles_per_hour: 870
      bunching: 0.3
      split: {11: 7, 10: 7, 9: 7, 8: 15, 129: 4, 128: 4, 127: 4, 126: 6, 23: 7, 22: 7, 21: 7, 20: 15, 163: 4, 162: 6}
    drivers: {acceleration: 5, braking: 11, yellow_running: 2.2, patience: 105}
    rules: {min_green: 3, cut_integers: 1}
  min-extension:
    roads: {lane_length: 590, free_turn: 1}
    demand:
      vehicles_per_hour: 1000
      most_vehicles: 21
      bunching: 0
      split: {11: 5, 10: 5, 9: 5, 8: 13, 129: 6, 128: 6, 127: 6, 126: 11, 23: 5, 22: 5, 21: 5, 20: 13, 163: 6, 162: 11}
    drivers: {acceleration: 6, braking: 14, headway: 1, lane_changing: 0, patience: 175}
    rules: {min_green: 2, min_extension: 2, zero_seconds: 1}
