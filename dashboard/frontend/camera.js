// Shows a 3D figure of the unit ball as a flat one, which needs no WebGL and downloads as true SVG.

const TURN = 0.01; // radians for each pixel dragged
const KEYS = { ArrowLeft: [-15, 0], ArrowRight: [15, 0], ArrowUp: [0, -15], ArrowDown: [0, 15] };
const views = new Map(); // by figure, so that a view outlasts a visit to another page

export class Camera {
  constructor(name, element, layout, redraw) {
    const { x, y, z } = layout.scene.camera.eye;
    const home = { around: Math.atan2(y, x), above: Math.atan2(z, Math.hypot(x, y)) };
    if (!views.has(name)) views.set(name, { ...home });
    const view = (this.view = views.get(name));
    const turn = (right, down) => {
      view.around -= TURN * right;
      view.above = Math.max(-1.5, Math.min(1.5, view.above + TURN * down));
      redraw();
    };
    let last;
    Object.assign(element, { tabIndex: 0, role: "group", ariaLabel: "Bloch sphere. Drag it, or use the arrow keys, to turn it." });
    element.classList.add("qnlp-turnable");
    element.onpointerdown = (event) => {
      last = event;
      element.setPointerCapture(event.pointerId);
    };
    element.onpointermove = (event) => {
      if (!element.hasPointerCapture(event.pointerId)) return;
      turn(event.clientX - last.clientX, event.clientY - last.clientY);
      last = event;
    };
    element.ondblclick = () => Object.assign(view, home) && redraw();
    element.onkeydown = (event) => {
      if (!KEYS[event.key]) return;
      event.preventDefault();
      turn(...KEYS[event.key]);
    };
  }

  flatten(data, { scene, ...layout }) {
    const { sin, cos } = Math;
    const { around, above } = this.view;
    const right = [-sin(around), cos(around), 0];
    const up = [-sin(above) * cos(around), -sin(above) * sin(around), cos(above)];
    const near = [cos(above) * cos(around), cos(above) * sin(around), sin(above)];
    const flat = data.flatMap(({ x, y, z, ...style }) => {
      const along = ([a, b, c]) => x.map((_, at) => (x[at] === null ? null : a * x[at] + b * y[at] + c * z[at]));
      const trace = { ...style, type: "scatter", x: along(right), y: along(up), cliponaxis: false };
      if (trace.line) trace.line.width /= 2; // WebGL draws lines at about half their stated width
      if (trace.meta !== "globe") return [trace];
      const depth = along(near);
      return [{ ...trace, opacity: 0.35 }, { ...trace, x: trace.x.map((value, at) => (depth[at] < -0.05 ? null : value)) }];
    });
    const axis = { visible: false, fixedrange: true, range: [-1.32, 1.32] };
    const ball = { type: "circle", x0: -1, y0: -1, x1: 1, y1: 1, layer: "below", fillcolor: "rgba(128,135,150,0.07)", line: { color: "rgba(128,135,150,0.6)", width: 1 } };
    return [flat, { ...layout, xaxis: axis, yaxis: { ...axis, scaleanchor: "x" }, shapes: [ball] }];
  }
}
