// The lines under the graph, which describe one frame.

import {byId, element, joined} from '../dom.js';
import {heaviest, present} from '../lists.js';
import {digits, share} from '../words.js';
import {KIND_LABELS} from './flame-colours.js';
import {data, profile} from './loaded.js';
import {amount, countsSamples, fullAmount} from './model/units.js';
import {bothSides, changeView} from './parts.js';

/** @import {CallTree, TreeNode} from './model/call-tree.js' */

/** @param {TreeNode} node */
export const nameOfNode = node => node.parent ? data.names[node.name] : 'all';

/** @param {CallTree} tree @param {TreeNode} node @param {TreeNode} zoomed */
function weightsOf(tree, node, zoomed) {
  if (data.diff) {
    const {before, after} = tree.factsOf(node);
    return [changeView(before, after), bothSides(before, after)];
  }
  const self = node.parent ? tree.selfOf(node) : 0;
  return [
    fullAmount(profile, node.total),
    `${share(node.total, tree.root.total)} of all`,
    zoomed.parent && node.depth > zoomed.depth && `${share(node.total, zoomed.total)} of the zoom`,
    node.parent && `self ${countsSamples(profile) ? digits(self) : amount(profile, self)}`,
  ];
}

/** A comparison's widths mix both sides, so it gives no shares of them. @param {CallTree} tree @param {TreeNode} node @param {TreeNode} zoomed */
export function describe(tree, node, zoomed) {
  /** @param {[string, number][]} parts */
  const withShares = parts =>
    parts.map(([label, weight]) => parts.length > 1 && !data.diff ? `${label} ${share(weight, node.total)}` : label);
  const kinds = tree.factsOf(node).kinds
    .map((weight, i) => /** @type {[string, number]} */ ([KIND_LABELS[data.kinds[i]], weight]))
    .filter(([label, weight]) => label && weight > 0);
  const source = node.parent && profile.sourceOf(tree.frameAt(node.items[0], node.depth));
  const parts = present([
    ...weightsOf(tree, node, zoomed),
    ...withShares(heaviest(kinds, Infinity)),
    source && !source.startsWith('Java: ') && source,
    !node.parent && 'Click a frame to zoom in, and press Escape to zoom out',
  ]);
  byId('details').replaceChildren(
    element('div', 'name', nameOfNode(node)),
    element('p', 'lines faint', withShares(node.parent ? heaviest(tree.linesOf(node), 4) : []).join(' · ')),
    element('div', 'faint', ...joined(parts, ' · ')));
}
