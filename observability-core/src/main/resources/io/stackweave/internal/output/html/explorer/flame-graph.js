// Draws a call tree. The canvas is as high as the window, since it could not hold 5,000 rows.

import {byId} from '../dom.js';
import {FRAME_TEXT, frameColour, tint} from './flame-colours.js';
import {nameOfNode} from './flame-details.js';
import {profile} from './loaded.js';
import {penOf} from './parts.js';

/** @import {CallTree, TreeNode} from './model/call-tree.js' */
/** @import {Found} from './model/selection.js' */

export const ROW = 18;
export const canvas = /** @type {HTMLCanvasElement} */ (byId('graph'));
export const scroller = byId('scroller');

/** One tree at one zoom and width. */
export class Flame {
  /** By depth, from left to right: the nodes whose callers are wide enough to look into. @type {TreeNode[][]} */
  #rows = [];

  /** @param {CallTree} tree @param {TreeNode} zoomed @param {Found | null} found */
  constructor(tree, zoomed, found) {
    this.tree = tree;
    this.zoomed = zoomed;
    this.found = found;
    canvas.style.height = `${scroller.clientHeight}px`;
    byId('rows').style.height = `${(tree.depthUnder(zoomed) + 1) * ROW}px`;
    this.width = canvas.getBoundingClientRect().width;
    for (let node = /** @type {TreeNode | null} */ (zoomed); node; node = node.parent) this.#rows.push([node]);
    this.#rows.reverse();
  }

  /** @param {number} position */
  xOf(position) {
    return Math.max(0, Math.min(this.width, (position - this.zoomed.start) / this.zoomed.total * this.width));
  }

  /** @param {number} depth */
  rowAt(depth) {
    const rows = this.#rows;
    while (rows.length <= depth && rows[rows.length - 1].length > 0) {
      /** @type {TreeNode[]} */
      const row = [];
      for (const node of rows[rows.length - 1]) {
        if (node.total * this.width >= this.zoomed.total) this.tree.childrenOf(node).forEach(child => row.push(child));
      }
      rows.push(row);
    }
    return rows[depth] ?? [];
  }

  /** @param {TreeNode | null} pointed the node under the pointer, or the one that the keys have reached */
  draw(pointed) {
    const {pen, height} = penOf(canvas);
    const style = getComputedStyle(canvas);
    const font = `12px ${style.fontFamily}`;
    pen.textBaseline = 'middle';
    const top = scroller.scrollTop;
    for (let depth = Math.floor(top / ROW); depth * ROW < top + height; depth++) {
      this.#drawRow(pen, font, this.rowAt(depth), depth * ROW - top);
    }
    if (pointed) {
      const x = this.xOf(pointed.start);
      const w = Math.max(3, this.xOf(pointed.start + pointed.total) - x - 1);
      pen.globalAlpha = 1;
      pen.lineWidth = 2;
      pen.strokeStyle = canvas.matches(':focus-visible') ? style.getPropertyValue('--accent') : style.color;
      pen.strokeRect(x + 1, pointed.depth * ROW - top, w - 2, ROW - 1);
    }
  }

  /** A node too narrow to look into counts as found if anything under it is. @param {TreeNode} node @param {boolean} narrow */
  #isFound(node, narrow) {
    const {tree, found} = this;
    return found && node.parent && node.items.some(item =>
      found.itemHit[item] && (narrow || found.frameHit[tree.frameAt(item, node.depth)]));
  }

  /**
   * Neighbours under a pixel wide are drawn as one pale block, so the time does not grow with them.
   * @param {CanvasRenderingContext2D} pen @param {string} font @param {TreeNode[]} row @param {number} y
   */
  #drawRow(pen, font, row, y) {
    const strength = this.found || row[0]?.depth < this.zoomed.depth ? 0.45 : 1;
    for (let i = 0; i < row.length; i++) {
      const node = row[i];
      const x = this.xOf(node.start);
      let w = this.xOf(node.start + node.total) - x;
      const narrow = w < 1;
      const found = this.#isFound(node, narrow);
      while (narrow && !found && i + 1 < row.length && this.#joinsBlock(row[i + 1], x + w)) {
        i++;
        w = this.xOf(row[i].start + row[i].total) - x;
      }
      pen.fillStyle = found ? tint('match', 1) : frameColour(this.tree, node, strength);
      pen.globalAlpha = narrow && !found ? 0.5 : 1;
      if (narrow || w <= 6) {
        pen.fillRect(x, y, Math.max(1, w - 0.5), ROW - 1);
        continue;
      }
      pen.beginPath();
      pen.roundRect(x, y, w - 1, ROW - 1, 2);
      pen.fill();
      if (w > 32) {
        pen.font = node.parent && profile.isOwn(node.name) ? `bold ${font}` : font;
        pen.fillStyle = FRAME_TEXT;
        pen.fillText(fitted(pen, node, w - 10), x + 5, y + ROW / 2);
      }
    }
  }

  /** @param {TreeNode} node @param {number} blockEnd */
  #joinsBlock(node, blockEnd) {
    const x = this.xOf(node.start);
    return x - blockEnd < 1 && this.xOf(node.start + node.total) - x < 1 && !this.#isFound(node, true);
  }
}

/**
 * Drops a Java name's package first, and then letters from the end.
 * @param {CanvasRenderingContext2D} pen @param {TreeNode} node @param {number} width
 */
function fitted(pen, node, width) {
  /** @param {string} text */
  const fits = text => pen.measureText(text).width <= width;
  const whole = nameOfNode(node).slice(0, 1000);
  if (fits(whole) || !node.parent) return whole;
  const short = profile.shortName(node.name).slice(0, 1000);
  if (fits(short)) return short;
  let length = Math.ceil(short.length * width / pen.measureText(short).width);
  while (length > 1 && !fits(`${short.slice(0, length)}…`)) length--;
  return `${short.slice(0, length).replace(/\p{Surrogate}$/u, '')}…`;
}
