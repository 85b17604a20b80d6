# The words of `signalkit experiment`, for its page, its tables and the terminal.
experiment.title: ["Did my idea help?", 我的改动有用吗？]
experiment.objective.platform: [platform score, 平台公式得分]
experiment.objective.score: [score, 得分]
experiment.objective.scores: [mean of the two scores, 两种得分的平均值]
experiment.objective.trip-delay: [trip delay (s), 行程延误（秒）]
experiment.variant: [variant, 方案]
experiment.gain: [gain, 提升]
experiment.margin: [margin, 误差范围]
experiment.verdict: [verdict, 结论]
experiment.better: [better, 更好]
experiment.worse: [worse, 更差]
experiment.unclear: [unclear, 尚不明确]
experiment.is_better: ["{name} is better than the base: {gain}.", "{name} 优于基准方案（base）：{gain}。"]
experiment.is_worse: ["{name} is worse than the base: {gain}.", "{name} 不如基准方案（base）：{gain}。"]
experiment.is_unclear:
  - "It is unclear whether {name} helps: {gain}."
  - "还不能确定 {name} 是否有用：{gain}。"
experiment.none_better: [No variant is clearly better than the base., 没有哪个方案明显优于基准方案（base）。]
experiment.size:
  - "Seeds: {seeds}. Training games for each seed: {games}. Test games for each seed: {tests}."
  - "{seeds} 个随机种子；每个种子训练 {games} 局，测试 {tests} 局。"
experiment.interval:
  - A positive gain is good. Gain ± margin is a 95% confidence interval over both seeds and games.
  - 提升为正表示更好。“提升 ± 误差范围”是 95% 置信区间，同时包含训练和对局的随机性。
experiment.several:
  - The margins are widened so that all {count} intervals hold together (Bonferroni's correction).
  - 误差范围已按 Bonferroni 方法放宽，使 {count} 个区间同时成立。
experiment.identical:
  - "{name} scored exactly the same as the base with every seed. The change has no effect on these trainings."
  - "{name} 在每个种子上的成绩都与基准方案完全相同，说明这项改动对这些训练没有影响。"
experiment.more:
  - "{name}: to find a difference of {size}, use --seeds {seeds} (about {minutes} more min on one core)."
  - "{name}：要分辨 {size}的差距，请使用 --seeds {seeds}（单核约需再运行 {minutes} 分钟）。"
experiment.other_objective:
  - "{name} trains for {objective}, but it is measured like the base. To measure {objective}, name that as the base's objective."
  - "{name} 的训练目标是 {objective}，但仍按基准方案的目标评分。若要按 {objective} 评分，请把它设为基准方案的目标。"
experiment.timeouts:
  - "{name}: {count} of the test games timed out. Such a game has a very bad score, so the margin is wide."
  - "{name}：有 {count} 局测试超时。超时的对局成绩极差，因此误差范围较大。"
experiment.gains: [Gain over the base, 相对基准方案的提升]
experiment.gains_help:
  - The line is the interval, and each small dot is one seed. The verdict is unclear if the line crosses zero.
  - 横线是置信区间，每个小点代表一个随机种子。横线跨过零时，结论为“尚不明确”。
experiment.curves_help:
  - The mean result on test games during training. The band is a 95% confidence interval over the seeds.
  - 训练过程中在测试对局上的平均成绩。色带是各随机种子的 95% 置信区间。
experiment.training_games: [training games, 训练局数]
experiment.full_run: [Train the winner in full, 完整训练胜出的方案]
experiment.changes: [What each variant changes, 各方案的改动]
experiment.other_code: [Its code differs from the base's., 代码与基准方案不同。]
experiment.method: [Method, 方法]
experiment.method.pairs:
  - >-
    With each seed, the base and every variant were trained on the same traffic. Their models then played the same test
    games, which no training had seen. Each seed has its own test games and gives one difference. The gain is the mean of
    these differences, with Student's t interval.
  - 对每个随机种子，基准方案和各方案都在相同的车流上训练，再在相同的、训练中从未出现过的对局上测试。每个种子使用各自的测试对局，并给出一个差值。提升是这些差值的平均值，置信区间按 t 分布计算。
experiment.method.short:
  - These trainings are short, so they favour ideas that learn quickly. A long run may give a different order.
  - 这些训练都很短，因此对学得快的方案更有利。长时间训练的结果可能不同。
experiment.method.scenarios: ["Test scenarios: {names}.", "测试场景：{names}。"]
experiment.method.start: ["Every training started from {name}.", "所有训练都从 {name} 开始。"]
