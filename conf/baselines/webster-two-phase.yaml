# Written by signalkit tune.
# 60 trials (50 pruned, 0 failed) played 342 games. On 30 fresh games, trial 56 gained +60.0 ±15.0 on the
# starting point: confirmed.
controller: webster
saturation_flow: 2590.0
memory: 39
lost_seconds: 6.26
min_green: 7
max_cycle: 110
