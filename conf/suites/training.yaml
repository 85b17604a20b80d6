# Training takes these in turn, and validation takes the first ones. Seven of the twelve are like the platform.
# The other five keep the wide ranges, because the platform's real traffic is unknown.
base: platform-ranges
scenarios:
  platform:
  plain: {drivers: {yellow_running: 0}, roads: {sight: null}, demand: {most_vehicles: null}}
  settings: {env_conf: {weather: -1, rush_hour: -1, speeding_cars_rate: 1}, drivers: {yellow_running: 0}}
  prompt: {drivers: {yellow_running: [0, 0.7]}, rules: {action_delay: 0, min_green: 0, min_extension: 0}}
  late: {drivers: {yellow_running: [0, 1]}, rules: {action_delay: [0, 1, 2], min_green: [0, 0, 2, 3]}}
  incidents:
    env_conf: {speed_limit: -1, traffic_accidents: {random_count: 1}, traffic_control: {random_count: 1}}
    drivers: {yellow_running: [0, 1]}
  normal: {extends: ranges}
  any-speed:
    extends: ranges
    env_conf: {speed_limit: -1, speeding_cars_rate: -1}
    roads: {lane_length: [100, 600]}
    drivers: {braking: [2.5, 9]}
  busy:
    demand: {vehicles_per_hour: [900, 2200], most_vehicles: null}
    roads: {lane_length: [150, 500]}
    drivers: {yellow_running: [0, 1]}
  weather: {extends: ranges, env_conf: {weather: -1, rush_hour: -1}, roads: {lane_length: [100, 700]}}
  accident:
    extends: ranges
    env_conf: {speeding_cars_rate: 1, traffic_accidents: {random_count: 2}}
    roads: {lane_length: [100, 700]}
  anything:
    extends: ranges
    env_conf:
      weather: -1
      rush_hour: -1
      speed_limit: -1
      speeding_cars_rate: -1
      traffic_accidents: {random_count: 1}
      traffic_control: {random_count: 2}
    roads: {lane_length: [100, 500]}
    demand: {vehicles_per_hour: [500, 2000]}
