
// Draws a call tree. The canvas is as high as the window, since it could not hold 5,000 rows.

const ROW = 18;
const canvas = byId('graph');
const scroller = byId('scroller');

const flame = {
  tree: null,
  zoomed: null,
  found: null,
  /** The node under the pointer, or the one that the keys have reached. */
  pointed: null,
  width: 0,
  /** By depth, from left to right: the nodes whose callers are wide enough to look into. */
  rows: [],
};

const xOf = position =>
  Math.max(0, Math.min(flame.width, (position - flame.zoomed.start) / flame.zoomed.total * flame.width));

function rowAt(depth) {
  const {rows, tree, zoomed, width} = flame;
  while (rows.length <= depth && rows.at(-1).length > 0) {
    const row = [];
    for (const node of rows.at(-1)) {
      if (node.total * width >= zoomed.total) tree.childrenOf(node).forEach(child => row.push(child));
    }
    rows.push(row);
  }
  return rows[depth] ?? [];
}

function drawFlame() {
  const {width, height} = canvas.getBoundingClientRect();
  const pen = penOf(canvas, width, height);
  const style = getComputedStyle(canvas);
  pen.font = `12px ${style.fontFamily}`;
  pen.textBaseline = 'middle';
  const top = scroller.scrollTop;
  for (let depth = Math.floor(top / ROW); depth * ROW < top + height; depth++) {
    drawRow(pen, rowAt(depth), depth * ROW - top);
  }
  if (flame.pointed) {
    const x = xOf(flame.pointed.start);
    const w = Math.max(3, xOf(flame.pointed.start + flame.pointed.total) - x - 1);
    pen.globalAlpha = 1;
    pen.lineWidth = 2;
    pen.strokeStyle = canvas.matches(':focus-visible') ? style.getPropertyValue('--accent') : style.color;
    pen.strokeRect(x + 1, flame.pointed.depth * ROW - top, w - 2, ROW - 1);
  }
}

/** A node too narrow to look into counts as found if anything under it is. */
function isFound(node, narrow) {
  const {tree, found} = flame;
  return node.parent && node.items.some(item =>
    found.itemHit[item] && (narrow || found.frameHit[tree.frameAt(item, node.depth)]));
}

/** Neighbours under a pixel wide are drawn as one pale block, so the time does not grow with them. */
function drawRow(pen, row, y) {
  const strength = flame.found || row[0]?.depth < flame.zoomed.depth ? 0.45 : 1;
  for (let i = 0; i < row.length; i++) {
    const node = row[i];
    const x = xOf(node.start);
    let w = xOf(node.start + node.total) - x;
    const narrow = w < 1;
    const found = flame.found && isFound(node, narrow);
    while (narrow && !found && i + 1 < row.length && joinsBlock(row[i + 1], x + w)) {
      i++;
      w = xOf(row[i].start + row[i].total) - x;
    }
    pen.fillStyle = found ? tint('match', 1) : frameColour(flame.tree, node, strength);
    pen.globalAlpha = narrow && !found ? 0.5 : 1;
    if (narrow || w <= 6) {
      pen.fillRect(x, y, Math.max(1, w - 0.5), ROW - 1);
      continue;
    }
    pen.beginPath();
    pen.roundRect(x, y, w - 1, ROW - 1, 2);
    pen.fill();
    if (w > 32) {
      pen.fillStyle = FRAME_TEXT;
      pen.fillText(fitted(pen, node, w - 10), x + 5, y + ROW / 2);
    }
  }
}

function joinsBlock(node, blockEnd) {
  const x = xOf(node.start);
  return x - blockEnd < 1 && xOf(node.start + node.total) - x < 1 && !(flame.found && isFound(node, true));
}

const nameOfNode = node => node.parent ? data.names[node.name] : 'all';

/** Drops a Java name's package first, and then letters from the end. */
function fitted(pen, node, width) {
  const fits = text => pen.measureText(text).width <= width;
  const whole = nameOfNode(node).slice(0, 1000);
  if (fits(whole) || !node.parent) return whole;
  const short = shortName(node.name).slice(0, 1000);
  if (fits(short)) return short;
  let length = Math.ceil(short.length * width / pen.measureText(short).width);
  while (length > 1 && !fits(`${short.slice(0, length)}…`)) length--;
  return `${short.slice(0, length).replace(/\p{Surrogate}$/u, '')}…`;
}

function weightsOf(node) {
  const {tree, zoomed} = flame;
  if (data.diff) {
    const {before, after} = tree.factsOf(node);
    return [changeView(before, after), `${amount(before)} before`, `${amount(after)} after`];
  }
  const self = node.parent && tree.selfOf(node);
  return [
    fullAmount(node.total),
    `${share(node.total, tree.root.total)} of all`,
    zoomed.parent && node.depth > zoomed.depth && `${share(node.total, zoomed.total)} of the zoom`,
    node.parent && `self ${countsSamples ? self.toLocaleString('en') : amount(self)}`,
  ];
}

/** Fills the line under the graph. */
function describe(node) {
  const kinds = flame.tree.factsOf(node).kinds
    .map((weight, i) => [KIND_LABELS[data.kinds[i]], weight])
    .filter(([label, weight]) => label && weight > 0)
    .sort((a, b) => b[1] - a[1]);
  const library = node.parent && libraryOf(flame.tree.frameAt(node.items[0], node.depth));
  const parts = [
    ...weightsOf(node),
    ...kinds.map(([label, weight]) => kinds.length > 1 ? `${label} ${share(weight, node.total)}` : label),
    library && !library.startsWith('Java: ') && library,
    !node.parent && 'Click a frame to zoom in, and press Escape to zoom out',
  ];
  const lines = node.parent ? heaviest(flame.tree.linesOf(node), 4) : [];
  const places = lines.map(([place, weight]) => lines.length > 1 ? `${place} ${share(weight, node.total)}` : place);
  byId('details').replaceChildren(
    element('div', 'name', nameOfNode(node)),
    element('p', 'lines faint', places.join(' · ')),
    element('div', 'faint', ...joined(parts.filter(Boolean), ' · ')));
}

function scrollToRow(depth) {
  const y = depth * ROW;
  if (y < scroller.scrollTop || y + ROW > scroller.scrollTop + scroller.clientHeight) {
    scroller.scrollTop = y - scroller.clientHeight / 3;
  }
}

function showFlame(tree, found) {
  const zoomed = tree.nodeAt(view.zoom);
  const moved = !flame.zoomed || CallTree.pathOf(zoomed) !== CallTree.pathOf(flame.zoomed);
  const pointed = tree === flame.tree && canvas.matches(':focus-visible') ? (moved ? zoomed : flame.pointed) : null;
  canvas.style.height = `${scroller.clientHeight}px`;
  byId('rows').style.height = `${(tree.depthUnder(zoomed) + 1) * ROW}px`;
  const rows = [];
  for (let node = zoomed; node; node = node.parent) rows.push([node]);
  Object.assign(flame, {tree, found, zoomed, pointed, rows: rows.reverse(), width: canvas.getBoundingClientRect().width});
  if (moved) scrollToRow(zoomed.depth);
  point(pointer ? nodeUnder(pointer) : pointed);
}
