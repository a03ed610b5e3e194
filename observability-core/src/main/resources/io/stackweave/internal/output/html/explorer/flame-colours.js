// The frames' colours. All are light in either theme, so that their dark text can be read.

import {byId, element, swatch} from '../dom.js';
import {data, profile} from './loaded.js';
import {APPLICATION} from './model/profile.js';
import {isNoise} from './model/units.js';

/** @import {CallTree, TreeNode} from './model/call-tree.js' */

/** @type {Record<string, string>} */
export const KIND_LABELS = {
  compiled: 'Java, compiled',
  inlined: 'Java, inlined',
  interpreted: 'Java, interpreted',
  native: 'Native',
  jvm: 'JVM',
  stub: 'Stub',
  kernel: 'Kernel',
  gap: 'Gap',
  subject: data.subject,
};
const CHANGE_LABELS = {grew: 'Grew', shrank: 'Shrank', same: 'Same, or within sampling noise'};
export const FRAME_TEXT = '#141b24';

const palette = Object.fromEntries([...data.kinds, ...Object.keys(CHANGE_LABELS), 'match'].map(name => {
  const hex = getComputedStyle(document.body).getPropertyValue(`--${name}`).trim();
  return [name, [1, 3, 5].map(at => parseInt(hex.slice(at, at + 2), 16))];
}));

/** @type {Record<string, string[]>} */
const tints = {};

/** Between a colour, at strength 1, and pale grey, at 0. @param {string} name @param {number} strength */
export const tint = (name, strength) => (tints[name] ??= [])[Math.round(strength * 100)] ??=
  `rgb(${palette[name].map((part, i) => Math.round(strength * part + (1 - strength) * palette.same[i]))})`;

/** @param {CallTree} tree @param {TreeNode} node @param {number} strength */
export function frameColour(tree, node, strength) {
  const kind = tree.kindOf(node);
  if (!data.diff) return tint(kind, strength);
  const {before, after} = tree.factsOf(node);
  if (kind === 'gap' || isNoise(profile, before, after)) return tint('same', 1);
  const relative = Math.abs(after - before) / Math.max(before, after);
  return tint(after > before ? 'grew' : 'shrank', strength * (0.25 + 0.75 * relative));
}

/** It names only the kinds that the profile has. */
export function showLegend() {
  const labels = data.diff ? Object.entries(CHANGE_LABELS)
    : Object.entries(KIND_LABELS).filter(([kind]) => profile.frames.kind.includes(data.kinds.indexOf(kind)));
  byId('legend').append(...labels.map(([name, label]) => element('li', '', swatch(name), label)));
  if (profile.frames.rank.includes(APPLICATION)) byId('legend').append(element('li', 'own', 'Your code is bold'));
}
