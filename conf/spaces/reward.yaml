# Fixed weights for the reward. The search starts from the recipe's `auto` weights, and tries to beat them.
recipe: default
trials: 30
parameters:
  reward.terms.queue: {low: 0.02, high: 0.2, log: true}
  reward.terms.delay: {low: 0.02, high: 0.2, log: true}
  reward.terms.wait: {low: 0.02, high: 0.25, log: true}
  reward.terms.short_switch: {low: 0, high: 3}
