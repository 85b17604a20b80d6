# Written by signalkit tune.
# 40 trials (35 pruned, 0 failed) played 222 games. On 30 fresh games, trial 13 gained +9.1 ±16.0 on the
# starting point: ahead, but too close to call.
controller: scats
saturation_flow: 1520.0
memory: 67
least_split: 0.392
most_split: 0.62
band:
- 0.85
- 0.95
cycle_step: 3
min_cycle: 35
max_cycle: 110
lost_seconds: 5
