# The replay. The keys that start with `player.` are sent to its script.
replay: [Replay, 对局回放]
worst_game:
  - "This is the worst game of {name} on {measure}: scenario {scenario}, seed {seed}. It is paused at its longest queue."
  - "这是 {name} 按{measure}成绩最差的一局：场景“{scenario}”，随机种子 {seed}。画面暂停在它排队最长的时刻。"
chosen_game:
  - "This game is scenario {scenario}, seed {seed}. It is paused at the longest queue of {name}."
  - "场景“{scenario}”，随机种子 {seed}。画面暂停在 {name} 排队最长的时刻。"
other_entries: ["To replay two other entries, evaluate only those two.", 要回放另外两个参赛项，请只评测那两项。]
play: [Play, 播放]
back: [Previous, 上一个]
forward: [Next, 下一个]
stops: [Where ‹ and › stop, ‹ 与 › 的停靠位置]
stop_at_changes: [‹ › phase changes, ‹ › 相位切换]
stop_at_all: [‹ › all decisions, ‹ › 每次决策]
time: [Time, 时间]
time_axis: ["Time (minutes:seconds)", "时间（分:秒）"]
pace: [Playing speed, 播放速度]
zoom: [Width of the view, 视野宽度]
standing: [Standing, 停车数]
waited: [Waited, 已等待]
rule_breaker: [Rule-breaker, 违规车辆]
wreck: [Wreck, 事故]
closure: [Closed lane, 车道封闭]
incident.wreck: ["Wreck on lane {lane} ({arm}), {distance} m from the stop line", "{arm}进口 {lane} 号车道发生事故，距停止线 {distance} 米"]
incident.closure: ["Lane {lane} ({arm}) is closed", "{arm}进口 {lane} 号车道封闭"]
lane_queue: [Queue in the timeline, 时间轴上的排队数]
yellow: [Yellow, 黄灯]
timed_out: [timed out, 超时]
not_finished: [failed, 出错]
own_programme: [The junction's own signal programme controls the lights., 信号灯由路口自带的配时方案控制。]
copy_command: [Copy, 复制]
costly: ["When {name} lost most to {rival} ({measure})", "{name} 相对 {rival} 失分最多的时段（{measure}）"]
costly_moment: ["lost {points} points, mostly on {term}", "多丢 {points} 分，主要因为{term}"]
nothing_lost: [It was not behind at any time., 它在任何时段都没有落后。]

phase: [phase, 相位]
named_phase: ["phase {phase} ({name})", "相位 {phase}（{name}）"]
movement: ["{arms} {turns}", "{arms}{turns}"]
north: [north, 北]
south: [south, 南]
east: [east, 东]
west: [west, 西]
north-south: [north–south, 南北]
east-west: [east–west, 东西]
straight: [straight, 直行]
left: [left, 左转]
right: [right, 右转]
u_turn: [U-turn, 掉头]

action.change:
  - "The signal changes from {old} to {new}. The action asks for {seconds} s of green."
  - "信号从{old}切换到{new}，请求绿灯 {seconds} 秒。"
action.extend: ["The signal stays in {new}. The action asks for {seconds} s more.", "{new}保持绿灯，请求延长 {seconds} 秒。"]
action.extend_by_zero:
  - "The signal stays in {new}. The action asks for 0 s, to decide again as soon as possible."
  - "{new}保持绿灯，请求 0 秒，以便尽快再做一次决策。"
reason.all: ["All {members} models voted for it.", "{members} 个模型一致选择该相位。"]
reason.majority: ["{count} of the {members} models voted for it.", "{members} 个模型中有 {count} 个选择该相位。"]
reason.tie: [The vote was a tie. This phase was drawn at random from the tied ones., 投票出现平局，该相位是从并列的相位中随机抽取的。]
reason.red_cap:
  - "The red cap decided, and not the vote: a lane had waited at red for the longest time allowed."
  - 这次决策来自红灯时长上限，而不是投票：有车道等红灯的时间已达到上限。
reason.mean: ["The duration is the rounded mean of their choices ({asked} s).", "时长是它们所选时长（{asked} 秒）的平均值，四舍五入。"]
reason.zero_new_green:
  - "The vote gave 0 s, but a new green gets at least {seconds} s."
  - "投票结果是 0 秒，但新的绿灯至少要有 {seconds} 秒。"
reason.zero_lasts_long:
  - "The vote gave 0 s, but the agent sends {seconds} s, because it has seen 0 s last longer than that in this game."
  - "投票结果是 0 秒，但智能体发现本局中 0 秒的实际时长更长，所以改发 {seconds} 秒。"

player.play: [Play, 播放]
player.pause: [Pause, 暂停]
player.when: ["Step {step} ({time}).", "第 {step} 步（{time}）"]
player.green: ["Phase {phase} is green", "相位 {phase} 绿灯"]
player.changing: ["Changing from {old} to {new}", "切换中：{old} → {new}"]
player.between: [Between greens, 相位过渡中]
player.model: ["Model {number}", "模型 {number}"]
player.q_value: [Q-value of each phase, 各相位的 Q 值]
player.votes: [Votes, 投票]
player.vote: ["✓ {seconds} s", "✓ {seconds} 秒"]
player.wreck: ["Wreck, lane {lane}, {distance} m", "事故：{lane} 号车道，{distance} 米"]
player.closure: ["Lane {lane} closed", "{lane} 号车道封闭"]
