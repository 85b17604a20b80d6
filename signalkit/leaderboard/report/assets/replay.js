// Plays the recordings. Time is counted in steps. Everything from the data goes in as text, never as HTML.

const TIMELINE_PIXELS = 2000;
const NARROWEST_PICTURE = 440; // pixels; a narrower one is this one shrunk, so that its labels do not collide
const QUEUE_COLOURS = [[241, 245, 249], [165, 180, 252], [79, 70, 229], [30, 27, 75]];
const [playButton, scrubber, stops, pace, zoom, clock] = ["play", "scrub", "stops", "pace", "zoom", "clock"].map((id) =>
  document.getElementById(id));
const stepSeconds = recordings[0].step_seconds;

const sum = (numbers) => numbers.reduce((total, each) => total + each, 0);
const isChange = (decision) => decision.phase !== decision.previous_phase;

function minutes(step) {
  const second = Math.floor(step * stepSeconds);
  return `${Math.floor(second / 60)}:${String(second % 60).padStart(2, "0")}`;
}

function make(tag, className, ...children) {
  const element = Object.assign(document.createElement(tag), { className });
  element.append(...children);
  return element;
}

async function unpackVehicles(recording) {
  const bytes = Uint8Array.from(atob(recording.vehicles), (letter) => letter.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  const numbers = new Int16Array(await new Response(stream).arrayBuffer());
  let end = 0;
  return recording.counts.map((count) => numbers.subarray(end, (end += count * COLUMNS)));
}

function ballotRow({ votes, q_values: values, phase: chosen }, phase, members) {
  const cells = members.map((member) => {
    const voted = votes[member]?.[0] === phase, value = values?.[member][phase].toFixed(3).replace("-", "−") ?? "";
    return make("td", voted ? "voted" : "", value, make("small", "", voted ? say("vote", { seconds: votes[member][1] }) : ""));
  });
  const row = make("tr", phase === chosen ? "chosen" : "", make("th", "", make("i", "key"), `${phase} ${phaseNames[phase]}`), ...cells);
  row.style.setProperty("--colour", phaseColour(phase));
  return row;
}

function weightRow([feature, effect], _, [[, largest]]) {
  const bar = make("i", effect < 0 ? "against" : "");
  bar.style.width = `${100 * Math.abs(effect / largest || 0)}%`;
  return make("div", "", make("code", "", feature), bar, `${effect < 0 ? "−" : "+"}${Math.abs(effect).toFixed(3)}`);
}

class Side {
  constructor(element, recording, vehicles) {
    Object.assign(this, { recording, vehicles, find: (selector) => element.querySelector(selector) });
    const track = this.find(".track");
    const point = (event) => seek(((event.clientX - track.getBoundingClientRect().x) / track.clientWidth) * steps);
    // A finger that scrolls the page makes no click, so only a mouse may drag.
    track.onclick = point;
    track.onpointermove = (event) => event.buttons && event.pointerType === "mouse" && point(event);
    this.find(".command button")?.addEventListener("click", () => {
      getSelection().selectAllChildren(this.find(".command code"));
      document.execCommand("copy");
    });
    this.drawTimeline();
  }

  // The canvas has a fixed size and is stretched, so it is right at any width and in print.
  drawTimeline() {
    const { frames, entries } = this.recording, across = (step) => Math.round((step / steps) * TIMELINE_PIXELS);
    const canvas = Object.assign(this.find(".timeline"), { width: TIMELINE_PIXELS, height: 4 * (20 + 12 * entries.length) });
    const pen = canvas.getContext("2d");
    pen.scale(1, 4);
    frames.forEach(([step, phase, state, queues], index) => {
      const left = across(frames[index - 1]?.[0] ?? 0), width = across(step) - left;
      pen.fillStyle = state.includes("y") ? "#fde68a" : phaseColour(phase);
      pen.fillRect(left, 0, width, 17);
      queues.forEach((queue, lane) => {
        pen.fillStyle = shade(QUEUE_COLOURS, queue / longQueue);
        pen.fillRect(left, 20 + 12 * lane, width, 11);
      });
    });
  }

  draw(now) {
    const { recording, vehicles } = this, index = Math.max(0, recording.frames.findLastIndex(([step]) => step <= now));
    const next = Math.min(index + 1, recording.frames.length - 1), [from, running, state, queues] = recording.frames[index];
    const decision = recording.decisions.findLast(({ step }) => step <= now), phase = decision?.phase ?? running;
    const green = recording.greens[phase].every((goes, link) => goes === "Gg".includes(state[link]));
    const canvas = this.find(".junction"), width = Math.max(canvas.clientWidth, NARROWEST_PICTURE);
    const half = [width / 2, (width * canvas.clientHeight) / canvas.clientWidth / 2];
    const sharpness = Math.max(2, devicePixelRatio), scale = half[0] / zoom.value;
    const pen = Object.assign(canvas, { width: 2 * half[0] * sharpness, height: 2 * half[1] * sharpness }).getContext("2d");
    pen.scale(sharpness, sharpness);
    pen.translate(...half);
    pen.save();
    pen.scale(scale, scale);
    drawRoads(pen, recording, now);
    drawLights(pen, recording, state, !green && decision ? recording.greens[phase] : null);
    drawVehicles(pen, vehicles[index], vehicles[next], next > index ? Math.max(0, now - from) / (recording.frames[next][0] - from) : 0);
    pen.restore();
    drawLaneNames(pen, recording, half, scale);
    drawIncidents(pen, recording, now, half, scale);
    const change = green ? null : recording.decisions.findLast((each) => each.step <= now && isChange(each));
    const lights = this.find(".lights");
    lights.textContent = change ? say("changing", { old: change.previous_phase, new: phase }) : say(green ? "green" : "between", { phase });
    lights.style.setProperty("--colour", green ? phaseColour(phase) : "#854d0e");
    this.find(".standing").textContent = sum(queues);
    this.find(".playhead").style.left = `${(100 * now) / steps}%`;
    if (decision && decision !== this.decision) this.explain((this.decision = decision));
    this.find(".decision").classList.toggle("now", decision?.step === now);
  }

  explain(decision) {
    const { step, action, reason, votes, q_values: values, importance } = decision, members = [...(values ?? votes).keys()];
    this.find(".when").textContent = say("when", { step, time: minutes(step) });
    this.find(".action").textContent = action;
    this.find(".reason").textContent = reason;
    this.find(".ballot").hidden = !members.length;
    this.find(".ballot thead tr").replaceChildren(make("th", "left", values ? words.q_value : words.votes),
      ...members.map((member) => make("th", "", say("model", { number: member + 1 }))));
    this.find(".ballot tbody").replaceChildren(...phaseNames.map((_, phase) => ballotRow(decision, phase, members)));
    this.find(".weights").hidden = !importance.length;
    this.find(".weights div").replaceChildren(...importance.map(weightRow));
    const options = `${this.recording.command} --step ${step}`.split(/( )(?=--)/); // a line must not break inside one
    this.find(".command code").replaceChildren(...options.map((text) => (text === " " ? text : make("span", "", text))));
  }
}

let sides = [], now = 0, animation = null;

function seek(step) {
  now = Math.min(Math.max(step, 0), steps);
  scrubber.value = now;
  clock.textContent = `${minutes(now)} / ${minutes(steps)}`;
  for (const side of sides) side.draw(now);
}

function setPlaying(playing) {
  cancelAnimationFrame(animation);
  animation = null;
  playButton.textContent = playing ? words.pause : words.play;
  if (!playing) return;
  if (now >= steps) seek(0);
  let before;
  animation = requestAnimationFrame(function tick(time) {
    seek(now + ((time - (before ?? time)) / 1000 / stepSeconds) * pace.value);
    before = time;
    if (now < steps) animation = requestAnimationFrame(tick);
    else setPlaying(false);
  });
}

function stopAt(step) {
  setPlaying(false);
  seek(step ?? now);
}

function stoppingPlaces() {
  const decisions = recordings.flatMap((recording) => recording.decisions).filter((each) => stops.value === "all" || isChange(each));
  return decisions.map(({ step }) => step).sort((one, other) => one - other);
}

async function start() {
  const elements = document.querySelectorAll(".side.recorded");
  sides = await Promise.all(recordings.map(async (recording, i) => new Side(elements[i], recording, await unpackVehicles(recording))));
  scrubber.max = steps;
  playButton.onclick = () => setPlaying(animation === null);
  document.getElementById("back").onclick = () => stopAt(stoppingPlaces().findLast((step) => step < now));
  document.getElementById("forward").onclick = () => stopAt(stoppingPlaces().find((step) => step > now));
  for (const button of document.querySelectorAll("[data-step]")) {
    button.onclick = () => {
      stopAt(Number(button.dataset.step));
      (button.closest(".side") ?? elements[0]).querySelector(".view").scrollIntoView({ block: "nearest" });
    };
  }
  scrubber.oninput = () => seek(Number(scrubber.value));
  zoom.onchange = window.onresize = () => seek(now);
  matchMedia("print").onchange = () => seek(now);
  seek(recordings[0].frames.reduce((worst, frame) => (sum(frame[3]) > sum(worst[3]) ? frame : worst))[0]);
  playButton.disabled = false;
}

start();
