
// The frames' colours. All are light in either theme, so that their dark text can be read.

const KIND_LABELS = {
  compiled: 'Java, compiled',
  inlined: 'Java, inlined',
  interpreted: 'Java, interpreted',
  native: 'Native',
  jvm: 'JVM',
  stub: 'Stub',
  gap: 'Gap',
};
const CHANGE_LABELS = {grew: 'Grew', shrank: 'Shrank', same: 'Same, or within sampling noise'};
const FRAME_TEXT = '#141b24';

const palette = Object.fromEntries([...data.kinds, ...Object.keys(CHANGE_LABELS), 'match'].map(name => {
  const hex = getComputedStyle(document.body).getPropertyValue(`--${name}`).trim();
  return [name, [1, 3, 5].map(at => parseInt(hex.slice(at, at + 2), 16))];
}));

const tints = {};

/** Between a colour, at strength 1, and pale grey, at 0. */
const tint = (name, strength) => (tints[name] ??= [])[Math.round(strength * 100)] ??=
  `rgb(${palette[name].map((part, i) => Math.round(strength * part + (1 - strength) * palette.same[i]))})`;

function frameColour(tree, node, strength) {
  const kind = tree.kindOf(node);
  if (!data.diff) return tint(kind, strength);
  const {before, after} = tree.factsOf(node);
  if (kind === 'gap' || isNoise(before, after)) return tint('same', 1);
  const relative = Math.abs(after - before) / Math.max(before, after);
  return tint(after > before ? 'grew' : 'shrank', strength * (0.25 + 0.75 * relative));
}

for (const [name, label] of Object.entries(data.diff ? CHANGE_LABELS : KIND_LABELS)) {
  byId('legend').append(element('li', '', swatch(name), label));
}
