// Generated from nbs/visuals/04_layout.ipynb. Edit the notebook.

const BOX = { width: 204, height: 44 };
const ROW = 78, GROUP_GAP = 46, BOX_GAP = 22, LANE_GAP = 14, LONGEST_LANE = 100;

function assignRows(items) {
  let first = 0, last = -1, group = null;
  for (const item of items) {
    if (item.group !== group) [group, first] = [item.group, last + 1];
    item.row = item.parents.reduce((row, parent) => Math.max(row, parent.row + 1), first);
    last = Math.max(last, item.row);
  }
  for (const item of items) {
    const readers = item.children.filter((child) => child.group === item.group);
    if (!item.parents.length && readers.length && readers.length === item.children.length)
      item.row = readers.reduce((row, child) => Math.min(row, child.row), Infinity) - 1;
  }
  return Array.from({ length: last + 1 }, () => []);
}

function fillRows(items, rows) {
  const join = (above, below) => { above.down.push(below); below.up.push(above); };
  for (const item of items) rows[item.row].push(Object.assign(item, { up: [], down: [] }));
  return items.flatMap((from) => {
    const lane = [from];
    return from.children.map((to) => {
      const span = to.row - from.row;
      if (span > LONGEST_LANE) return { from, to, through: null };
      while (lane.length < span) {
        const slot = { row: from.row + lane.length, isLane: true, up: [], down: [] };
        rows[slot.row].push(slot);
        join(lane.at(-1), slot);
        lane.push(slot);
      }
      join(lane[span - 1], to);
      return { from, to, through: lane.slice(1, span) };
    });
  });
}

function untangle(rows) {
  const number = (row) => row.forEach((slot, index) => (slot.order = index - row.length / 2));
  rows.forEach(number);
  for (const side of ["up", "down", "up"])
    for (const row of side === "up" ? rows : [...rows].reverse()) {
      for (const slot of row)
        slot.key = slot[side].length ? sum(slot[side], (n) => n.order) / slot[side].length : slot.order;
      number(row.sort((a, b) => a.key - b.key));
    }
}

const sum = (list, value) => list.reduce((total, each) => total + value(each), 0);

function spread(row) {
  const blocks = [];
  let offset = 0;
  row.forEach((slot, index) => {
    const half = (each) => (each.isLane ? LANE_GAP : BOX.width + BOX_GAP) / 2;
    if (index) offset += half(row[index - 1]) + half(slot);
    slot.offset = offset;
    let block = { slots: [slot], mass: slot.mass, x: slot.wish - offset };
    while (blocks.length && blocks.at(-1).x > block.x) {
      const left = blocks.pop(), mass = left.mass + block.mass;
      for (const each of block.slots) left.slots.push(each);
      block = { slots: left.slots, mass, x: (left.x * left.mass + block.x * block.mass) / mass };
    }
    blocks.push(block);
  });
  for (const block of blocks) for (const slot of block.slots) slot.x = block.x + slot.offset;
}

function position(rows) {
  const pull = (slot) => (slot.isLane ? 1e-4 : 1);
  let y = 0, group = null;
  for (const row of rows) {
    row.forEach((slot, index) => {
      const given = (parent) => (parent.mass * pull(slot)) / parent.pulled;
      const received = sum(slot.up, given);
      slot.pulled = sum(slot.down, pull);
      slot.mass = Math.max(received, row === rows[0] ? 1 : 1e-9);
      slot.wish = received ? sum(slot.up, (p) => p.x * given(p)) / received : row[index - 1]?.wish ?? 0;
    });
    spread(row);
    const here = row.find((slot) => !slot.isLane)?.group ?? group;
    y += here === group ? ROW : ROW + GROUP_GAP;
    group = here;
    for (const slot of row) slot.y = y;
  }
}

/** Gives each item an x and a y, and returns the links. Items come in running order. */
function layOut(items) {
  const rows = assignRows(items), links = fillRows(items, rows);
  untangle(rows);
  position(rows);
  return links;
}
