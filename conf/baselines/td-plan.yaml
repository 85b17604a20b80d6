# Written by signalkit tune.
# 40 trials (28 pruned, 0 failed) played 303 games. On 30 fresh games, trial 38 gained +6.8 ±21.3 on the
# starting point: ahead, but too close to call.
controller: td-plan
saturation_flow: 1720.0
memory: 39
library: variable-graded
near_equal: 0.188
