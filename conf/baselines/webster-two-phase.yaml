# Written by signalkit tune.
# 40 trials (30 pruned, 0 failed) played 246 games. On 30 fresh games, trial 39 gained +8.3 ±11.4 on the
# starting point: ahead, but too close to call.
controller: webster
saturation_flow: 3190.0
memory: 39
lost_seconds: 7.83
min_green: 5
max_cycle: 110
