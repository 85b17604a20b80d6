# The learning curves and the method.
curves: [Learning curves, 学习曲线]
curves_help:
  - During training, a run plays the same validation games again and again. They are not the games of this ranking. A dashed line is a baseline in those games. A band shows the range of a run's models, if they were measured separately.
  - 训练过程中会反复用同一组验证对局来检验模型，这些对局与本排行榜的不同。虚线是基线在验证对局中的成绩。如果各模型是分别记录的，阴影表示它们的范围。
other_games:
  - Some runs in one chart were validated on different games. Compare each with its own baseline, and not with the others.
  - 同一张图中，有些训练使用的验证对局不同。请分别与各自的基线比较，不要直接互相比较。
games_played: [Training games for each model, 每个模型的训练局数]
curve.validation: ["validation: {objective}", "验证：{objective}"]
second_half: ["the second half, enlarged", 后半程放大]
curve.loss: [loss, 损失]
curve.q_value: [mean Q-value, 平均 Q 值]
curve.exploration: [exploration (chance of a random action), 探索率（随机动作的概率）]
curve.reward: ["reward for {term}", "奖励项：{term}"]
short_switch: [short switches, 过快切换]
decision: [decisions, 决策次数]
pressure: [pressure, 压力]
time_loss: [time loss, 时间损失]
trend.too_few:
  - "{name} has too few validations ({count}) to tell whether it was still learning."
  - "{name} 只验证了 {count} 次，无法判断它是否仍在进步。"
trend.rising:
  - "{name} was still improving when training ended. The last third of its validations differs from the middle third by {gain}. Longer training may help."
  - "{name} 在训练结束时仍在进步：后三分之一的验证成绩与中间三分之一相比，变化为 {gain}。延长训练可能有帮助。"
trend.level:
  - "{name} was not clearly improving when training ended. The last third of its validations differs from the middle third by {gain}."
  - "{name} 在训练结束时已没有明显进步：后三分之一的验证成绩与中间三分之一相比，变化为 {gain}。"

method: ["Method: {name}", "方法：{name}"]
method.decisions: [Decisions., 决策。]
method.training: [Training., 训练。]
method.network: [Network., 网络。]
method.learner: [Learner., 学习算法。]
method.features: [Features., 特征。]
method.reward: [Reward., 奖励。]
recipe: [All the settings, 全部配置]
undescribed: [It has no description. Give it a docstring to describe it here., 暂无说明。为它写一段文档字符串（docstring），就会显示在这里。]
choice:
  - "At each decision, a model chooses a phase and a green time ({durations} s)."
  - "每次决策时，模型选择一个相位和一个绿灯时长（{durations} 秒）。"
vote:
  - "{members} models vote. The phase with the most votes wins, and gets the mean of the times that its voters chose. A tie is settled at random."
  - "{members} 个模型投票，得票最多的相位胜出，时长取投给它的模型所选时长的平均值；平局时随机决定。"
red_cap:
  - "A fixed rule, the red cap, gives green to a lane that has waited at red for {seconds} s."
  - "另有一条固定规则（红灯时长上限）：某条车道等红灯达到 {seconds} 秒时，直接为它放行。"
imitated:
  - "Training started by imitating {teacher}. It also used reinforcement learning, and the weight of the imitation fell as training went on."
  - "训练先从模仿{teacher}开始，同时进行强化学习，模仿的比重随训练逐渐减小。"
teacher.planner: [a planner that searches ahead with a model of the traffic, 一个利用车流模型向前搜索的规划器]
teacher.lookahead: [the planner “lookahead”, 规划器“lookahead”]
teacher.rule: ["the rule “{name}”", "规则控制器“{name}”"]
from_scratch: ["Training started from random weights, with no imitation.", 训练从随机权重开始，没有使用模仿学习。]
continued: ["Then the weights of “{name}” were trained further.", "之后在“{name}”的权重上继续训练。"]
unknown_start:
  - "Training continued from the weights of “{name}”. If those came from shipped or from the default recipe, their training started by imitating a planner."
  - "训练在“{name}”的权重上继续进行。如果这些权重来自 shipped 或默认配置，那么它们的训练是从模仿规划器开始的。"
aimed: ["The objective was {objective}.", "训练目标是{objective}。"]
played: ["The weights were saved after each model's training game number {games}.", "权重是每个模型训练 {games} 局后保存的。"]
objective.platform: [the platform score, 平台公式得分]
objective.score: ["the score of queue, delay and speed", 排队、延误和速度的得分]
objective.scores: [the mean of the two scores, 两种得分的平均值]
objective.trip-delay: [minus the trip delay, 行程延误的相反数]
uses: ["It uses these methods: {methods}.", "另外使用了{methods}。"]
uses.double: [Double DQN, 双重 Q 学习（Double DQN）]
uses.target: [a target network, 目标网络]
uses.gap: [advantage learning, 优势学习]
uses.multi_step: ["{steps}-step returns", "{steps} 步回报"]
uses.squash: [value rescaling, 价值缩放]
uses.averaging: [a moving average of the weights, 权重滑动平均]
optimised:
  - "The optimiser is {optimizer}, with a learning rate of {rate} and batches of {batch}. The discount is {discount} for each step."
  - "优化器为 {optimizer}，学习率 {rate}，批大小 {batch}，每步的折扣因子为 {discount}。"
network_is: ["Each model is a “{name}” network with {parameters} parameters.", "每个模型都是“{name}”网络，有 {parameters} 个参数。"]
dueling:
  - "It has the dueling form: a Q-value is the value of the state plus the advantage of the action."
  - 网络采用 Dueling 结构：Q 值等于状态价值加动作优势。
learner_is: ["The learner is “{name}”.", "使用的算法是“{name}”。"]
features_intro: ["The network gets these inputs:", 网络的输入如下：]
reward_intro: ["At each step, the reward is minus the weighted sum of the costs below.", 每一步的奖励是下列各项代价加权求和后的相反数。]
auto: [automatic, 自动]
auto_means:
  - An automatic weight is the number of points that the cost takes from the objective, at that game's level of traffic.
  - 自动权重等于在该局的车流水平下，这项代价使训练目标损失的分数。
rebalanced: [The weights are also adjusted during training., 训练过程中还会动态调整各项权重。]
duration_terms: ["The head for the green time has its own weights, which are listed in the settings.", 绿灯时长输出头使用另一组权重，见全部配置。]

network.phase-shared:
  - One small network scores each phase in turn, from that phase's features and a summary of all the phases.
  - 同一个小网络根据某个相位的特征和所有相位的汇总信息，依次为各相位打分。
network.pairwise:
  - One small network compares each phase with every other phase, and then scores each phase in turn.
  - 同一个小网络先把每个相位与其他相位两两比较，再依次为各相位打分。
network.two-heads:
  - One small network is shared by all the phases. One head scores the phases, and another scores the green times.
  - 所有相位共用一个小网络，一个输出头为相位打分，另一个为绿灯时长打分。
network.dense:
  - It is fully connected over all the lanes. One head scores the phases, and another scores the green times.
  - 它是覆盖所有车道的全连接网络，一个输出头为相位打分，另一个为绿灯时长打分。
learner.dqn:
  - Deep Q-learning (DQN) learns the future reward of each action from a replay buffer of earlier decisions.
  - 深度 Q 学习（DQN）从经验回放池中抽取过去的决策，学习每个动作的未来奖励。
learner.a2c:
  - Advantage actor-critic (A2C) learns a policy and a value function from its latest games.
  - 优势演员-评论家算法（A2C）从最近的对局中同时学习策略和价值函数。
learner.ppo:
  - Proximal policy optimisation (PPO) learns a policy from its latest games, with clipped updates and generalised advantage estimation (GAE).
  - 近端策略优化（PPO）从最近的对局中学习策略，使用裁剪目标和广义优势估计（GAE）。

feature.position: [It counts the vehicles in each cell of a grid along the lanes., 把车道划分为网格，统计每格的车辆数。]
feature.speed: [It adds up the speeds of the vehicles in each cell of a grid along the lanes., 把车道划分为网格，对每格车辆的速度求和。]
feature.acceleration: [It adds up the accelerations of the vehicles in each cell of a grid along the lanes., 把车道划分为网格，对每格车辆的加速度求和。]
feature.waiting: [It adds up the waiting times of the vehicles in each cell of a grid along the lanes., 把车道划分为网格，对每格车辆的等待时间求和。]
feature.queues: ["It counts each lane's moving, standing and blocked vehicles, and gives their share of the mean wait and delay.", 各车道上行驶、停车和受阻的车辆数，以及它们在平均等待和平均延误中所占的份额。]
feature.lanes: ["It gives the platform's own vehicle count, congestion and queue length for each lane.", 平台提供的各车道车辆数、拥堵程度和排队长度。]
feature.junction: ["It gives the mean delay, the queue and the number of vehicles at the whole junction.", 整个路口的平均延误、排队数和车辆总数。]
feature.signal: ["It says which phase is green, for how long, and whether a change now would be a short switch.", 当前的绿灯相位、已持续的时间，以及现在切换是否算过快切换。]
feature.physics: ["It gives what the agent has measured in this game, such as the yellow time, top speed and acceleration.", 智能体在本局中测得的黄灯时长、最高车速、加速度等。]
feature.timing: ["It says how late the lights and drivers respond, and how much of a yellow the drivers use.", 信号灯和驾驶员的响应延迟，以及驾驶员在黄灯亮起后还会继续通行多久。]
feature.traffic_level: ["It says how heavy this game's traffic is. In light traffic, a second of delay costs more points.", 本局车流的繁忙程度。车流越少，每秒延误丢的分越多。]
feature.inside: ["It counts the vehicles inside the junction, and the slow ones among them.", 路口内部的车辆数，以及其中的慢速车辆数。]
feature.bystanders: ["It counts the vehicles on other roads, which a long queue can block.", 其他道路上的车辆情况，过长的排队可能挡住它们。]
feature.identity: [It tells the network which phase is which., 各相位的编号，让网络能够区分它们。]
feature.arrivals: [It predicts when the moving vehicles will reach the stop line., 预测行驶中的车辆何时到达停止线。]
feature.departures: ["It predicts when vehicles would cross the stop line if their green began now, and how much delay would leave with them.", 预测如果现在放行，各车何时通过停止线，以及能随之消除多少延误。]
feature.stopping: [It predicts when the moving vehicles will be too close to stop for a yellow., 预测行驶中的车辆何时会因离停止线太近而无法在黄灯时停下。]
feature.slack: [It predicts how long a green can wait before the moving vehicles have to brake., 预测放行最多还能推迟多久，而不迫使行驶中的车辆刹车。]
feature.postponing: ["It predicts what a later change to each phase would cost, and how much green its queue would then need.", 预测推迟切换到各相位的代价，以及届时清空排队所需的绿灯时间。]
feature.exchange: ["It predicts which departures a change to each phase would add, and which it would stop.", 预测切换到各相位后，会多放行哪些车、少放行哪些车。]
feature.each_lane: ["It gives the queue, the next arrivals and the first vehicle of every lane separately.", 分别给出每条车道的排队、即将到达的车辆和头车的情况。]

term.queue: [This is the number of standing vehicles., 停着的车辆数。]
term.delay: [This is the mean time that the vehicles have lost so far., 各车到目前为止的平均延误。]
term.wait: [This is the mean time that the vehicles have stood so far., 各车到目前为止的平均等待时间。]
term.speed: [This is the share of the top speed that the vehicles lose., 各车比最高车速慢的比例的平均值。]
term.short_switch: [This is 1 when the phase changes too soon after the last change., 距上次切换太近就再次切换相位时为 1。]
term.decision: ["This is 1 at each decision, so the longer of two equally good green times is preferred.", 每做一次决策记 1，使模型在效果相同时选择较长的绿灯。]
term.pressure: [This is the difference between the numbers of vehicles on the entry lanes and on the exit lanes., 进口道与出口道的车辆数之差（压力）。]
term.time_loss: [This is the time that all the vehicles lose in this step. It adds up to the trip delay., 所有车辆在这一步损失的时间，累加起来就是行程延误。]
