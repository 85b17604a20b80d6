# docs/baselines.md explains the first four settings.
# A rule is a sum of terms over a phase's lanes. A term is `weight` times a `measure` of the vehicles within `reach`
# seconds of the line. It counts only if the first vehicle is within `if_within` seconds.
# The measures are vehicles, standing, moving, nearness, delay, any and nothing.
controller: pi-light
min_green: 2
interval: 0
max_red: 90
braking: 9
priority:  # of a red phase
  first: {measure: any, weight: 1, reach: 15.1, if_within: 6.16}
  second: {measure: standing, weight: 0.464, reach: 15}
hold:      # of the green one
  first: {measure: nearness, weight: 6.59, reach: 4, if_within: 2.49}
  second: {measure: moving, weight: 1.31, reach: 5.3}
