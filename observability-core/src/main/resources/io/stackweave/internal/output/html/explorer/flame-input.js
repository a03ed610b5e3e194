
// The flame graph's mouse and keys.

/** Where the pointer is, while it is over the graph and the keys have not taken over. */
let pointer = null;

function nodeUnder({clientX, clientY}) {
  const box = canvas.getBoundingClientRect();
  const x = clientX - box.left;
  return rowAt(Math.floor((clientY - box.top + scroller.scrollTop) / ROW))
    .find(node => xOf(node.start + node.total) >= x && xOf(node.start) <= x + 0.5) ?? null;
}

function point(node) {
  flame.pointed = node;
  canvas.style.cursor = node ? 'pointer' : '';
  canvas.title = node && pointer ? nameOfNode(node) : '';
  describe(node ?? flame.zoomed);
  drawFlame();
}

const zoomTo = node => change({zoom: CallTree.pathOf(node), fn: node.parent ? data.names[node.name] : ''});

function neighbour(node, key) {
  const row = rowAt(node.depth);
  const beside = step => row.includes(node) ? row[row.indexOf(node) + step] : null;
  switch (key) {
    case 'ArrowUp': return node.parent;
    case 'ArrowLeft': return beside(-1);
    case 'ArrowRight': return beside(1);
    case 'ArrowDown':
      return node.depth < flame.zoomed.depth ? rowAt(node.depth + 1)[0]
        : flame.tree.childrenOf(node).reduce((best, child) => child.total > (best?.total ?? 0) ? child : best, null);
    default: return null;
  }
}

const tourOf = remembered((tree, found) => ({paths: tree.pathsTo(found), next: 0}));

function zoomToNextMatch() {
  if (scroller.hidden || !flame.found?.weight) return;
  const tour = tourOf(flame.tree, flame.found);
  zoomTo(flame.tree.nodeAt(tour.paths[tour.next++ % tour.paths.length]));
}

canvas.addEventListener('mousemove', event => {
  pointer = event;
  const node = nodeUnder(event);
  if (node !== flame.pointed) point(node);
});
canvas.addEventListener('mouseleave', () => {
  pointer = null;
  if (!scroller.hidden) point(null);
});
canvas.addEventListener('click', event => {
  const node = nodeUnder(event);
  if (node) zoomTo(node);
});
canvas.addEventListener('focus', () => canvas.matches(':focus-visible') && point(flame.pointed ?? flame.zoomed));
canvas.addEventListener('blur', () => pointer || scroller.hidden || point(null));
canvas.addEventListener('keydown', event => {
  const current = flame.pointed ?? flame.zoomed;
  if (event.key === 'Enter') zoomTo(current);
  if (!event.key.startsWith('Arrow') || event.altKey) return;
  event.preventDefault();
  pointer = null;
  const next = neighbour(current, event.key) ?? current;
  scrollToRow(next.depth);
  point(next);
});
scroller.addEventListener('scroll', () => scroller.hidden || point(pointer ? nodeUnder(pointer) : flame.pointed));
byId('search').addEventListener('keydown', event => {
  if (event.key !== 'Enter') return;
  pointer = null;
  zoomToNextMatch();
});
