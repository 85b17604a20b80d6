baseline: webster
objective: platform
trials: 40
games: 3
confirm_games: 6
parameters:
  saturation_flow: {low: 600, high: 2600}
  lost_seconds: {low: 1, high: 8}
  min_green: {low: 2, high: 12, whole: true}
  max_cycle: {low: 40, high: 140, whole: true}
  memory: {low: 30, high: 600, whole: true, log: true}
