
// A selection as a tree, callers first or inverted. A node's children are made when they are first
// looked at, so a new selection costs only what is on the screen.

/** By function, its place in the order of the names. */
const alphabetical = new Int32Array(data.names.length);
[...data.names.keys()]
  .sort((a, b) => data.names[a] < data.names[b] ? -1 : 1)
  .forEach((name, place) => alphabetical[name] = place);

class CallTree {
  /** By function, the node that was last made for it. */
  #latest = new Array(data.names.length).fill(null);

  constructor(selection, inverted) {
    this.selection = selection;
    this.inverted = inverted;
    this.root = CallTree.#node(null, -1);
    this.root.items = selection.items.filter(item => selection.weight[item] > 0 || data.diff);
    this.root.total = selection.total;
  }

  static #node(parent, name) {
    return {parent, name, depth: parent ? parent.depth + 1 : 0, start: 0, total: 0, items: [], children: null, facts: null};
  }

  /** An item's frame in the row at a depth, from 1 on, or -1 past its end. */
  frameAt(item, depth) {
    const {byThread, first, end, thread} = this.selection;
    const level = byThread ? depth - 2 : depth - 1;
    if (level < 0) return frames.firstThread + thread[item];
    if (level >= end[item] - first[item]) return -1;
    return stacks.frames[this.inverted ? end[item] - 1 - level : first[item] + level];
  }

  /** From left to right, in the order of their names. */
  childrenOf(node) {
    if (node.children) return node.children;
    const children = [];
    const weights = this.selection.weight;
    for (const item of node.items) {
      const frame = this.frameAt(item, node.depth + 1);
      if (frame < 0) continue;
      const name = frames.name[frame];
      let child = this.#latest[name];
      if (child?.parent !== node) children.push(child = this.#latest[name] = CallTree.#node(node, name));
      child.items.push(item);
      child.total += weights[item];
    }
    node.children = children.filter(child => child.total > 0)
      .sort((a, b) => alphabetical[a.name] - alphabetical[b.name]);
    let start = node.start;
    for (const child of node.children) {
      child.start = start;
      start += child.total;
    }
    return node.children;
  }

  /** The weight of each kind of code in a node and, in a comparison, of each side. */
  factsOf(node) {
    if (node.facts) return node.facts;
    const {weight, before, after} = this.selection;
    const facts = node.facts = {kinds: data.kinds.map(() => 0), before: 0, after: 0};
    for (const item of node.items) {
      facts.kinds[node.parent ? frames.kind[this.frameAt(item, node.depth)] : 0] += weight[item];
      if (before) {
        facts.before += before[item];
        facts.after += after[item];
      }
    }
    return facts;
  }

  /** The weight of the samples in which a node's function itself ran. */
  selfOf(node) {
    if (this.inverted) return node.depth === (this.selection.byThread ? 2 : 1) ? node.total : 0;
    return node.items.reduce((sum, item) =>
      this.frameAt(item, node.depth + 1) < 0 ? sum + this.selection.weight[item] : sum, 0);
  }

  linesOf(node) {
    const lines = new Map();
    for (const item of node.items) add(lines, placeOfFrame(this.frameAt(item, node.depth)), this.selection.weight[item]);
    lines.delete('');
    return lines;
  }

  /** The depth of the deepest row under a node. */
  depthUnder(node) {
    const {byThread, first, end} = this.selection;
    return node.items.reduce((most, item) => Math.max(most, end[item] - first[item]), 0) + (byThread ? 1 : 0);
  }

  /** A node as text for the address: the ids of the functions that lead to it. */
  static pathOf(node) {
    const names = [];
    for (let at = node; at.parent; at = at.parent) names.push(at.name);
    return names.reverse().join('.');
  }

  /** The node that a path leads to, or the last one on its way that this selection has. */
  nodeAt(path) {
    let node = this.root;
    for (const name of path ? path.split('.') : []) {
      const child = this.childrenOf(node).find(candidate => candidate.name === Number(name));
      if (!child) break;
      node = child;
    }
    return node;
  }

  /** The paths of the outermost nodes that a search found, heaviest first. */
  pathsTo(found) {
    const paths = new Map();
    for (const item of this.root.items.filter(item => found.itemHit[item])) {
      const names = [];
      for (let frame = -1; !found.frameHit[frame];) {
        frame = this.frameAt(item, names.length + 1);
        names.push(frames.name[frame]);
      }
      add(paths, names.join('.'), this.selection.weight[item]);
    }
    return heaviest(paths, Infinity).map(([path]) => path);
  }
}
