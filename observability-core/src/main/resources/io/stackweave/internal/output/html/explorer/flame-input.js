// Shows the flame graph, and follows its mouse and keys.

import {change, view} from '../address.js';
import {byId, find} from '../dom.js';
import {remembered} from '../lists.js';
import {describe, nameOfNode} from './flame-details.js';
import {Flame, ROW, canvas, scroller} from './flame-graph.js';
import {data} from './loaded.js';
import {CallTree} from './model/call-tree.js';

/** @import {TreeNode} from './model/call-tree.js' */
/** @import {Found} from './model/selection.js' */

/** The graph that was last shown. Its canvas takes no input before there is one. @type {Flame} */
let flame;

/** @type {TreeNode | null} */
let pointed = null;

/** Where the pointer is, while it is over the graph and the keys have not taken over. @type {MouseEvent | null} */
let pointer = null;

/** @param {MouseEvent} event */
function nodeUnder({clientX, clientY}) {
  const box = canvas.getBoundingClientRect();
  const x = clientX - box.left;
  return flame.rowAt(Math.floor((clientY - box.top + scroller.scrollTop) / ROW))
    .find(node => flame.xOf(node.start + node.total) >= x && flame.xOf(node.start) <= x + 0.5) ?? null;
}

/** @param {TreeNode | null} node */
function point(node) {
  pointed = node;
  canvas.style.cursor = node ? 'pointer' : '';
  canvas.title = node && pointer ? nameOfNode(node) : '';
  describe(flame.tree, node ?? flame.zoomed, flame.zoomed);
  flame.draw(node);
}

/** @param {number} depth */
function scrollToRow(depth) {
  const y = depth * ROW;
  if (y < scroller.scrollTop || y + ROW > scroller.scrollTop + scroller.clientHeight) {
    scroller.scrollTop = y - scroller.clientHeight / 3;
  }
}

/** @param {CallTree} tree @param {Found | null} found */
export function showFlame(tree, found) {
  const zoomed = tree.nodeAt(view.zoom);
  const moved = !flame || CallTree.pathOf(zoomed) !== CallTree.pathOf(flame.zoomed);
  const byKeys = tree === flame?.tree && canvas.matches(':focus-visible') ? (moved ? zoomed : pointed) : null;
  flame = new Flame(tree, zoomed, found);
  if (moved) scrollToRow(zoomed.depth);
  point(pointer ? nodeUnder(pointer) : byKeys);
}

/** @param {TreeNode} node */
const zoomTo = node => change({zoom: CallTree.pathOf(node), fn: node.parent ? data.names[node.name] : ''});

/** @param {TreeNode} node @param {string} key @returns {TreeNode | null | undefined} */
function neighbour(node, key) {
  const row = flame.rowAt(node.depth);
  /** @param {number} step */
  const beside = step => row.includes(node) ? row[row.indexOf(node) + step] : null;
  switch (key) {
    case 'ArrowUp': return node.parent;
    case 'ArrowLeft': return beside(-1);
    case 'ArrowRight': return beside(1);
    case 'ArrowDown':
      return node.depth < flame.zoomed.depth ? flame.rowAt(node.depth + 1)[0]
        : [...flame.tree.childrenOf(node)].sort((a, b) => b.total - a.total)[0];
    default: return null;
  }
}

const tourOf = remembered((/** @type {CallTree} */ tree, /** @type {Found} */ found) => ({paths: tree.pathsTo(found), next: 0}));

byId('search').addEventListener('keydown', event => {
  if (event.key !== 'Enter' || scroller.hidden || !flame.found?.weight) return;
  pointer = null;
  const tour = tourOf(flame.tree, flame.found);
  zoomTo(flame.tree.nodeAt(tour.paths[tour.next++ % tour.paths.length]));
});
canvas.addEventListener('mousemove', event => {
  pointer = event;
  const node = nodeUnder(event);
  if (node !== pointed) point(node);
});
canvas.addEventListener('mouseleave', () => {
  pointer = null;
  if (!scroller.hidden) point(null);
});
canvas.addEventListener('click', event => {
  const node = nodeUnder(event);
  if (node) zoomTo(node);
});
canvas.addEventListener('focus', () => canvas.matches(':focus-visible') && point(pointed ?? flame.zoomed));
canvas.addEventListener('blur', () => pointer || scroller.hidden || point(null));
canvas.addEventListener('keydown', event => {
  const current = pointed ?? flame.zoomed;
  if (event.key === 'Enter') zoomTo(current);
  if (!event.key.startsWith('Arrow') || event.altKey) return;
  event.preventDefault();
  pointer = null;
  const next = neighbour(current, event.key) ?? current;
  scrollToRow(next.depth);
  point(next);
});
scroller.addEventListener('scroll', () => scroller.hidden || point(pointer ? nodeUnder(pointer) : pointed));
new ResizeObserver(() => {
  if (!scroller.hidden && canvas.clientHeight !== scroller.clientHeight) showFlame(flame.tree, flame.found);
}).observe(find('main'));
