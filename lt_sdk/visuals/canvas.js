// Generated from nbs/visuals/06_canvas.ipynb. Edit the notebook.

const { boxes, groups, tensors } = JSON.parse(document.getElementById("scene").textContent);
const [canvas, world, strip, panel, search, found] =
  ["canvas", "world", "strip", "panel", "search", "found"].map((id) => document.getElementById(id));
const collapsed = new Set(), view = { x: 0, y: 0, zoom: 1 };
let items = [], links = [], bounds, selected = null, matches = [], current = -1;
const squashed = (text) => text.toLowerCase().replace(/[-_ ]/g, "");

for (const box of boxes) {
  for (const id of box.outputs) tensors[id].maker = box;
  for (const id of box.inputs) tensors[id].reader ??= box;
  const own = [...box.outputs, ...box.inputs.filter((id) => tensors[id].fixed)].map((id) => tensors[id].name);
  box.words = [box.name, box.type, box.place, ...(box.origins ?? []).flat(), ...own].join("\n").toLowerCase();
  box.types = squashed([box.type, ...(box.origins ?? []).map(([, type]) => type)].join("\n"));
}
groups.forEach((group, index) => {
  group.title = `${group.place === "device" ? "Device" : "Host"} subgraph`;
  group.index = index;
});

function visibleItems() {
  const all = [];
  for (const box of boxes) {
    const isFolded = collapsed.has(box.group);
    if (!isFolded || all.at(-1)?.group !== box.group)
      all.push({ box: isFolded ? null : box, group: box.group, parents: [], children: [], shapes: new Map() });
    const item = (box.item = all.at(-1));
    for (const { maker, shape } of box.inputs.map((id) => tensors[id]))
      if (maker && maker.item !== item && !item.shapes.has(maker.item)) {
        item.shapes.set(maker.item, shape);
        item.parents.push(maker.item);
        maker.item.children.push(item);
      }
  }
  return all;
}

const shortened = (text, most) => (text.length > most ? `…${text.slice(1 - most)}` : text);

function pressable(element, label, action, x, y) {
  for (const [key, value] of Object.entries({ tabindex: 0, role: "button", "aria-label": label }))
    element.setAttribute(key, value);
  element.onclick = action;
  element.onkeydown = (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    action(event);
  };
  element.addEventListener("focus", () => element.matches(":focus-visible") && reveal(x, y));
  return element;
}

function drawBox(item) {
  const { box } = item, group = groups[item.group], { width, height } = BOX;
  const [title, name] = box ? [box.type, box.layer] : [`+ ${group.title}`, group.size];
  item.element = make(`g.box.${(box ?? group).place}.${box ? "node" : "folded"}`,
    { transform: `translate(${item.x - width / 2} ${item.y - height / 2})` },
    make("title", {}, box ? box.name : "Click to open"),
    !box && make("rect.body", { x: 4, y: 4, width, height, rx: 7 }),
    make("rect.body", { width, height, rx: box?.place === "port" ? height / 2 : 7 }),
    box?.kind && make(`rect.stripe.${box.kind}`, { x: 6, y: 7, width: 6, height: height - 14, rx: 3 }),
    make("text.type", { x: 20, y: 19 }, shortened(title, 21)),
    make("text.name", { x: 20, y: 34 }, shortened(name, 26)));
  const press = (event) => {
    if (!box) toggle(item.group);
    else if (box === selected && event.key) panel.focus();
    else select(box);
  };
  return pressable(item.element, box ? box.name : title, press, item.x, item.y);
}

function drawLink(link) {
  const { from, to, through } = link, half = BOX.height / 2, end = to.y - half - 6;
  let [x, y] = [from.x, from.y + half], path = `M${x} ${y}`;
  const bend = (toX, toY) => `C${x} ${(y + toY) / 2} ${toX} ${(y + toY) / 2} ${toX} ${toY}`;
  for (const stop of through ?? [{ x: bounds.right + 16, y: from.y + ROW, until: to.y - ROW }]) {
    path += `${bend(stop.x, stop.y - half)}V${(stop.until ?? stop.y) + half}`;
    [x, y] = [stop.x, (stop.until ?? stop.y) + half];
  }
  const shape = from.children[0] === to && shortened(to.shapes.get(from), 28);
  return (link.element = make("g.link", {},
    make("path", { d: path + bend(to.x, end) }),
    make("path.head", { d: `M${to.x - 4} ${end}h8l-4 6z` }),
    shape && make("text", { x: from.x + 8, y: from.y + half + 13 }, shape)));
}

function extent(some, margin) {
  const most = (value) => some.reduce((best, item) => Math.max(best, value(item)), -Infinity);
  const [across, down] = [BOX.width / 2 + margin, BOX.height / 2 + margin];
  const [left, right] = [-most((item) => -item.x) - across, most((item) => item.x) + across];
  const [top, bottom] = [-most((item) => -item.y) - down, most((item) => item.y) + down];
  return { left, right, top, bottom, width: right - left, height: bottom - top };
}

function drawFrame(group, members) {
  const { left, top, width, height } = extent(members, 26);
  const label = make("g.label", { transform: `translate(${left + 10} ${top - 12})` },
    make("rect", { width: 84, height: 22, rx: 11 }),
    make("text", { x: 42, y: 15, "text-anchor": "middle" }, `− ${group.place}`),
    make("title", {}, `${group.title}, ${group.size}. Click to collapse.`));
  group.label = pressable(label, `Collapse ${group.title}`, () => toggle(group.index), left + 52, top);
  return make(`g.frame.${group.place}`, {},
    make("rect.area", { x: left, y: top, width, height, rx: 12 }), label);
}

function draw() {
  items = visibleItems();
  links = layOut(items);
  bounds = extent([...items, ...links.flatMap((link) => link.through ?? [])], 50);
  const members = groups.map(() => []);
  for (const item of items) if (item.box) members[item.group]?.push(item);
  const frames = groups.map((group, index) => members[index].length && drawFrame(group, members[index]));
  world.replaceChildren(make("g", {}, frames, links.map(drawLink), items.map(drawBox)));
  document.getElementById("fold").textContent = collapsed.size ? "Expand all" : "Collapse all";
  highlight();
}

function highlight() {
  const hits = new Set(matches.map((box) => box.item)), chosen = selected?.item;
  for (const item of items) {
    item.element.classList.toggle("match", hits.has(item));
    item.element.classList.toggle("dimmed", hits.size > 0 && !hits.has(item) && item !== chosen);
    item.element.classList.toggle("selected", item === chosen);
  }
  for (const link of links) link.element.classList.toggle("near", link.from === chosen || link.to === chosen);
  const marks = (some, left) => some.map((item) => `M${left} ${item.y - ROW / 2}H10v${ROW}H${left}z`).join("");
  const on = (place) => items.filter((item) => groups[item.group]?.place === place);
  strip.setAttribute("viewBox", `0 ${bounds.top} 10 ${bounds.height}`);
  strip.replaceChildren(
    ...["device", "host"].map((place) => make(`path.${place}`, { d: marks(on(place), 0) })),
    make("path.hits", { d: marks([...hits], 5) }),
    make("rect.window", { width: 10 }));
  move();
}

const room = () => ({ width: canvas.clientWidth - panel.offsetWidth, height: canvas.clientHeight });
const fitting = () => Math.min(room().width / bounds.width, room().height / bounds.height, 1);

function move(change = {}) {
  Object.assign(view, change);
  world.setAttribute("transform", `translate(${view.x} ${view.y}) scale(${view.zoom})`);
  canvas.classList.toggle("far", view.zoom < 0.3);
  strip.lastChild.setAttribute("y", -view.y / view.zoom);
  strip.lastChild.setAttribute("height", room().height / view.zoom);
}

function centre(x, y, zoom = view.zoom) {
  move({ zoom, x: room().width / 2 - x * zoom, y: room().height / 2 - y * zoom });
}

function reveal(x, y) {
  const [across, down] = [view.x + x * view.zoom, view.y + y * view.zoom], margin = 30;
  if (across < margin || down < margin || across > room().width - margin || down > room().height - margin)
    centre(x, y);
}

function zoomBy(factor, x = room().width / 2, y = room().height / 2) {
  const zoom = Math.min(3, Math.max(fitting() / 2, view.zoom * factor)), ratio = zoom / view.zoom;
  move({ zoom, x: x - (x - view.x) * ratio, y: y - (y - view.y) * ratio });
}

const fit = () => centre(bounds.left + bounds.width / 2, bounds.top + bounds.height / 2, fitting());

function start() {
  if (fitting() >= 0.6) return fit();
  centre(items[0].x, bounds.top + room().height / 2 / 0.85, 0.85);
}

function onDrag(element, dragged) {
  element.addEventListener("pointerdown", (down) => {
    const before = { ...view };
    element.onpointermove = (event) => {
      if (!event.buttons) return (element.onpointermove = null);
      const [dx, dy] = [event.clientX - down.clientX, event.clientY - down.clientY];
      if (Math.hypot(dx, dy) > 4) element.setPointerCapture(event.pointerId);  // so it is no click
      if (element.hasPointerCapture(event.pointerId)) dragged(event, before.x + dx, before.y + dy);
    };
  });
}

function jump(event) {
  const { top, height } = strip.getBoundingClientRect();
  move({ y: room().height / 2 - (bounds.top + (bounds.height * (event.clientY - top)) / height) * view.zoom });
}

onDrag(canvas, (_, x, y) => move({ x, y }));
onDrag(strip, jump);
strip.onclick = jump;
canvas.addEventListener("wheel", (event) => {
  const zooms = event.ctrlKey || event.metaKey, unit = event.deltaMode ? 30 : 1;
  if (!zooms && window !== parent && !document.hasFocus()) return;
  event.preventDefault();
  const { left, top } = canvas.getBoundingClientRect(), turn = Math.max(-50, Math.min(50, event.deltaY * unit));
  if (zooms) zoomBy(Math.exp(-turn / 150), event.clientX - left, event.clientY - top);
  else move({ x: view.x - event.deltaX * unit, y: view.y - event.deltaY * unit });
}, { passive: false });

const pan = (right, down) => () => move({ x: view.x - right * ROW, y: view.y - down * ROW });
const [closer, further] = [() => zoomBy(1.4), () => zoomBy(1 / 1.4)];
const KEYS = { ArrowLeft: pan(-1, 0), ArrowRight: pan(1, 0), ArrowUp: pan(0, -1), ArrowDown: pan(0, 1),
  "+": closer, "=": closer, "-": further };
addEventListener("keydown", (event) => {
  const isTaken = event.target === search || panel.contains(event.target);
  if (isTaken || event.ctrlKey || event.metaKey || event.altKey || !KEYS[event.key]) return;
  event.preventDefault();
  KEYS[event.key]();
});

function select(box, isNews = true) {
  const before = selected, wasInPanel = panel.contains(document.activeElement);
  selected = box;
  panel.hidden = !box;
  const close = make("button.close", { "aria-label": "Close", onclick: () => select(null) }, "×");
  panel.replaceChildren(make("div", {}, box ? [close, ...describe(box, tensors, visit)] : []));
  panel.scrollTop = 0;
  const hidden = box ? view.x + (box.item.x + BOX.width / 2 + 16) * view.zoom - room().width : 0;
  view.x -= Math.max(hidden, 0);
  highlight();
  if (wasInPanel) (box ? panel : before.item.element).focus({ preventScroll: true });
  if (isNews && window !== parent) parent.postMessage({ selected: box?.name ?? "" }, "*");
}

function visit(box, isNews = true) {
  if (collapsed.delete(box.group)) draw();
  select(box, isNews);
  centre(box.item.x, box.item.y, Math.max(view.zoom, 0.85));
}

function toggle(group) {
  const first = boxes.find((box) => box.group === group), before = first.item;
  if (!collapsed.delete(group)) collapsed.add(group);
  draw();
  move({ x: view.x + (before.x - first.item.x) * view.zoom, y: view.y + (before.y - first.item.y) * view.zoom });
  (collapsed.has(group) ? first.item.element : groups[group].label).focus({ preventScroll: true });
}

function foldAll() {
  if (collapsed.size) collapsed.clear();
  else groups.forEach((group) => collapsed.add(group.index));
  draw();
  start();
}

search.oninput = () => {
  const wanted = search.value.trim().toLowerCase();
  const fits = (box) => box.words.includes(wanted) || box.types.includes(squashed(wanted) || wanted);
  [matches, current] = [wanted ? boxes.filter(fits) : [], -1];
  found.textContent = wanted ? `${matches.length.toLocaleString("en")} found` : "";
  highlight();
};
search.onkeydown = (event) => {
  if (event.key !== "Enter" || !matches.length) return;
  current = (event.shiftKey ? Math.max(current, 0) - 1 + matches.length : current + 1) % matches.length;
  found.textContent = `${current + 1} of ${matches.length.toLocaleString("en")}`;
  visit(matches[current]);
};
addEventListener("keydown", (event) => event.key === "Escape" && select(null));
addEventListener("message", ({ source, data }) => {
  if (source !== parent || data?.selected === (selected?.name ?? "")) return;
  const named = (box) => box.name === data?.selected, standsFor = (box) => box.origins?.some(([name]) => name === data?.selected);
  const box = boxes.find(named) ?? boxes.find(standsFor);
  box ? visit(box, false) : select(null, false);
});
const actions = { closer, further, fit, fold: foldAll };
for (const [id, action] of Object.entries(actions)) document.getElementById(id).onclick = action;

draw();
new ResizeObserver((_, observer) => {  // a notebook may give the viewer its size only later
  if (!canvas.clientWidth) return;
  observer.disconnect();
  selected ? visit(selected, false) : start();
}).observe(canvas);
