# Written by signalkit tune.
# 40 trials (26 pruned, 0 failed) played 504 games. On 42 fresh games, trial 36 gained +44.8 ±42.5 on the
# starting point: confirmed.
controller: webster
saturation_flow: 2020.0
memory: 68
lost_seconds: 4.01
min_green: 5
max_cycle: 82
