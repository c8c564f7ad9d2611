"use strict";
// The page reads in full without this script, which only ever moves text that is already in it.
const byId = (id) => document.getElementById(id);
const all = (selector, root = document) => [...root.querySelectorAll(selector)];

function makeSortable(table) {
  const headings = all("thead th", table);
  const collator = new Intl.Collator(undefined, { numeric: true });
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

// Zooming and panning change the viewBox. Returns a function that brings elements into view.
function makeZoomable(svg) {
  const whole = svg.getAttribute("viewBox").split(" ").map(Number);
  svg.style.setProperty("--natural-width", svg.getAttribute("width"));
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
  byId("zoom-reset").addEventListener("click", fit);
  addEventListener("beforeprint", showWhole);
  addEventListener("afterprint", fit);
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

  return (element) => {
    const scale = svg.getScreenCTM().a;
    if (scale >= 0.8 && zoom <= 1) return;  // all of it is in view, and legible
    const box = element.getBoundingClientRect();
    const middle = inPicture(box.x + box.width / 2, box.y + box.height / 2);
    show(zoom * Math.max(1, 1 / scale), middle.x, middle.y);
  };
}

function makeSelectable(svg, rows, reveal) {
  const panel = byId("evidence");
  function highlight(elements) {
    all(".selected").forEach((element) => element.classList.remove("selected"));
    elements.forEach((element) => element.classList.add("selected"));
  }
  function selectEdge(row) {
    highlight([row, byId(row.dataset.edge)]);
    panel.replaceChildren(byId(`about-${row.dataset.edge}`).content.cloneNode(true));
  }
  function selectNode(node) {
    const own = rows.filter((row) => row.dataset.ends.split(" ").includes(node.id));
    highlight([node, ...own.map((row) => byId(row.dataset.edge))]);
    const heading = document.createElement("h3");
    heading.textContent = node.querySelector("title").textContent;
    const buttons = own.map((row) => {
      const button = document.createElement("button");
      button.append(...row.cells[0].cloneNode(true).childNodes);
      button.addEventListener("click", () => selectEdge(row));
      return button;
    });
    panel.replaceChildren(heading, ...(own.length ? buttons : ["No edges."]));
  }
  for (const row of rows) {
    const edge = byId(row.dataset.edge);
    for (const path of all("path", edge)) {
      const reach = path.cloneNode();  // unseen, and wide enough for a finger
      reach.classList.add("reach");
      edge.append(reach);
    }
    edge.addEventListener("click", () => selectEdge(row));
    row.addEventListener("click", () => {
      selectEdge(row);
      reveal(edge);
      panel.parentElement.scrollIntoView({ block: "nearest" });
    });
  }
  for (const node of all(".node:not(.tier)", svg)) {
    node.parentElement.append(node);  // above the edges' reach
    node.addEventListener("click", () => selectNode(node));
  }
  byId("find").addEventListener("change", ({ target }) => {
    if (!target.value) return;
    selectNode(byId(target.value));
    reveal(byId(target.value));
  });
}

function filterByStability(slider, rows) {
  function update() {
    let shown = 0;
    for (const row of rows) {
      const isBelow = 100 * row.dataset.stability + 1e-9 < slider.valueAsNumber;
      row.classList.toggle("faded", isBelow);
      byId(row.dataset.edge).classList.toggle("faded", isBelow);
      shown += !isBelow;
    }
    byId("threshold-value").value = `≥ ${slider.value}%: ${shown} of ${rows.length} edges`;
  }
  slider.addEventListener("input", update);
  update();
}

all("table.sortable").forEach(makeSortable);
const picture = document.querySelector("#canvas svg");
if (picture) {
  const rows = all("tr[data-edge]");
  makeSelectable(picture, rows, makeZoomable(picture));
  if (byId("threshold")) filterByStability(byId("threshold"), rows);
}
