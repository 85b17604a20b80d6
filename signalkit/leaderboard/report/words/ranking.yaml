# Each line is `key: [English, Chinese]`. This file has the common words, the tables and the definitions.
comma: [", ", 、]
between_sentences: [" ", ""]
seconds: ["{count} s", "{count} 秒"]
metres: ["{count} m", "{count} 米"]
points: ["{count} points", "{count} 分"]
in_seconds: [" (s)", （秒）]
save: [Save figure, 保存图片]

title: [Traffic signal leaderboard, 交通信号控制排行榜]
facts:
  - "Entries: {entries} · Scenarios: {scenarios} · Games per entry: {games} · Seeds: {first}–{last}"
  - "{entries} 个参赛项 · {scenarios} 个场景 · 每项 {games} 局 · 随机种子 {first}–{last}"
local:
  - All entries met the same traffic, simulated locally in SUMO. None of these games was played on the contest platform.
  - 所有参赛项面对相同的车流，均在本地 SUMO 中仿真，并非比赛平台上的成绩。
footer: ["Made by signalkit. Arena version {arena}.", "由 signalkit 生成。仿真环境版本 {arena}。"]

verdict.ahead:
  - "On {measure}, {first} is ahead of {second} by {gap}."
  - "按{measure}，{first} 领先 {second}，差距为 {gap}。"
verdict.close:
  - "On {measure}, {first} and {second} are too close to call: {gap}."
  - "按{measure}，{first} 与 {second} 难分高下：相差 {gap}。"
verdict.equal:
  - "On {measure}, {first} and {second} are equal in every game."
  - "按{measure}，{first} 与 {second} 每局成绩都相同。"
verdict.one_game:
  - "On {measure}, the lead of {first} over {second} is {gap}, but one game is too few to be sure."
  - "按{measure}，{first} 领先 {second} 的差距为 {gap}，但只有一局，不足以下结论。"
verdict.no_games:
  - "On {measure}, {first} and {second} cannot be compared, because there is no game that both finished."
  - "{first} 与 {second} 没有双方都完成的对局，无法按{measure}比较。"
verdict.lost_fewer:
  - "On {measure}, {first} is first because it lost fewer games. {second} is better in the games that both finished."
  - "按{measure}，{first} 因超时或出错的局数较少而排第一；在双方都完成的对局中，{second} 更好。"
only_these_models:
  - "These results are only about the models that played. Training again with another seed gives a different model. To find out whether an idea helps, run:"
  - 以上结论只针对参加对局的这些模型。换一个随机种子重新训练，会得到不同的模型。要判断一个想法是否有效，请运行：

rank_by: [Rank by, 排名依据]
score: [score, 得分]
platform_score: [platform score, 平台公式得分]
trip_delay: [trip delay, 行程延误]
queue: [queue, 排队]
delay: [delay, 延误]
speed: [speed, 速度]
wait: [wait, 等待]
short_switches: [short switches, 过快切换]
lost_games: [lost games, 超时或出错]
longest_wait: [longest wait, 最长等待]
backlog: [backlog, 积压]
timeouts: [timeouts, 超时局数]
interval: [± and ≈, ± 与 ≈]
q_value: [Q-value, Q 值]
importance: [features that weighed most, 影响最大的特征]

ranking: [Ranking, 排名]
ranking_help:
  - Traffic differs a lot between games, so each entry's own interval (±) is wide. Compare entries by the gaps, which are measured in the same games. The plot shows each gap to the first entry, on a logarithmic scale. ≈ marks a gap too small to tell two entries apart.
  - 各局车流差别很大，所以每个参赛项自身的置信区间（±）很宽。比较时请看差距，它是在相同对局中逐局算出的。图中用对数刻度画出各项与第一名的差距。≈ 表示差距太小，无法区分两者。
entry: [Entry, 参赛项]
behind: [Behind the first, 落后第一名]
lead: [Lead over the next, 领先下一名]
run: [trained, 训练模型]
package: [package, 代码包]
baseline: [baseline, 基线]
without_weights: [no weights, 无权重]
failed: ["failed games: {count}", "{count} 局出错"]
noted: ["noted from the real platform: {score}", "用户记录的真实平台得分：{score}"]

lost_points: [Where the points are lost, 分数丢在哪里]
lost_points_help:
  - "Each cell shows the points that one part of the {measure} loses from full marks. The small number is the difference from {first}."
  - "每格是{measure}的某一项比满分少的分数，小字是与 {first} 的差值。"
deciding_term:
  - "The largest part of the gap between {first} and {second} comes from {term}: {points} points."
  - "与 {first} 相比，{second} 主要输在{term}上，这一项多丢了 {points} 分。"
total: [Total, 合计]
more_lost: ["More points lost than the first:", 比第一名多丢的分数：]

scenarios: [By scenario, 分场景成绩]
scenarios_help:
  - "Each cell is the mean of its games (n = {games}). The best entry of a scenario is green, and the small number is the gap to it in the same games. With few games, a small gap may be luck."
  - "每格是 {games} 局的平均值。绿色是该场景的最好成绩，小字是在相同对局中与它的差距。局数较少时，小的差距可能只是偶然。"
behind_best: ["Gap to the best:", 与最好成绩的差距：]
scenario.default: [default, 默认场景]
scenario.ranges: [ranges, 宽范围场景]
scenario.platform-ranges: [platform-ranges, 类平台范围]
scenario.two-phase: [two-phase, 两相位路口]
scenario.typical: [typical, 典型]
scenario.short-lanes: [short-lanes, 短车道]
scenario.long-lanes: [long-lanes, 长车道]
scenario.short-sight: [short-sight, 视距短]
scenario.one-step-late: [one-step-late, 动作晚一步]
scenario.two-steps-late: [two-steps-late, 动作晚两步]
scenario.min-green: [min-green, 最短绿灯]
scenario.min-extension: [min-extension, 最短延长]
scenario.other-drivers: [other-drivers, 其他驾驶模型]
scenario.slow-starts: [slow-starts, 起步慢]
scenario.long-yellow: [long-yellow, 长黄灯]
scenario.one-sided: [one-sided, 车流不均]
scenario.saturated: [saturated, 饱和车流]
scenario.normal: [normal, 正常]
scenario.rush-hour: [rush-hour, 高峰]
scenario.rain: [rain, 雨天]
scenario.snow: [snow, 雪天]
scenario.fog: [fog, 雾天]
scenario.accident: [accident, 事故]
scenario.closure: [closure, 车道封闭]
scenario.rule-breakers: [rule-breakers, 违规车辆]

measures: [Measurements, 各项指标]
measures_help:
  - These are means over each game's steps, and then over the games. The longest wait is the worst in any game. The backlog counts vehicles that had no room to enter the road.
  - 先对每局各步取平均，再对各局取平均。最长等待取所有对局中的最大值。积压指因道路已满而无法驶入的车辆数。
votes_of: ["How the votes of {name} were split:", "{name} 的票数分布："]

definitions: [What the numbers mean, 指标说明]
define.score:
  - Higher is better. The 2024 contest ranked on these three measurements. Its formula is not public, so this one is signalkit's own.
  - 越高越好。2024 年的比赛按这三项指标排名，但公式没有公开，这里的公式由 signalkit 自行设定。
define.platform_score:
  - Higher is better, and full marks are 3000. This is the contest platform's formula, applied to local games.
  - 越高越好，满分 3000。这是比赛平台的计分公式，用于本地仿真的对局。
define.trip_delay:
  - The seconds that a vehicle loses over its whole trip, compared with an empty road. It is the mean of all trips, and lower is better.
  - 与道路畅通时相比，一辆车全程多花的秒数，对所有行程取平均。越低越好。
define.queue:
  - The number of vehicles that stand (0.1 m/s or less) on the entry lanes.
  - 进口道上停着的车辆数（车速不超过 0.1 米/秒）。
define.delay:
  - The seconds that each vehicle on the entry lanes has lost so far, compared with driving at top speed. It is the mean of those vehicles.
  - 进口道上的每辆车与全速行驶相比，到目前为止损失的秒数，对这些车取平均。
define.wait:
  - The seconds that each vehicle on the entry lanes has stood so far. It is the mean of those vehicles.
  - 进口道上的每辆车到目前为止停车的秒数，对这些车取平均。
define.speed:
  - The speed of each vehicle on the entry lanes divided by the speed limit, up to 1. It is the mean of those vehicles.
  - 进口道上每辆车的速度与限速之比（最大为 1），对这些车取平均。
define.short_switches:
  - The number of greens in a game that start less than 8 s after the start of the previous green.
  - 一局中，与上一次绿灯的开始时间相隔不到 8 秒的绿灯次数。
define.lost_games:
  - A game scores 0 if the entry fails, or if too many vehicles stand for too long (a timeout).
  - 参赛项出错，或停车过多且持续过久（超时），该局记 0 分。
define.interval:
  - ± gives a 95% confidence interval over the games. ≈ means that the interval of a gap includes 0.
  - ± 表示按各局成绩计算的 95% 置信区间。≈ 表示差距的置信区间包含 0。
define.q_value:
  - A model's estimate of the future reward if it chooses that phase now. Each model votes for its highest value. For a policy learner such as PPO, the values are its preferences (logits).
  - 模型对“现在选择该相位能得到多少未来奖励”的估计。每个模型把票投给值最大的相位。对于 PPO 等策略梯度算法，这些值表示模型的偏好（logits）。
define.importance:
  - A feature's effect is how much the best phase's lead in Q-value would fall if that feature were 0. A positive effect supports the best phase, and a negative one speaks against it.
  - 把某个特征置为 0 后，最优相位在 Q 值上的领先幅度减少多少，就是它的影响。正值表示它支持该相位，负值表示反对。
