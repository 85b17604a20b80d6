# Run with --suite two-phase. td-plan, scats and webster-two-phase get the same trials and games.
baseline: td-plan
objective: scores
trials: 40
games: 4
confirm_games: 10
parameters:
  saturation_flow: {low: 900, high: 4000}
  memory: {low: 15, high: 600, whole: true, log: true}
  near_equal: {low: 0, high: 0.9}
