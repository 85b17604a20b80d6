# Everything that is unknown about the platform. Each game draws one value from each [low, high].
extends: null
junction: contest
env_conf:
  speeding_cars_rate: 0
roads:
  lane_length: [100, 800]   # m
  yellow: [2.5, 5]          # s, rounded up to whole steps; the platform may cut its 3 s to four steps
  turn_speed: [6, 14]       # m/s
  free_turn: 0.25           # the chance that the junction's `free_turns` lanes ignore the signal
  sight: null               # m from the stop line in which vehicles are listed in frames; null for the whole lane
demand:
  vehicles_per_hour: [500, 2400]
  rush_factor: 1.35
  split: {}                 # lane: share; empty gives equal shares
  unevenness: [0, 1.1]      # spread of the random factors on each phase's, arm's and lane's share
  drift: [0, 0.7]           # how far each arm's flow swings during a game
  bunching: [0, 0.6]        # the chance that a vehicle closely follows the one before
  changes: []               # [{second: 300, factors: {lane: factor}}, ...]
  most_vehicles: null       # on the map at once; the others wait in the backlog. null for no limit
drivers:
  following: [Krauss, Krauss, IDM]  # SUMO's car-following models; each game draws one
  acceleration: [1.3, 4.5]  # m/s², of a car
  braking: [3.5, 6]         # m/s²
  startup_delay: [0, 1.2]   # s
  headway: [0.8, 1.6]       # s
  gap: [1.5, 3]             # m, when standing
  imperfection: [0, 0.5]    # SUMO's sigma
  speed_spread: [0, 0.1]    # how much top speeds differ
  lane_changing: 0.7        # the chance that drivers change lanes to get ahead
  yellow_running: 0         # s of yellow in which drivers go on, although they could stop
  patience: null            # s of standing, after which a driver leaves the road for the backlog; null for never
  mix: {car: 100, bus: [0, 8], truck: [0, 10], motorcycle: [0, 10], bicycle: [0, 1.5]}
weather:                    # factors on driving; the platform's are unknown
  sun: {}
  rain: {speed: 0.9, acceleration: 0.85, headway: 1.15}
  snow: {speed: 0.75, acceleration: 0.65, headway: 1.35}
  fog: {speed: 0.82, acceleration: 0.9, headway: 1.3}
rules:
  cut_integers: 0.5         # the chance that integer fields are cut rather than rounded
  zero_seconds: [0, 1]      # what a duration of 0 is taken for; each game draws one. 0 lasts one step
  action_delay: [0]         # steps by which the lights follow the player; each game draws one
  min_green: [0]            # s that a new green lasts at least; each game draws one
  min_extension: [0]        # the same, when the player names the running phase again
  extensions_are_switches: false
