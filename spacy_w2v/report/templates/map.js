// The map: dots, as many labels as fit, and moving and zooming by mouse or touch.
// Words reach the page through textContent alone, so they stay text.
class WordMap {
  static MOST_ZOOM = 200;
  static LINE = 16; // a label's height in pixels
  static REACH = 22; // how near to a dot a tap must be

  constructor(svg, onChoose) {
    Object.assign(this, { svg, onChoose, dots: [], pointers: new Map(), widths: new Map() });
    this.ruler = document.createElement("canvas").getContext("2d");
    this.look([0, 0], 1);
    new ResizeObserver(() => this.draw()).observe(svg);
    svg.addEventListener("wheel", (event) => this.wheel(event), { passive: false });
    svg.onpointerdown = (event) => this.press(event);
    svg.onpointermove = (event) => this.drag(event);
    svg.onpointerup = svg.onpointercancel = (event) => this.pointers.delete(event.pointerId);
    svg.onclick = (event) => this.choose(event);
  }

  // Each dot has a word, its text, a point from -1 to 1, and a kind: "chosen", "near" or "".
  // Earlier dots get their labels first.
  show(dots) {
    this.dots = dots;
    this.draw();
  }

  look(centre, zoom) {
    this.zoom = Math.min(Math.max(zoom, 1), WordMap.MOST_ZOOM);
    const room = 1 - 1 / this.zoom;
    this.centre = centre.map((value) => Math.min(Math.max(value, -room), room));
    this.svg.classList.toggle("zoomed", this.zoom > 1);
    this.draw();
  }

  get size() {
    return [this.svg.clientWidth, this.svg.clientHeight];
  }

  // Pixels for one unit, on each axis.
  get scale() {
    return this.size.map((length) => 0.46 * length * this.zoom);
  }

  // Zoom by a factor, so that what lay under the pixel `from` comes to lie under `to`.
  move(factor, from = this.size.map((length) => length / 2), to = from) {
    const { size, scale, zoom } = this;
    factor = Math.min(Math.max(factor, 1 / zoom), WordMap.MOST_ZOOM / zoom);
    const shift = (axis) => (from[axis] - size[axis] / 2 - (to[axis] - size[axis] / 2) / factor) / scale[axis];
    this.look(this.centre.map((value, axis) => value + shift(axis)), zoom * factor);
  }

  pixelOf(event) {
    const { left, top } = this.svg.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  }

  // A plain wheel scrolls the page. Browsers report a trackpad's pinch as a wheel with Ctrl.
  wheel(event) {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    this.move(Math.exp(-Math.min(Math.max(event.deltaY, -50), 50) / 100), this.pixelOf(event));
  }

  press(event) {
    if (event.button) return;
    this.travelled = this.pointers.size ? Infinity : 0;
    this.pointers.set(event.pointerId, this.pixelOf(event));
    this.svg.setPointerCapture(event.pointerId);
  }

  // One pointer moves the map. Two also zoom it, by how far they part.
  drag(event) {
    if (!this.pointers.has(event.pointerId)) return;
    const grip = () => {
      const [first, second = first] = this.pointers.values();
      return [first.map((value, axis) => (value + second[axis]) / 2), distance(first, second) || 1];
    };
    const [from, before] = grip();
    this.pointers.set(event.pointerId, this.pixelOf(event));
    const [to, after] = grip();
    this.travelled += distance(from, to);
    this.move(after / before, from, to);
  }

  choose(event) {
    if (this.travelled > 8) return; // the end of a drag
    const pixel = this.pixelOf(event), { seen } = this;
    const [[nearest, closeness] = []] = best(seen.length, 1, (at) => -distance(seen[at].pixel, pixel));
    const labelled = seen.find(({ box }) => box && overlap(box, [...pixel, ...pixel]));
    const dot = labelled ?? (closeness > -WordMap.REACH && seen[nearest]);
    if (dot) this.onChoose(dot.word);
  }

  width({ text, kind }) {
    const key = `${kind} ${text}`;
    if (!this.widths.has(key)) {
      this.ruler.font = `${kind ? "bold" : ""} 13px sans-serif`;
      this.widths.set(key, this.ruler.measureText(text).width + 4);
    }
    return this.widths.get(key);
  }

  // A free place beside the dot. The chosen word comes first, and is pushed into view if need be.
  place(dot, taken, [right, bottom]) {
    const [x, y] = dot.pixel, width = this.width(dot), { LINE } = WordMap, gap = dot.kind ? 6 : 2;
    const corners = [[x + gap, y - LINE / 2], [x - gap - width, y - LINE / 2]];
    if (dot.kind) corners.push([x - width / 2, y - gap - LINE], [x - width / 2, y + gap]);
    if (dot.kind === "chosen") corners.push([Math.max(0, Math.min(x, right - width)), y < 30 ? y + gap : y - gap - LINE]);
    const boxes = corners.map(([left, top]) => [left, top, left + width, top + LINE]);
    const isFree = (box) =>
      box[0] >= 0 && box[1] >= 0 && box[2] <= right && box[3] <= bottom && !taken.some((other) => overlap(box, other));
    return boxes.find(isFree) ?? (dot.kind === "chosen" ? boxes.at(-1) : undefined);
  }

  draw() {
    const { size, scale, centre } = this;
    const pixelOf = (point) => point.map((value, axis) => size[axis] / 2 + (value - centre[axis]) * scale[axis]);
    this.seen = this.dots
      .map((dot) => ({ ...dot, pixel: pixelOf(dot.point) }))
      .filter(({ pixel }) => overlap([...pixel, ...pixel], [0, 0, ...size]));
    const shape = (tag, attributes, textContent = "") => {
      const node = Object.assign(document.createElementNS(this.svg.namespaceURI, tag), { textContent });
      for (const entry of Object.entries(attributes)) node.setAttribute(...entry);
      return node;
    };
    const marked = this.seen.filter(({ kind }) => kind).reverse();
    const taken = [[size[0] - 54, 0, size[0], 150]]; // the buttons
    taken.push(...marked.map(({ pixel: [x, y] }) => [x - 4, y - 4, x + 4, y + 4]));
    const labels = this.seen.slice(0, 1500).filter((dot) => (dot.box = this.place(dot, taken, size)) && taken.push(dot.box));
    this.svg.replaceChildren(
      shape("path", { d: this.seen.map(({ pixel }) => `M${pixel}h0`).join("") }),
      ...marked.map(({ pixel: [cx, cy], kind }) => shape("circle", { cx, cy, r: kind === "near" ? 4 : 6, class: kind })),
      ...labels.map(({ box: [x, y], kind, text }) => shape("text", { x: x + 2, y: y + 12, class: kind }, text)),
    );
  }
}

const distance = (first, second) => Math.hypot(first[0] - second[0], first[1] - second[1]);
// Boxes are [left, top, right, bottom].
const overlap = (a, b) => a[0] < b[2] && b[0] < a[2] && a[1] < b[3] && b[1] < a[3];
