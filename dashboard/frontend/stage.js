// Shows HTML and figures from Python, and picks among its frames. `stage.py` describes the data.

import { Plot, loadPlotly } from "./plot.js";

const STEP = 1800; // milliseconds for each frame of Play
const NODES = ".qnlp-tree [data-pick]";
const stages = new WeakMap();

class Stage {
  constructor(parent) {
    this.root = parent.appendChild(document.createElement("div"));
    this.plots = new Map();
    this.root.onclick = ({ target }) => {
      const { pick, step, play } = target.closest("button")?.dataset ?? {};
      if (play !== undefined) this.playing ? this.stop() : this.play();
      else if (pick !== undefined) this.stop(pick);
      else if (step !== undefined) this.stop(this.next(Number(step)));
    };
    this.root.oninput = ({ target }) => {
      this.dragging = true;
      this.show(this.data.order[target.value], this.data.glide);
    };
    // The server hears of a drag, or of a key that is held down, when it ends.
    this.root.onchange = () => this.dragging && !this.held && this.report();
    this.root.onpointerup = this.root.onpointercancel = this.root.onkeyup = () => {
      this.held = false;
      if (this.dragging) this.report();
    };
    this.root.onkeydown = (event) => {
      this.held = event.repeat;
      this.walk(event);
    };
  }

  all(selector) {
    return [...this.root.querySelectorAll(selector)];
  }

  update(data, component) {
    const isNew = data.html !== this.data?.html;
    Object.assign(this, { data, component });
    if (isNew) {
      this.pause();
      this.root.innerHTML = data.html;
      for (const place of this.all("[data-figure]")) {
        const name = place.dataset.figure;
        const clicked = (value) => this.data.clickable && this.component.setTriggerValue("click", value);
        if (!this.plots.has(name)) this.plots.set(name, new Plot(name, clicked));
        place.replaceWith(this.plots.get(name).element);
      }
    }
    // The visitor may be ahead of the server, and then their choice stands.
    const ahead = this.dragging || this.playing || (this.reported && this.reported !== data.heard);
    this.show(ahead && !isNew ? this.chosen : data.chosen, false);
  }

  show(chosen, glide) {
    const { figures, frames, order } = this.data;
    this.chosen = chosen;
    const buttons = this.all("[data-pick]");
    const current = buttons.find((button) => button.dataset.pick === chosen);
    const nodes = this.all(NODES);
    for (const button of buttons) button.ariaPressed = button === current;
    for (const node of nodes) node.tabIndex = node === (nodes.includes(current) ? current : nodes[0]) ? 0 : -1;
    const tree = current?.closest(".qnlp-chunk");
    if (tree) {
      const [node, view] = [current, tree].map((each) => each.getBoundingClientRect());
      if (node.left < view.left || node.right > view.right) tree.scrollLeft += node.left - view.left - view.width / 2;
    }
    for (const slider of this.all("input[type=range]")) {
      slider.value = order.indexOf(chosen);
      slider.ariaValueText = chosen;
    }
    if (frames && !frames[chosen]) return; // the server sends it once it is reported
    const frame = frames?.[chosen] ?? { html: {}, traces: {} };
    for (const slot of this.all("[data-slot]")) {
      const html = frame.html[slot.dataset.slot] ?? "";
      if (slot.shown !== html) slot.innerHTML = slot.shown = html;
    }
    for (const [name, figure] of Object.entries(figures)) this.plots.get(name).show(figure, frame.traces[name], glide);
  }

  report() {
    this.dragging = false;
    this.reported = Date.now();
    this.component.setStateValue("pick", { value: this.chosen, time: this.reported });
  }

  // The frame `by` places on in the order of Play. From a frame outside it, that is one of its ends.
  next(by) {
    const { order } = this.data;
    const at = order.indexOf(this.chosen);
    return at < 0 ? order.at(by > 0 ? 0 : -1) : order[Math.max(0, Math.min(order.length - 1, at + by))];
  }

  play() {
    const { order } = this.data;
    const advance = (chosen) => {
      if (chosen === order.at(-1)) return this.stop(chosen);
      this.show(chosen, true);
      if (!this.data.frames[chosen]) this.report();
      this.playing = setTimeout(() => advance(this.next(1)), STEP);
    };
    this.root.querySelector("[data-play]").textContent = "Pause";
    advance(this.chosen === order.at(-1) ? order[0] : this.next(1));
  }

  pause() {
    this.playing = clearTimeout(this.playing);
    for (const button of this.all("[data-play]")) button.textContent = "Play";
  }

  stop(chosen = this.chosen) {
    this.pause();
    this.show(chosen, true);
    this.report();
  }

  // A tree is one stop for Tab, and the arrow keys move among its nodes.
  walk(event) {
    const by = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 }[event.key];
    const buttons = this.all(NODES);
    if (!by || !buttons.includes(event.target)) return;
    event.preventDefault();
    buttons.at((buttons.indexOf(event.target) + by) % buttons.length).focus();
  }

  remove() {
    this.pause();
    this.plots.forEach((plot) => plot.remove());
  }
}

export default async function (component) {
  const data = JSON.parse(new TextDecoder().decode(component.data));
  const parent = component.parentElement;
  await loadPlotly(data.plotly);
  if (!stages.has(parent)) stages.set(parent, new Stage(parent));
  stages.get(parent).update(data, component);
  return () => stages.get(parent).remove();
}
