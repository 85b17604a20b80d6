baseline: lookahead
trials: 60
parameters:
  headway: {low: 0, high: 0.8}
  start_loss: {low: 1.8, high: 3.5}
  start_loss_per_lag: {low: 0.2, high: 1.2}
  yellow_use: {low: 0.5, high: 2}
  platoon_gap: {low: 1, high: 2}
  ageing: {low: 1.5, high: 6, log: true}
  stop_cost: {low: 0, high: 8}
  switch_cost: {low: 0, high: 5}
  short_switch_cost: {low: 5, high: 25}
  early: {low: 0.5, high: 5}
