# docs/baselines.md explains the first four settings.
controller: lookahead
min_green: 1
interval: 0
max_red: 120
braking: 12
horizon: 29.5             # s ahead that it plans for
headway: 0.409            # s between vehicles leaving a queue, beyond the time to drive one's length and gap,
headway_per_lag: 0.3      # plus this share of the time that vehicles are seen to lose in starting
start_loss: 2.4           # s from the start of a green until the line is in use,
start_loss_per_lag: 0.8   # plus this share of that same time minus 2 s
yellow_use: 1             # s of yellow that vehicles still use,
yellow_use_per_stop: 1    # plus this share of the time in which they are seen to be unable to stop, minus 1 s
platoon_gap: 1.65         # in headways; a longer gap begins another platoon
ageing: 4.24              # how much more it costs to hold up a vehicle that is already late
stop_cost: 5.88           # these three are in vehicle-seconds of delay
switch_cost: 2.49
short_switch_cost: 12
early: 1.45               # s by which a switch may come before it is needed
beam: 12                  # plans kept at each level of the search
