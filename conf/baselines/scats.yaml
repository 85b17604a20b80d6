# Written by signalkit tune.
# 60 trials (47 pruned, 0 failed) played 363 games. On 30 fresh games, trial 21 gained +26.0 ±18.0 on the
# starting point: confirmed.
controller: scats
saturation_flow: 2460.0
memory: 85
least_split: 0.391
most_split: 0.583
band:
- 0.85
- 0.95
cycle_step: 6
min_cycle: 39
max_cycle: 110
lost_seconds: 5
