# Training takes these in turn. Light traffic on short lanes comes more often than the ranges alone would give it:
# it is quick to simulate, and a mistake costs most points there.
base: ranges
scenarios:
  normal:
  light: {roads: {lane_length: [100, 400]}, demand: {vehicles_per_hour: [500, 1400]}}
  weather: {env_conf: {weather: -1, rush_hour: -1}, roads: {lane_length: [100, 500]}}
  any-speed:
    env_conf: {speed_limit: -1, speeding_cars_rate: -1}
    roads: {lane_length: [100, 500]}
    drivers: {braking: [2.5, 9]}  # how late drivers still stop for a yellow
  platform-like:
    extends: default
    env_conf: {weather: -1, rush_hour: -1}
    roads: {lane_length: [300, 700], yellow: [2.5, 4]}
    drivers: {acceleration: [2.5, 4.5], patience: null}  # a driver who gives up would look like relief
  accident:
    env_conf: {speeding_cars_rate: 1, traffic_accidents: {random_count: 2}}
    demand: {vehicles_per_hour: [500, 1800]}
  anything:
    env_conf:
      weather: -1
      rush_hour: -1
      speed_limit: -1
      speeding_cars_rate: -1
      traffic_accidents: {random_count: 1}
      traffic_control: {random_count: 2}
    roads: {lane_length: [100, 500]}
    demand: {vehicles_per_hour: [500, 1600]}
