# docs/baselines.md explains the first four settings.
controller: actuated
min_green: 2
interval: 0
max_red: 90
braking: 9
gap: 3               # the green goes on while a vehicle is this many seconds away,
queue_reach: 20      # or this many metres
call: 6              # a vehicle calls for green from this many seconds away
max_green: 40
order: longest-wait  # of the phases that call: cyclic, busiest or longest-wait
