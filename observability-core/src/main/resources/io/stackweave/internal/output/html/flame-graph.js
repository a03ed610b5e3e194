
// The tree, in flat arrays. Node 0 holds all samples, and a parent comes before its children.
const size = data.name.length + 1;
const parentOf = node => node - data.toParent[node - 1];
const nameOf = node => node ? data.names[data.name[node - 1]] : 'all';
const selfOf = node => node ? data.self[node - 1] : 0;
const total = new Float64Array(size);
const start = new Float64Array(size);
const depth = new Int32Array(size);

/** For each depth, its nodes from left to right. Siblings are in the order of their names. */
const rows = (() => {
  for (let node = size - 1; node > 0; node--) {
    total[node] += selfOf(node);
    total[parentOf(node)] += total[node];
  }
  const levels = [[0]];
  for (let node = 1; node < size; node++) {
    depth[node] = depth[parentOf(node)] + 1;
    (levels[depth[node]] ??= []).push(node);
  }
  const rank = new Int32Array(data.names.length);
  [...data.names.keys()]
    .sort((a, b) => data.names[a] < data.names[b] ? -1 : 1)
    .forEach((name, place) => rank[name] = place);
  for (const row of levels.slice(1)) {
    row.sort((a, b) =>
      start[parentOf(a)] - start[parentOf(b)] || rank[data.name[a - 1]] - rank[data.name[b - 1]]);
    row.forEach((node, i) => {
      const left = row[i - 1];
      const hasSibling = i > 0 && parentOf(left) === parentOf(node);
      start[node] = hasSibling ? start[left] + total[left] : start[parentOf(node)];
    });
  }
  return levels;
})();

const LABELS = {
  compiled: 'Java, compiled',
  inlined: 'Java, inlined',
  interpreted: 'Java, interpreted',
  native: 'Native',
  jvm: 'JVM',
  stub: 'Stub',
  gap: 'Gap',
};

/** The kinds of a node's samples with their weights, heaviest first. */
function kindsOf(node) {
  const kind = node ? data.kind[node - 1] : 0;
  if (!Array.isArray(kind)) return [[data.kindNames[kind], total[node]]];
  return kind
    .map((weight, i) => [data.kindNames[i], weight])
    .filter(([, weight]) => weight > 0)
    .sort((a, b) => b[1] - a[1]);
}

/** The index of a row's first node that ends after a position, counted in samples. */
function firstAfter(row, position) {
  let low = 0;
  for (let high = row.length; low < high;) {
    const middle = (low + high) >> 1;
    if (start[row[middle]] + total[row[middle]] > position) high = middle;
    else low = middle + 1;
  }
  return low;
}

// The view. The canvas is as high as the window, since a browser's canvas cannot hold 5,000 rows.
const ROW = 18;
const canvas = byId('graph');
const scroller = byId('scroller');
const pen = canvas.getContext('2d');
let zoomed = 0;
let pointed = -1;
let found = null;

const share = (part, whole) => `${(100 * part / whole).toFixed(part * 1000 < whole ? 3 : 1)}%`;
const xOf = (position, width) =>
  Math.max(0, Math.min(width, (position - start[zoomed]) / total[zoomed] * width));

function draw() {
  const {width, height} = canvas.getBoundingClientRect();
  canvas.width = Math.round(width * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  pen.scale(devicePixelRatio, devicePixelRatio);
  const style = getComputedStyle(canvas);
  const colours = Object.fromEntries(
    [...data.kindNames, 'match'].map(kind => [kind, style.getPropertyValue(`--${kind}`)]));
  pen.font = `12px ${style.fontFamily}`;
  pen.textBaseline = 'middle';
  const first = Math.floor(scroller.scrollTop / ROW);
  for (let level = first; level < rows.length && (level - first - 1) * ROW < height; level++) {
    const y = level * ROW - scroller.scrollTop;
    const strength = level < depth[zoomed] ? 0.6 : found ? 0.7 : 1;
    drawRow(rows[level], y, width, strength, 0.25, node => colours[kindsOf(node)[0][0]]);
    drawRow(found?.rows[level] ?? [], y, width, 1, 1, () => colours.match);
  }
  if (pointed >= 0) {
    const x = xOf(start[pointed], width);
    const w = Math.max(2, xOf(start[pointed] + total[pointed], width) - x - 1);
    pen.globalAlpha = 1;
    pen.strokeStyle = style.color;
    pen.strokeRect(x + 0.5, depth[pointed] * ROW - scroller.scrollTop + 0.5, w - 1, ROW - 2);
  }
}

/** Draws at most one node for each pixel, so the time does not grow with the profile. */
function drawRow(row, y, width, strength, faintest, colourOf) {
  const perPixel = total[zoomed] / width;
  const end = start[zoomed] + total[zoomed];
  for (let i = firstAfter(row, start[zoomed]); i < row.length && start[row[i]] < end;) {
    const node = row[i];
    const x = xOf(start[node], width);
    const w = xOf(start[node] + total[node], width) - x;
    pen.fillStyle = colourOf(node);
    const next = Math.max(i + 1, firstAfter(row, start[node] + perPixel));
    // A pixel is as strong as it is full, roughly, or rare stacks would look like common ones.
    pen.globalAlpha = strength * Math.min(1, Math.max(faintest, w * (next - i)));
    pen.beginPath();
    if (w > 6) pen.roundRect(x, y, w - 1, ROW - 1, 2);
    else pen.rect(x, y, Math.max(1, w - 0.5), ROW - 1);
    pen.fill();
    if (w > 32) {
      pen.globalAlpha = 1;
      pen.fillStyle = '#141b24';
      pen.fillText(fitted(nameOf(node), w - 10), x + 5, y + ROW / 2);
    }
    i = next;
  }
}

/** Drops a Java name's package first, and then letters from the end. */
function fitted(name, width) {
  const fits = text => pen.measureText(text).width <= width;
  const whole = name.slice(0, 1000);
  if (fits(whole)) return whole;
  const short = whole.replace(/^([a-z]\w*\.)+(?=[A-Z].*\.)/, '');
  if (fits(short)) return short;
  let length = Math.ceil(short.length * width / pen.measureText(short).width);
  while (length > 1 && !fits(`${short.slice(0, length)}…`)) length--;
  return `${short.slice(0, length).replace(/\p{Surrogate}$/u, '')}…`;
}

function describe(node) {
  const kinds = kindsOf(node).filter(([kind]) => LABELS[kind]);
  const parts = [
    `${count(total[node], 'sample')}, ${time(total[node] * data.intervalNanos)}`,
    `${share(total[node], total[0])} of all`,
    zoomed && depth[node] > depth[zoomed] && `${share(total[node], total[zoomed])} of the zoom`,
    node && `self ${selfOf(node).toLocaleString('en')}`,
    ...kinds.map(([kind, weight]) =>
      kinds.length > 1 ? `${LABELS[kind]} ${share(weight, total[node])}` : LABELS[kind]),
    node && data.modules[data.name[node - 1]],
    node === 0 && 'Click a frame to zoom in, and press Escape to zoom out',
  ];
  byId('details').replaceChildren(
    element('div', 'name', nameOf(node)),
    element('div', 'faint', parts.filter(Boolean).join(' · ')));
}

function point(node) {
  if (node === pointed) return;
  pointed = node;
  canvas.style.cursor = node < 0 ? '' : 'pointer';
  canvas.title = node < 0 ? '' : nameOf(node);
  describe(node < 0 ? zoomed : node);
  draw();
}

function zoom(node) {
  zoomed = node;
  let deepest = depth[node];
  while (deepest + 1 < rows.length && nodeIn(deepest + 1, start[node], total[node]) >= 0) deepest++;
  byId('rows').style.height = `${(deepest + 1) * ROW}px`;
  byId('reset').disabled = node === 0;
  describe(node);
  draw();
}

/** A row's first node in a span of samples, or -1. */
function nodeIn(level, position, span) {
  const node = rows[level]?.[firstAfter(rows[level], position)];
  return node !== undefined && start[node] < position + span ? node : -1;
}

function nodeAt(event) {
  const box = canvas.getBoundingClientRect();
  const perPixel = total[zoomed] / box.width;
  const level = Math.floor((event.clientY - box.top + scroller.scrollTop) / ROW);
  const x = Math.max(0, Math.min(box.width - 1, event.clientX - box.left));
  return nodeIn(level, start[zoomed] + x * perPixel, perPixel / 2);
}

function scrollToRow(level) {
  const y = level * ROW;
  if (y < scroller.scrollTop || y + ROW > scroller.scrollTop + scroller.clientHeight) {
    scroller.scrollTop = y - scroller.clientHeight / 3;
  }
}

function search() {
  const query = byId('search').value.trim();
  const matches = matcher(query);
  found = null;
  byId('matches').value = matches ? '' : 'Not a regular expression';
  if (query && matches) {
    const hit = data.names.map(matches);
    const covered = new Uint8Array(size);
    const outermost = [];
    for (let node = 1; node < size; node++) {
      covered[node] = covered[parentOf(node)] || hit[data.name[node - 1]];
      if (covered[node] && !covered[parentOf(node)]) outermost.push(node);
    }
    const weight = outermost.reduce((sum, node) => sum + total[node], 0);
    found = {
      rows: rows.map(row => row.filter(node => node && hit[data.name[node - 1]])),
      tour: outermost.sort((a, b) => total[b] - total[a]),
      next: 0,
    };
    byId('matches').value = weight === 0 ? 'No match'
      : `${count(weight, 'sample')}, ${share(weight, total[0])} · Enter zooms to each`;
  }
  draw();
}

function zoomToNextMatch() {
  if (!found?.tour.length) return;
  pointed = -1;
  zoom(found.tour[found.next++ % found.tour.length]);
  scrollToRow(depth[zoomed]);
}

function neighbour(node, key) {
  const row = rows[depth[node]];
  const beside = step => {
    const next = row[firstAfter(row, start[node]) + step];
    const inView = start[next] >= start[zoomed] && start[next] < start[zoomed] + total[zoomed];
    return inView ? next : -1;
  };
  const inside = depth[node] < depth[zoomed] ? zoomed : node;
  switch (key) {
    case 'ArrowUp': return node ? parentOf(node) : -1;
    case 'ArrowDown': return nodeIn(depth[node] + 1, start[inside], total[inside]);
    case 'ArrowLeft': return beside(-1);
    case 'ArrowRight': return beside(1);
    default: return -1;
  }
}

function onGraphKey(event) {
  const current = pointed < 0 ? zoomed : pointed;
  const next = neighbour(current, event.key);
  if (event.key === 'Enter') zoom(current);
  if (next >= 0) {
    event.preventDefault();
    scrollToRow(depth[next]);
    point(next);
  }
}

function zoomOut() {
  zoom(0);
  scrollToRow(0);
}

for (const [kind, label] of Object.entries(LABELS)) {
  byId('legend').append(element('li', '', swatch(kind), label));
}
if (total[0] === 0) {
  byId('empty').hidden = false;
  scroller.hidden = byId('details').hidden = byId('search').disabled = true;
} else {
  canvas.addEventListener('mousemove', event => point(nodeAt(event)));
  canvas.addEventListener('mouseleave', () => point(-1));
  canvas.addEventListener('click', event => nodeAt(event) >= 0 && zoom(nodeAt(event)));
  canvas.addEventListener('keydown', onGraphKey);
  scroller.addEventListener('scroll', draw);
  byId('search').addEventListener('input', search);
  byId('search').addEventListener('keydown', event => event.key === 'Enter' && zoomToNextMatch());
  byId('reset').addEventListener('click', zoomOut);
  addEventListener('keydown', event => event.key === 'Escape' && zoomOut());
  matchMedia('(prefers-color-scheme: dark)').addEventListener('change', draw);
  const fit = () => {
    canvas.style.height = `${scroller.clientHeight}px`;
    draw();
  };
  new ResizeObserver(fit).observe(scroller);
  fit();
  zoom(0);
}
