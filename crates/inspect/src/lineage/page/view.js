// With more tables than this, they start closed, and a choice hides what has nothing to do with it.
const FEW_TABLES = 25;
const MOST_MATCHES = 200;

const byId = id => document.getElementById(id);

// Tables and columns are both nodes, with `up` and `down` to their neighbours.
function readGraph(data) {
  const node = (fields, table) => ({ ...fields, table, up: new Set(), down: new Set() });
  const link = (from, to) => from && (to.up.add(from), from.down.add(to));
  const named = new Map();
  for (const [name, fields] of Object.entries(data.tables)) {
    const table = node({ ...fields, name, title: name });
    table.table = table;
    table.group = table.kind === "folder" ? "folders" : name.split(".")[0];
    table.columns = fields.columns.map(column => node({ ...column, title: `${name}.${column.name}` }, table));
    named.set(name, table);
  }
  for (const table of named.values()) {
    for (const input of table.inputs) link(named.get(input), table);
    for (const column of table.columns) {
      for (const source of column.derivations.flatMap(derivation => derivation.sources)) {
        const from = named.get(source.table);
        if (source.column !== null) link(from?.columns.find(other => other.name === source.column), column);
        else if (from) column.up.add(from);
      }
    }
  }
  return [...named.values()];
}

const tables = readGraph(JSON.parse(byId("data").textContent));
const groups = Map.groupBy(tables, table => table.group);
const hues = new Map([...groups.keys()].map((group, number) => [group, (255 + number * 137.5) % 360]));
const state = { chosen: null, up: new Set(), down: new Set(), opened: new Set(), zoom: 1 };

const ruler = document.createElement("canvas").getContext("2d");

const isTable = node => node.table === node;
const isLit = node => node === state.chosen || state.up.has(node) || state.down.has(node);
const toneOf = node => (node === state.chosen ? "chosen" : state.up.has(node) ? "up" : state.down.has(node) ? "down" : "");
const labelOf = table => table.kind.replace(/ ?table$/, "");
const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

// Strings become text, never markup.
function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function button(className, onclick, ...children) {
  return Object.assign(element("button", className, ...children), { onclick });
}

// The path of a column ends at a table whose rows it counts.
function reach(start, side) {
  const reached = new Set(start?.[side]);
  for (const node of reached) if (isTable(node) === isTable(start)) for (const next of node[side]) reached.add(next);
  return reached;
}

function choose(node) {
  Object.assign(state, { chosen: node, up: reach(node, "up"), down: reach(node, "down"), opened: new Set() });
  byId("search").value = "";
  byId("clear").disabled = !node;
  drawGraph();
  drawPanel();
  document.querySelector(".chosen")?.scrollIntoView({ block: "center", inline: "center" });
}

// Enough for the whole name, and the start of what stands beside it.
function widthOf(node) {
  ruler.font = isTable(node) ? "600 12px system-ui, sans-serif" : "12px ui-monospace, 'DejaVu Sans Mono', monospace";
  return Math.ceil(ruler.measureText(node.name + (node.type ?? labelOf(node)).slice(0, 13)).width) + 36;
}

function drawGraph() {
  const lit = new Set([state.chosen, ...state.up, ...state.down].map(node => node?.table));
  const isolates = state.chosen && byId("isolate").checked;
  const boxes = new Map();
  for (const table of isolates ? tables.filter(table => lit.has(table)) : tables) {
    const isOpen = tables.length <= FEW_TABLES || table === state.chosen || state.opened.has(table);
    const columns = table.columns.filter(column => isOpen || isLit(column));
    const hidden = columns.length && table.columns.length - columns.length;
    const height = SIZE.head + SIZE.row * (columns.length + Math.sign(hidden));
    boxes.set(table, { table, columns, hidden, height, width: Math.max(...[table, ...columns].map(widthOf)) });
  }
  for (const [table, box] of boxes) box.inputs = [...table.up].map(up => boxes.get(up)).filter(up => up && up !== box);
  const { width, height } = layOut([...boxes.values()]);
  const cards = [...boxes.values()].map(box => drawCard(box, state.chosen && !lit.has(box.table)));
  Object.assign(byId("canvas").style, { width: `${width}px`, height: `${height}px` });
  byId("canvas").replaceChildren(drawWires(boxes, isolates), ...cards);
}

function drawCard({ table, columns, hidden, x, y, width }, isDim) {
  const row = (className, node, height, ...children) => {
    const made = button(`${className} ${toneOf(node)}`, () => choose(node === state.chosen ? null : node), ...children);
    made.style.height = `${height}px`;
    return Object.assign(made, { title: node.title });
  };
  const prefix = table.kind === "folder" ? "" : `${table.group}.`;
  const name = element("span", "", element("i", "", prefix), table.name.slice(prefix.length));
  const card = element("div", isDim ? "table dim" : "table");
  card.append(row("head", table, SIZE.head, name, element("small", "", labelOf(table))));
  for (const column of columns) {
    card.append(row("column", column, SIZE.row, element("span", "", column.name), element("small", "", column.type)));
  }
  if (hidden) {
    card.append(button("more", () => (state.opened.add(table), drawGraph()), count(hidden, "more column")));
    card.lastChild.style.height = `${SIZE.row}px`;
  }
  card.style.cssText = `left: ${x}px; top: ${y}px; width: ${width}px; --hue: ${hues.get(table.group)}`;
  card.onpointerenter = () => table.wires.forEach(wire => wire.classList.add("hover"));
  card.onpointerleave = () => table.wires.forEach(wire => wire.classList.remove("hover"));
  return card;
}

// Between columns where both tables show all theirs, or on the chosen column's path; else between tables.
function drawWires(boxes, isolates) {
  const shape = tag => document.createElementNS("http://www.w3.org/2000/svg", tag);
  const svg = shape("svg");
  const heightOf = (node, box = boxes.get(node.table)) =>
    box.y + (isTable(node) ? SIZE.head / 2 : SIZE.head + SIZE.row * (box.columns.indexOf(node) + 0.5));
  const tone = (from, to) => {
    if (state.up.has(from) && (to === state.chosen || state.up.has(to))) return "up";
    if (state.down.has(to) && (from === state.chosen || state.down.has(from))) return "down";
    return state.chosen ? "dim" : "plain";
  };
  const wire = (from, to, className) => {
    const [x1, x2] = [boxes.get(from.table).x + boxes.get(from.table).width, boxes.get(to.table).x];
    const [y1, y2, bend] = [heightOf(from), heightOf(to), SIZE.across * (x2 > x1 ? 0.6 : 1)];
    const path = shape("path");
    path.setAttribute("d", `M${x1} ${y1}C${x1 + bend} ${y1} ${x2 - bend} ${y2} ${x2} ${y2}`);
    path.setAttribute("class", className);
    for (const end of [from, to]) end.table.wires.push(path);
    className.startsWith("dim") ? svg.prepend(path) : svg.append(path);
  };
  for (const table of boxes.keys()) table.wires = [];
  const followsColumn = state.chosen && !isTable(state.chosen);
  for (const [table, box] of boxes) {
    const joined = new Set([table]);
    for (const column of box.columns) {
      for (const source of column.up) {
        const isShown = isTable(source) ? boxes.has(source) : boxes.get(source.table)?.columns.includes(source);
        const className = followsColumn ? tone(source, column) : tone(source.table, table);
        if (!isShown || (isolates && className === "dim") || source === column) continue;
        wire(source, column, className);
        joined.add(source.table);
      }
    }
    const givers = new Set(table.columns.flatMap(column => [...column.up].map(source => source.table)));
    for (const { table: input } of box.inputs) {
      const className = followsColumn ? "dim" : tone(input, table);
      if (joined.has(input) || (isolates && className === "dim")) continue;
      wire(input, table, givers.has(input) ? className : `${className} rows`);
    }
  }
  svg.style.setProperty("--density", svg.childElementCount > 200 ? 0.5 : 0.7);
  return svg;
}

function drawPanel() {
  const links = nodes => [...nodes].map(node => button("", () => choose(node), node.title));
  const section = (className, heading, items) => (items.length ? [element("h3", className, heading), ...items] : []);
  const place = ({ file, line }) => element("p", "", line ? `${file}:${line}` : "in the metastore");
  const words = byId("search").value.trim().toLowerCase();
  const { chosen, up, down } = state;
  let parts;
  if (words) {
    const matches = [...tables, ...tables.flatMap(table => table.columns)].filter(node => node.title.toLowerCase().includes(words));
    parts = [element("p", "", `${matches.length} found`), ...links(matches.slice(0, MOST_MATCHES))];
  } else if (chosen) {
    const derivations = chosen.derivations?.flatMap(it => [element("pre", "", it.expression), place(it)]);
    parts = [
      element("h2", "", chosen.title),
      element("p", "", chosen.type ?? `${chosen.kind}, ${count(chosen.columns.length, "column")}`),
      ...section("", "Written by", derivations ?? chosen.written_at.map(place)),
      ...section("up", `Upstream: ${up.size}`, links(up)),
      ...section("down", `Downstream: ${down.size}`, links(down)),
    ];
  } else {
    parts = [...groups].flatMap(([group, members]) => section("", `${group}: ${members.length}`, links(members)));
    parts.unshift(element("p", "", "Click a table or a column to light up its path. A dashed line only chooses rows."));
  }
  byId("panel").replaceChildren(...parts);
}

function zoomBy(factor) {
  state.zoom = Math.min(1.6, Math.max(0.2, state.zoom * factor));
  byId("canvas").style.zoom = state.zoom;
}

const columnCount = tables.reduce((sum, table) => sum + table.columns.length, 0);
byId("summary").textContent = `${count(tables.length, "table")}, ${count(columnCount, "column")}`;
byId("isolate").checked = tables.length > FEW_TABLES;
byId("isolate").onchange = () => choose(state.chosen);
byId("clear").onclick = () => choose(null);
byId("smaller").onclick = () => zoomBy(0.8);
byId("larger").onclick = () => zoomBy(1.25);
byId("search").oninput = drawPanel;
byId("viewport").onpointermove = event => {
  if (event.buttons === 1 && !event.target.closest("button")) event.currentTarget.scrollBy(-event.movementX, -event.movementY);
};
document.onkeydown = event => event.key === "Escape" && choose(null);
choose(null);
// It shrinks to fit the window, but not so far that names can't be read.
zoomBy(Math.max(0.9, Math.min(1, byId("viewport").clientWidth / byId("canvas").offsetWidth)));
