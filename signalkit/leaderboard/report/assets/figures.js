"use strict";
// Gives each <figure data-file="NAME"> buttons that save it as it looks now. Text and boxes stay vector shapes.

const PNG_SCALE = 3, FIGURE_MARGIN = 10;

function svgElement(tag, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

// Drawing programs do not all read rgba(), so its opacity is given apart.
function paint(colour) {
  const [red, green, blue, opacity = 1] = colour.match(/[\d.]+/g);
  return { fill: `rgb(${red},${green},${blue})`, "fill-opacity": opacity };
}

function* linesOf(node) {
  const range = document.createRange();
  let line;
  for (const { 0: letter, index } of node.data.matchAll(/./gsu)) {
    range.setStart(node, index);
    range.setEnd(node, index + letter.length);
    const box = range.getBoundingClientRect();
    if (!box.width) continue;
    if (line && box.top > line.box.top + box.height / 2) {
      yield line;
      line = null;
    }
    line ??= { box, text: "" };
    line.text += letter.replace(/\s/, "\u00a0");
  }
  if (line) yield line;
}

function* shapesOf(element) {
  const style = getComputedStyle(element), { x, y, width, height } = element.getBoundingClientRect();
  if (!element.getClientRects().length || element.matches(".save")) return;
  const box = { x, y, width, height }, background = paint(style.backgroundColor);
  if (Number(background["fill-opacity"])) {
    const rx = Math.min(parseFloat(style.borderRadius), width / 2, height / 2);
    yield svgElement("rect", { ...box, ...background, rx });
  }
  if (parseFloat(style.borderTopWidth)) {
    yield svgElement("rect", { ...box, height: parseFloat(style.borderTopWidth), ...paint(style.borderTopColor) });
  }
  if (element instanceof HTMLCanvasElement) {
    yield svgElement("image", { ...box, href: element.toDataURL(), preserveAspectRatio: "none" });
  } else if (element instanceof SVGSVGElement) {
    const copy = svgElement("svg", { ...box, viewBox: element.getAttribute("viewBox") });
    copy.append(...element.cloneNode(true).childNodes);
    yield copy;
  } else {
    const font = { "font-size": style.fontSize, "font-weight": style.fontWeight, "font-family": style.fontFamily };
    for (const child of element.childNodes) {
      if (child instanceof Element) yield* shapesOf(child);
      if (!(child instanceof Text)) continue;
      for (const { box, text } of linesOf(child)) {
        const place = { x: box.x, y: box.y + box.height / 2 + 0.35 * parseFloat(style.fontSize) };
        yield Object.assign(svgElement("text", { ...place, ...font, ...paint(style.color) }), { textContent: text });
      }
    }
  }
}

async function figureAs(format, figure) {
  const box = figure.getBoundingClientRect();
  const [x, y] = [box.x - FIGURE_MARGIN, box.y - FIGURE_MARGIN];
  const [width, height] = [box.width + 2 * FIGURE_MARGIN, box.height + 2 * FIGURE_MARGIN];
  const svg = svgElement("svg", { width, height, viewBox: [x, y, width, height].join(" ") });
  svg.append(svgElement("rect", { x, y, width, height, fill: "#fff" }), ...shapesOf(figure));
  const text = new XMLSerializer().serializeToString(svg);
  if (format === "svg") return new Blob([text], { type: "image/svg+xml" });
  const image = Object.assign(new Image(), { src: `data:image/svg+xml,${encodeURIComponent(text)}` });
  await image.decode();
  const canvas = new OffscreenCanvas(width * PNG_SCALE, height * PNG_SCALE);
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob();
}

for (const figure of document.querySelectorAll("figure[data-file]")) {
  const menu = document.getElementById("save").content.firstElementChild.cloneNode(true);
  figure.append(menu);
  for (const button of menu.querySelectorAll("button")) {
    button.onclick = async () => {
      const format = button.textContent.toLowerCase(), href = URL.createObjectURL(await figureAs(format, figure));
      Object.assign(document.createElement("a"), { href, download: `${figure.dataset.file}.${format}` }).click();
    };
  }
}

addEventListener("beforeprint", () => document.querySelectorAll("details").forEach((each) => (each.open = true)));
