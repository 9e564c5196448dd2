// One Plotly figure that stays alive: it is redrawn in place, in the page's theme and width.

import { Camera } from "./camera.js";

const GLIDE = 450; // milliseconds
const GRID = "rgba(128,135,150,0.22)";
let loading;

export function loadPlotly(url) {
  loading ??= new Promise((onload, onerror) =>
    document.head.append(Object.assign(document.createElement("script"), { src: url, onload, onerror })),
  );
  return loading;
}

function template(element) {
  const style = getComputedStyle(element);
  const axis = { gridcolor: GRID, zerolinecolor: GRID, linecolor: GRID, ticklabelstandoff: 4, title: { standoff: 8, font: { size: 13 } } };
  const page = style.getPropertyValue("--st-background-color");
  const halo = ["1px 1px", "-1px 1px", "1px -1px", "-1px -1px"].map((offset) => `${offset} 1px ${page}`);
  return {
    data: { scatter: [{ textfont: { shadow: halo.join() } }], heatmap: [{ textfont: { color: style.color } }] },
    layout: {
      font: { family: style.fontFamily, color: style.color, size: 13 },
      paper_bgcolor: page,
      plot_bgcolor: page,
      hoverlabel: { bgcolor: page, font: { color: style.color } },
      legend: { tracegroupgap: 0 },
      xaxis: { ...axis, showgrid: false },
      yaxis: axis,
      dragmode: false, // so that a finger on a figure scrolls the page
    },
  };
}

function between(from, to, share) {
  if (from?.x.length !== to.x.length) return to;
  const mixed = (axis) => to[axis].map((end, at) => (end === null ? null : from[axis][at] + share * (end - from[axis][at])));
  return { ...to, x: mixed("x"), y: mixed("y"), z: mixed("z") };
}

function save(name, href) {
  Object.assign(document.createElement("a"), { href, download: name }).click();
}

export class Plot {
  constructor(name, onClick) {
    Object.assign(this, { name, onClick, traces: [] });
    this.element = Object.assign(document.createElement("div"), { className: "qnlp-figure" });
    this.element.dataset.figure = name;
    this.element.innerHTML = `<div class="qnlp-scroll"><div></div></div><div class="qnlp-downloads">Download</div>`;
    [this.scroll, this.downloads] = this.element.children;
    this.graph = this.scroll.firstChild;
    for (const format of ["svg", "png", "csv"]) {
      const button = Object.assign(document.createElement("button"), { textContent: format.toUpperCase() });
      button.ariaLabel = `Download ${name} as ${format.toUpperCase()}`;
      button.onclick = () => this.download(format);
      this.downloads.append(button);
    }
    this.observer = new ResizeObserver(() => this.scroll.clientWidth !== this.width && this.draw());
    this.observer.observe(this.scroll);
  }

  // `traces` are the chosen frame's, which are drawn over the figure's own.
  show(figure, traces = [], glide = false) {
    const theme = template(this.element);
    const content = JSON.stringify([figure, traces, theme]);
    if (content === this.content) return;
    const shown = this.traces;
    Object.assign(this, { figure, traces, theme, content });
    this.downloads.lastChild.hidden = !figure.csv;
    if (figure.layout.scene) this.camera ??= new Camera(this.name, this.scroll, figure.layout, () => this.draw());
    cancelAnimationFrame(this.gliding);
    if (!glide || !this.camera || matchMedia("(prefers-reduced-motion)").matches) return this.draw();
    // An arrow sets out from where it is, or from the arrow that its `meta.from` names.
    const starts = traces.map((trace, at) => traces[trace.meta?.from] ?? shown[at]);
    const began = performance.now();
    const step = () => {
      const time = Math.min(1, (performance.now() - began) / GLIDE);
      this.traces = traces.map((trace, at) => between(starts[at], trace, time * time * (3 - 2 * time)));
      this.draw();
      if (time < 1) this.gliding = requestAnimationFrame(step);
    };
    step();
  }

  draw() {
    this.width = this.scroll.clientWidth;
    if (!this.width || !this.figure) return; // in a closed tab, it is drawn when that opens
    let data = structuredClone([...this.figure.data, ...this.traces]);
    let layout = { ...structuredClone(this.figure.layout), template: this.theme };
    layout.width = Math.max(this.width, layout.meta?.least_width ?? 0);
    if (this.camera) [data, layout] = this.camera.flatten(data, layout);
    const isNew = !this.graph.on;
    Plotly.react(this.graph, data, layout, { displayModeBar: false, showTips: false });
    if (isNew) this.graph.on("plotly_click", ({ points }) => this.onClick(points[0].customdata));
  }

  async download(format) {
    const { width, height } = this.graph._fullLayout;
    const href =
      format === "csv"
        ? `data:text/csv;charset=utf-8,${encodeURIComponent(this.figure.csv)}`
        : await Plotly.toImage(this.graph, { format, width, height, scale: format === "png" ? 3 : 1 });
    save(`${this.name}.${format}`, href);
  }

  remove() {
    cancelAnimationFrame(this.gliding);
    this.observer.disconnect();
  }
}
