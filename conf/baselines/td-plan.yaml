# Written by signalkit tune.
# 60 trials (41 pruned, 0 failed) played 453 games. On 30 fresh games, trial 53 gained +0.7 ±14.3 on the
# starting point: ahead, but too close to call.
controller: td-plan
saturation_flow: 1250.0
memory: 61
library: variable-graded
near_equal: 0.555
