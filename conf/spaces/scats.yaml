# Run with --suite two-phase. td-plan, scats and webster-two-phase get the same trials and games.
baseline: scats
objective: scores
trials: 40
games: 4
confirm_games: 10
parameters:
  saturation_flow: {low: 900, high: 4000}
  memory: {low: 15, high: 600, whole: true, log: true}
  least_split: {low: 0.25, high: 0.45}
  most_split: {low: 0.55, high: 0.75}
  cycle_step: {low: 1, high: 14, whole: true}
  min_cycle: {low: 26, high: 50, whole: true}
