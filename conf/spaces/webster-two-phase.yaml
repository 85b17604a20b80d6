# Run with --suite two-phase. td-plan, scats and webster-two-phase get the same trials and games.
baseline: webster-two-phase
objective: scores
trials: 40
games: 4
confirm_games: 10
parameters:
  saturation_flow: {low: 900, high: 4000}
  memory: {low: 15, high: 600, whole: true, log: true}
  lost_seconds: {low: 2, high: 10}
  min_green: {low: 5, high: 16, whole: true}
