# docs/baselines.md explains the first four settings.
controller: advanced-max-pressure
min_green: 1
interval: 0
max_red: 90.6
braking: 10.4
reach: 3.68       # the green phase's demand is its vehicles this many seconds away,
weight: 11.6      # times this
queue_reach: 4.2  # a red phase's pressure counts vehicles that stand, or are this many seconds away
