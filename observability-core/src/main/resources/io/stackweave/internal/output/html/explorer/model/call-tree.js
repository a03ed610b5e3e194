// A selection as a tree, callers first or inverted. A node's children are made when they are first
// looked at, and are only weighed anew for the next selection of the same items.

import {add, heaviest, remembered} from '../../lists.js';

/** @import {Profile} from './profile.js' */
/** @import {Found, Selection} from './selection.js' */

/**
 * @typedef {{kinds: number[], before: number, after: number}} Facts
 *
 * @typedef {object} TreeNode The members from `start` on hold for one selection.
 * @property {TreeNode | null} parent
 * @property {number} name
 * @property {number} kind
 * @property {number} depth
 * @property {number[]} items
 * @property {TreeNode[] | null} branches
 * @property {number} start
 * @property {number} total
 * @property {Facts | null} facts
 * @property {TreeNode[]} children
 * @property {CallTree | null} weighedFor
 */

const MIXED = -1;

/** @type {TreeNode[]} */
const NONE = [];

/** @param {TreeNode | null} parent @param {number} name @param {number} kind @returns {TreeNode} */
const newNode = (parent, name, kind) => ({
  parent, name, kind, depth: parent ? parent.depth + 1 : 0, items: [], branches: null,
  start: 0, total: 0, facts: null, children: NONE, weighedFor: null,
});

const rootFor = remembered((/** @type {Int32Array} */ first, /** @type {boolean} */ _inverted) =>
  Object.assign(newNode(null, -1, 0), {items: [...first.keys()]}));

/** By function: its place in the order of the names, and the node that was last made for it. */
const indexFor = remembered((/** @type {Profile} */ {data: {names}}) => {
  const alphabetical = new Int32Array(names.length);
  [...names.keys()].sort((a, b) => names[a] < names[b] ? -1 : 1).forEach((name, place) => alphabetical[name] = place);
  return {alphabetical, latest: /** @type {(TreeNode | null)[]} */ (new Array(names.length).fill(null))};
});

export class CallTree {
  /** @param {Selection} selection @param {boolean} inverted */
  constructor(selection, inverted) {
    this.selection = selection;
    this.profile = selection.profile;
    this.inverted = inverted;
    this.root = rootFor(selection.first, inverted);
    Object.assign(this.root, {total: selection.total, facts: null});
  }

  /** An item's frame in the row at a depth, from 1 on, or -1 past its end. @param {number} item @param {number} depth */
  frameAt(item, depth) {
    const {first, end, thread} = this.selection;
    const level = thread ? depth - 2 : depth - 1;
    if (thread && level < 0) return this.profile.frames.firstThread + thread[item];
    if (level >= end[item] - first[item]) return -1;
    return this.profile.stacks.frames[this.inverted ? end[item] - 1 - level : first[item] + level];
  }

  /** Splits a node's items by their next function, in the order of the names. @param {TreeNode} node */
  #branchesOf(node) {
    const {frames} = this.profile;
    const {alphabetical, latest} = indexFor(this.profile);
    const branches = [];
    for (const item of node.items) {
      const frame = this.frameAt(item, node.depth + 1);
      if (frame < 0) continue;
      const name = frames.name[frame];
      let branch = latest[name];
      if (branch?.parent !== node) branches.push(branch = latest[name] = newNode(node, name, frames.kind[frame]));
      if (branch.kind !== frames.kind[frame]) branch.kind = MIXED;
      branch.items.push(item);
    }
    return branches.sort((a, b) => alphabetical[a.name] - alphabetical[b.name]);
  }

  /** The branches that this selection has weight in, from left to right. @param {TreeNode} node @returns {TreeNode[]} */
  childrenOf(node) {
    if (node.weighedFor === this) return node.children;
    const weights = this.selection.weight;
    const children = [];
    let start = node.start;
    for (const branch of node.branches ??= this.#branchesOf(node)) {
      let total = 0;
      for (let i = 0; i < branch.items.length; i++) total += weights[branch.items[i]];
      branch.start = start;
      branch.total = total;
      branch.facts = null;
      start += total;
      if (total > 0) children.push(branch);
    }
    node.weighedFor = this;
    return node.children = children;
  }

  /** The kind of code that most of a node's samples ran. @param {TreeNode} node */
  kindOf(node) {
    if (node.kind !== MIXED) return this.profile.data.kinds[node.kind];
    const {kinds} = this.factsOf(node);
    return this.profile.data.kinds[kinds.indexOf(Math.max(...kinds))];
  }

  /** The weight of each kind of code in a node and, in a comparison, of each side. @param {TreeNode} node @returns {Facts} */
  factsOf(node) {
    if (node.facts) return node.facts;
    const {weight, before, after} = this.selection;
    const {data, frames} = this.profile;
    const facts = node.facts = {kinds: data.kinds.map(() => 0), before: 0, after: 0};
    for (const item of node.items) {
      facts.kinds[node.parent ? frames.kind[this.frameAt(item, node.depth)] : 0] += weight[item];
      if (before && after) {
        facts.before += before[item];
        facts.after += after[item];
      }
    }
    return facts;
  }

  /** The weight of the samples in which a node's function itself ran. @param {TreeNode} node */
  selfOf(node) {
    if (this.inverted) return node.depth === (this.selection.byThread ? 2 : 1) ? node.total : 0;
    return node.items.reduce((sum, item) =>
      this.frameAt(item, node.depth + 1) < 0 ? sum + this.selection.weight[item] : sum, 0);
  }

  /** @param {TreeNode} node */
  linesOf(node) {
    /** @type {Map<string, number>} */
    const lines = new Map();
    for (const item of node.items) add(lines, this.profile.placeOf(this.frameAt(item, node.depth)), this.selection.weight[item]);
    return [...lines].filter(([place, weight]) => place && weight > 0);
  }

  /** The depth of the deepest row under a node. @param {TreeNode} node */
  depthUnder(node) {
    const {byThread, first, end, weight} = this.selection;
    let most = 0;
    for (const item of node.items) {
      if (weight[item] > 0 && end[item] - first[item] > most) most = end[item] - first[item];
    }
    return most + (byThread ? 1 : 0);
  }

  /** A node as text for the address: the ids of the functions that lead to it. @param {TreeNode} node */
  static pathOf(node) {
    const names = [];
    for (let at = node; at.parent; at = at.parent) names.push(at.name);
    return names.reverse().join('.');
  }

  /** The node that a path leads to, or the last one on its way that this selection has. @param {string} path */
  nodeAt(path) {
    let node = this.root;
    for (const name of path ? path.split('.') : []) {
      const child = this.childrenOf(node).find(candidate => candidate.name === Number(name));
      if (!child) break;
      node = child;
    }
    return node;
  }

  /** The paths of the outermost nodes that a search found, heaviest first. @param {Found} found */
  pathsTo(found) {
    /** @type {Map<string, number>} */
    const paths = new Map();
    for (const item of this.root.items.filter(each => found.itemHit[each])) {
      const names = [];
      for (let frame = -1; !found.frameHit[frame];) {
        frame = this.frameAt(item, names.length + 1);
        names.push(this.profile.frames.name[frame]);
      }
      add(paths, names.join('.'), this.selection.weight[item]);
    }
    return heaviest(paths, Infinity).map(([path]) => path);
  }
}
