# docs/baselines.md explains the first four settings.
controller: max-pressure
min_green: 1
interval: 0
max_red: 117
braking: 6.31
reach: 3.9   # a vehicle counts if it stands, or is this many seconds away
stay: 15.2   # another phase needs this many times the green one's pressure
