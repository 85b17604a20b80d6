baseline: lookahead
trials: 60
parameters:
  interval: [0, 1, 2]
  horizon: {low: 15, high: 40}
  headway: {low: 0.4, high: 1.5}
  start_loss: {low: 2, high: 5}
  yellow_use: {low: 0, high: 2}
  platoon_gap: {low: 1, high: 1.8}
  ageing: {low: 0.5, high: 5, log: true}
  stop_cost: {low: 0, high: 8}
  switch_cost: {low: 0, high: 8}
  early: {low: 0, high: 4}
