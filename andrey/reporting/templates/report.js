"use strict";
// The page reads in full without this script, which only ever moves text that is already in it.
const byId = (id) => document.getElementById(id);
const all = (selector, root = document) => [...root.querySelectorAll(selector)];

// Controls are made here, so that none is dead without a script.
function wrapInButton(cell) {
  const button = document.createElement("button");
  button.append(...cell.childNodes);
  cell.append(button);
  return button;
}

function makeSortable(table) {
  const headings = all("thead th", table);
  const collator = new Intl.Collator(undefined, { numeric: true });
  headings.forEach(wrapInButton);
  headings.forEach((heading, column) => heading.addEventListener("click", () => {
    const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    headings.forEach((other) => other.removeAttribute("aria-sort"));
    heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const compare = (a, b) => "value" in a.dataset
      ? a.dataset.value - b.dataset.value
      : collator.compare(a.textContent, b.textContent);
    const rows = all("tbody tr", table);
    rows.sort((a, b) => sign * compare(a.cells[column], b.cells[column]));
    table.tBodies[0].append(...rows);
  }));
}

// Zooming and panning change the viewBox.
function makeZoomable(svg) {
  const whole = svg.getAttribute("viewBox").split(" ").map(Number);
  svg.style.setProperty("--natural-width", svg.getAttribute("width"));
  const isShown = () => svg.getBoundingClientRect().width > 0;
  let zoom, centre;
  function show(newZoom, x, y) {
    zoom = newZoom;
    centre = { x: Math.max(0, Math.min(whole[2], x)), y: Math.max(0, Math.min(whole[3], y)) };
    const width = whole[2] / zoom, height = whole[3] / zoom;
    svg.setAttribute("viewBox", [centre.x - width / 2, centre.y - height / 2, width, height].join(" "));
    svg.classList.toggle("zoomed", zoom > 1);
  }
  const inPicture = (x, y) => new DOMPoint(x, y).matrixTransform(svg.getScreenCTM().inverse());
  function zoomBy(factor, fixed = centre) {
    const to = Math.max(0.4, Math.min(60, zoom * factor));
    const towards = (axis) => fixed[axis] + (centre[axis] - fixed[axis]) * zoom / to;
    show(to, towards("x"), towards("y"));
  }
  const showWhole = () => show(1, whole[2] / 2, whole[3] / 2);
  function fit() {
    showWhole();
    zoomBy(Math.min(1, 1.7 / svg.getScreenCTM().a));  // a small graph is not blown up
  }
  fit();
  byId("zoom-in").addEventListener("click", () => zoomBy(1.5));
  byId("zoom-out").addEventListener("click", () => zoomBy(1 / 1.5));
  addEventListener("beforeprint", showWhole);
  addEventListener("afterprint", () => isShown() && fit());
  svg.addEventListener("wheel", (event) => {
    if (!event.ctrlKey && !event.metaKey) return;  // a plain wheel scrolls the page
    event.preventDefault();
    const step = Math.max(-30, Math.min(30, event.deltaY));
    zoomBy(Math.exp(-step / 100), inPicture(event.clientX, event.clientY));
  }, { passive: false });

  const pointers = new Map();
  let travelled = 0;
  svg.addEventListener("pointerdown", (event) => {
    pointers.set(event.pointerId, event);
    travelled = 0;
  });
  addEventListener("pointermove", (event) => {
    const last = pointers.get(event.pointerId);
    if (!last) return;
    pointers.set(event.pointerId, event);
    const apart = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
    const other = [...pointers.values()].find((pointer) => pointer !== event);
    travelled += apart(event, last);
    if (other) {
      zoomBy(apart(event, other) / (apart(last, other) || 1), inPicture(other.clientX, other.clientY));
    } else {
      const from = inPicture(last.clientX, last.clientY), to = inPicture(event.clientX, event.clientY);
      show(zoom, centre.x + from.x - to.x, centre.y + from.y - to.y);
    }
  });
  for (const type of ["pointerup", "pointercancel"]) {
    addEventListener(type, (event) => pointers.delete(event.pointerId));
  }
  // The end of a drag is no click.
  svg.addEventListener("click", (event) => travelled > 6 && event.stopPropagation(), true);

  const move = (right, down) => {
    const step = 60 / svg.getScreenCTM().a;
    show(zoom, centre.x + right * step, centre.y + down * step);
  };
  const keys = {
    ArrowLeft: () => move(-1, 0), ArrowRight: () => move(1, 0),
    ArrowUp: () => move(0, -1), ArrowDown: () => move(0, 1),
    "+": () => zoomBy(1.5), "=": () => zoomBy(1.5), "-": () => zoomBy(1 / 1.5), 0: fit,
  };
  svg.addEventListener("keydown", (event) => {
    if (!keys[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    keys[event.key]();
  });

  function reveal(element) {
    const scale = svg.getScreenCTM().a;
    const box = element.getBoundingClientRect(), frame = svg.getBoundingClientRect();
    const isInside = box.left >= frame.left && box.right <= frame.right
      && box.top >= frame.top && box.bottom <= frame.bottom;
    if (isInside && scale >= 0.6) return;
    const middle = inPicture(box.x + box.width / 2, box.y + box.height / 2);
    show(zoom * Math.max(1, 1 / scale), middle.x, middle.y);
  }
  return { fit, reveal };
}

// Returns a function from a pointer's event to the edge nearest to it, if one is within reach.
function edgeFinder(edges) {
  const courses = new Map();
  function courseOf(edge) {
    if (!courses.has(edge)) {
      const path = edge.querySelector("path"), length = path.getTotalLength();
      const steps = Math.min(40, Math.ceil(length / 8) + 1);
      courses.set(edge, Array.from({ length: steps + 1 }, (_, k) => path.getPointAtLength(length * k / steps)));
    }
    return courses.get(edge);
  }
  function distance(point, from, to) {
    const x = to.x - from.x, y = to.y - from.y;
    const along = ((point.x - from.x) * x + (point.y - from.y) * y) / (x * x + y * y || 1);
    const share = Math.max(0, Math.min(1, along));
    return Math.hypot(from.x + share * x - point.x, from.y + share * y - point.y);
  }
  return (event) => {
    if (!edges.length || event.target.closest(".node")) return null;
    const matrix = edges[0].getScreenCTM();
    const point = new DOMPoint(event.clientX, event.clientY).matrixTransform(matrix.inverse());
    let nearest = null, gap = 12 / matrix.a;
    for (const edge of edges.filter((edge) => !edge.classList.contains("faded"))) {
      const box = edge.getBBox();
      const isFar = point.x < box.x - gap || point.x > box.x + box.width + gap
        || point.y < box.y - gap || point.y > box.y + box.height + gap;
      if (isFar) continue;
      const course = courseOf(edge);
      const own = Math.min(...course.slice(1).map((to, k) => distance(point, course[k], to)));
      if (own < gap) [nearest, gap] = [edge, own];
    }
    // A label or an arrowhead belongs to its edge, unless the pointer is right on another's line.
    const touched = event.target.closest(".edge");
    return gap * matrix.a <= 2 ? nearest : touched ?? nearest;
  };
}

const nameOf = (node) => node.querySelector("title").textContent;

function create(tag, className, ...content) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...content);
  return made;
}

// One variable between its causes and its effects, with nothing else.
function neighbourhoodOf(node, rows, openNode, openEdge) {
  const parts = byId("neighbourhood-parts").content.cloneNode(true);
  parts.querySelector(".centre .box").textContent = nameOf(node);
  for (const row of rows) {
    const [source, target] = row.dataset.ends.split(" ");
    if (source !== node.id && target !== node.id) continue;
    const other = byId(source === node.id ? target : source);
    const side = row.dataset.kind !== "directed" ? row.dataset.kind
      : source === node.id ? "effects" : "causes";
    const box = create("button", "box", nameOf(other));
    const mark = create("button", "joint", row.querySelector(".mark").textContent);
    box.addEventListener("click", () => openNode(other, true));
    mark.addEventListener("click", () => openEdge(row));
    mark.dataset.for = row.dataset.edge;
    mark.setAttribute("aria-label", `Evidence for ${row.cells[0].textContent}`);
    const entry = create("div", `entry ${row.classList.contains("unsure") ? "unsure" : ""}`,
      ...(side === "causes" ? [box, mark] : [mark, box]));
    const leaning = row.querySelector(".direction");
    if (side === "undirected" && leaning) entry.append(create("span", "aside", leaning.textContent));
    parts.querySelector(`.${side}`).append(entry);
  }
  for (const side of all(".side", parts).filter((side) => !side.querySelector(".entry"))) {
    if (side.matches(".causes, .effects")) side.append(create("p", "aside", "None is sure."));
    else side.remove();
  }
  return parts;
}

function makeSelectable(svg, rows, view) {
  const panel = byId("evidence"), around = byId("neighbourhood"), menu = byId("find");
  const help = [...panel.childNodes];
  const rowOf = new Map(rows.map((row) => [byId(row.dataset.edge), row]));
  const nodes = all("option", menu).slice(1).map((option) => byId(option.value));
  let opener = null;  // where the focus goes back to

  function mark(name, elements) {
    all(`.${name}`).forEach((element) => element.classList.remove(name));
    elements.forEach((element) => element?.classList.add(name));
  }
  function showPicture(isShown) {
    around.hidden = isShown;
    byId("canvas").classList.toggle("replaced", !isShown);
    byId("zoom-in").disabled = byId("zoom-out").disabled = !isShown;
  }
  function openEdge(row) {
    const id = row.dataset.edge, plot = byId(`plot-${id}`)?.cloneNode(true);
    mark("selected", [row, byId(id), around.querySelector(`[data-for="${id}"]`)]);
    panel.replaceChildren(byId(`about-${id}`).content.cloneNode(true));
    plot?.removeAttribute("id");
    if (plot) panel.querySelector("dl").before(plot);
    panel.scrollTop = 0;
    menu.value = "";  // so that choosing the same variable again is a change
  }
  function openNode(node, takesFocus) {
    if (around.hidden) opener = takesFocus ? node : null;
    mark("selected", []);
    around.replaceChildren(neighbourhoodOf(node, rows, openNode, openEdge));
    showPicture(false);
    panel.replaceChildren(byId("about-variable").content.cloneNode(true));
    panel.querySelector("h3").textContent = nameOf(node);
    menu.value = node.id;
    if (takesFocus) around.querySelector(".centre .box").focus();
  }
  function clear() {
    const hadFocus = around.contains(document.activeElement) || panel.contains(document.activeElement);
    mark("selected", []);
    showPicture(true);
    panel.replaceChildren(...help);
    menu.value = "";
    if (hadFocus) (opener ?? menu).focus();
    opener = null;
  }

  const edgeAt = edgeFinder([...rowOf.keys()]);
  function open(target) {
    if (rowOf.has(target)) openEdge(rowOf.get(target));
    else if (nodes.includes(target)) openNode(target, true);
  }
  svg.addEventListener("click", (event) => {
    const target = event.target.closest(".node") ?? edgeAt(event);
    if (!target) return clear();
    if (rowOf.has(target)) target.focus({ preventScroll: true });
    open(target);
  });
  svg.addEventListener("pointermove", (event) => event.buttons || mark("near", [edgeAt(event)]));
  svg.addEventListener("pointerleave", () => mark("near", []));
  svg.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    open(event.target);
  });
  svg.addEventListener("keyup", (event) => event.key === "Tab" && event.target !== svg && view.reveal(event.target));
  svg.tabIndex = 0;
  svg.setAttribute("role", "group");
  svg.setAttribute("aria-label", "The graph");
  // Tab and paint both follow the document. The boxes come last, to lie above the lines.
  const owner = nodes[0].parentElement;
  for (const item of [...rowOf.keys(), ...nodes]) {
    owner.append(item);
    item.tabIndex = 0;
    item.setAttribute("role", "button");
  }

  for (const row of rows) {
    const button = wrapInButton(row.cells[0]);
    row.addEventListener("click", () => {
      showPicture(true);
      openEdge(row);
      view.reveal(byId(row.dataset.edge));
      opener = button;
      panel.focus({ preventScroll: true });
      panel.parentElement.scrollIntoView({ block: "nearest" });
    });
  }
  menu.addEventListener("change", () => menu.value ? openNode(byId(menu.value), false) : clear());
  byId("zoom-reset").addEventListener("click", () => {
    clear();
    view.fit();
  });
  addEventListener("keydown", (event) => event.key === "Escape" && clear());
}

function filterByConfidence(slider, rows) {
  function update() {
    let shown = 0;
    for (const row of rows) {
      const isBelow = 100 * row.dataset.confidence + 1e-9 < slider.valueAsNumber;
      row.classList.toggle("faded", isBelow);
      byId(row.dataset.edge).classList.toggle("faded", isBelow);
      shown += !isBelow;
    }
    byId("threshold-value").value = `≥ ${slider.value}%: ${shown} of ${rows.length} links`;
  }
  slider.addEventListener("input", update);
  update();
}

function makeCopyable(command) {
  const button = command.querySelector("button");
  button.addEventListener("click", () => {
    getSelection().selectAllChildren(command.querySelector("code"));
    // Unlike the clipboard's own interface, this also works inside a notebook's frame.
    button.textContent = document.execCommand("copy") ? "Copied" : "Selected";
  });
  button.addEventListener("blur", () => button.textContent = "Copy");
}

function unfoldForPrint() {
  let folded = [];
  addEventListener("beforeprint", () => {
    folded = all("details:not([open])");
    folded.forEach((details) => details.open = true);
  });
  addEventListener("afterprint", () => folded.forEach((details) => details.open = false));
}

document.documentElement.classList.add("has-script");
all("table.sortable").forEach(makeSortable);
all(".command").forEach(makeCopyable);
unfoldForPrint();
const picture = document.querySelector("#canvas svg");
if (picture) {
  const rows = all("tr[data-edge]");
  makeSelectable(picture, rows, makeZoomable(picture));
  if (byId("threshold")) filterByConfidence(byId("threshold"), rows);
}
