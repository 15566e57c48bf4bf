// Generated from nbs/visuals/05_panel.ipynb. Edit the notebook.

const SHAPES = new Set(["svg", "g", "rect", "path", "text", "line", "title"]);

function make(name, attributes = {}, ...children) {
  const [kind, ...classes] = name.split(".");
  const element = SHAPES.has(kind)
    ? document.createElementNS("http://www.w3.org/2000/svg", kind)
    : document.createElement(kind);
  element.classList.add(...classes);
  for (const [key, value] of Object.entries(attributes))
    if (key.startsWith("on")) element[key] = value;
    else element.setAttribute(key, value);
  for (const child of children.flat()) if (child) element.append(child);
  return element;
}

function brief(number) {
  const size = Math.abs(number);
  return size && (size < 1e-3 || size >= 1e6) ? number.toExponential(1) : `${+number.toPrecision(3)}`;
}

function histogram(tensor, kept, share) {
  const { counts } = tensor, width = 276, height = 84;
  const [first, last] = [tensor.edges[0], tensor.edges.at(-1)];
  const edge = (i) => tensor.edges.length > 2 ? tensor.edges[i] : first + ((last - first) * i) / counts.length;
  const low = Math.min(first, kept?.[0] ?? first), high = Math.max(last, kept?.[1] ?? last);
  const x = (value) => (width * (value - low)) / (high - low);
  const least = Math.min(...counts.filter(Boolean)), rise = (count) => Math.log1p(count / least);
  const tallest = rise(Math.max(...counts)) || 1;
  const bars = counts.map((count, i) => {
    const [from, to] = [edge(i), edge(i + 1)], tall = ((height - 6) * rise(count)) / tallest;
    const inside = kept ? Math.max(0, Math.min(to, kept[1]) - Math.max(from, kept[0])) / (to - from) : 1;
    const place = { x: x(from), y: height - tall, width: Math.max(x(to) - x(from) - 0.5, 0.5), height: tall };
    const tip = make("title", {}, `${brief(from)} to ${brief(to)}: ${count.toLocaleString("en")}`);
    return count ? make(inside < 0.5 ? "rect.bar.clipped" : "rect.bar", place, tip) : null;
  });
  const notes = [share && `About ${share} of these values are clipped.`, tensor.remark];
  return make("figure", {},
    make("svg", { viewBox: `-2 0 ${width + 4} ${height + 16}`, role: "img", "aria-label": "histogram" },
      kept && make("rect.kept", { x: x(kept[0]), width: x(kept[1]) - x(kept[0]), height }),
      bars,
      (kept ?? []).map((limit) => make("line.limit", { x1: x(limit), x2: x(limit), y2: height })),
      make("line.axis", { x2: width, y1: height, y2: height }),
      make("text", { y: height + 13 }, brief(low)),
      make("text", { x: width / 2, y: height + 13, "text-anchor": "middle" }, "log counts"),
      make("text", { x: width, y: height + 13, "text-anchor": "end" }, brief(high))),
    make("figcaption", {}, notes.filter(Boolean).join(" ")));
}

function facts(title, pairs) {
  const rows = (pairs ?? []).flatMap(([name, value]) => [make("dt", {}, name), make("dd", {}, value)]);
  return rows.length ? [make("h3", {}, title), make("dl", {}, rows)] : [];
}

function tensorRow(tensor, { range, clipped }, other, visit) {
  const name = other ? make("button.jump", { onclick: () => visit(other) }, tensor.name) : tensor.name;
  const form = [tensor.shape || "unknown shape", tensor.dtype, tensor.fixed].filter(Boolean).join(" · ");
  const missing = range && make("p.hint", {}, "A histogram needs sample data, and none was given.");
  return make("div.tensor", {}, make("div", {}, name), make("div.hint", {}, form),
    tensor.counts ? histogram(tensor, range, clipped) : missing);
}

function describe(box, tensors, visit) {
  const range = box.range ? [["clipping range", box.range.map(brief).join(" to ")]] : [];
  const inputs = box.inputs.map((id, index) => tensorRow(tensors[id], index ? {} : box, tensors[id].maker, visit));
  const outputs = box.outputs.map((id) => tensorRow(tensors[id], {}, tensors[id].reader, visit));
  return [
    make("div.hint", {}, box.type),
    make("h2", {}, box.name),
    box.reason && make(`p.place.${box.place}`, {}, make("b", {}, `On the ${box.place}: `), box.reason),
    facts("Quantization", [...range, ...(box.scales ?? [])]),
    inputs.length && [make("h3", {}, "Inputs"), ...inputs],
    outputs.length && [make("h3", {}, "Outputs"), ...outputs],
    facts("Attributes", box.attributes),
    facts("Stands for", box.origins?.map(([name, type]) => [type, name])),
  ].flat();
}
