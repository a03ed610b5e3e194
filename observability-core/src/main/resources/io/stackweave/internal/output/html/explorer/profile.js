
// The recording, in flat arrays. ProfileData.java wrote the numbers, in the order they are read here.

async function unpack(base64) {
  const text = atob(base64);
  const packed = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) packed[i] = text.charCodeAt(i);
  const inflated = new Response(packed).body.pipeThrough(new DecompressionStream('deflate'));
  const bytes = new Uint8Array(await new Response(inflated).arrayBuffer());
  let position = 0;
  return function column(Type, length, spare = 0) {
    const values = new Type(length + spare);
    let at = position;
    for (let i = 0; i < length; i++) {
      let byte = bytes[at++];
      let value = byte & 127;
      for (let scale = 128; byte > 127; scale *= 128) {
        byte = bytes[at++];
        value += (byte & 127) * scale;
      }
      values[i] = value;
    }
    position = at;
    return values;
  };
}

/** Each thread gets a frame too, after the real ones, for the trees that are split by thread. */
function readFrames(column) {
  const [size] = column(Int32Array, 1);
  const [name, kind, file, line, library, packageLength, rank] =
    Array.from({length: 7}, () => column(Int32Array, size, data.threads.length));
  const noFile = data.files.push('') - 1;
  const noLibrary = data.libraries.push('') - 1;
  data.threads.forEach((thread, id) => {
    const detail = 'tid' in thread ? `tid=${thread.tid}` : 'virtual';
    name[size + id] = data.names.push(`[${thread.name} ${detail}]`) - 1;
    file[size + id] = noFile;
    library[size + id] = noLibrary;
  });
  return {firstThread: size, name, kind, file, line, library, packageLength, rank};
}

function readContexts(column) {
  const [size] = column(Int32Array, 1);
  const parent = column(Int32Array, size);
  for (let context = 0; context < size; context++) parent[context] = context - parent[context];
  return {parent, frame: column(Int32Array, size), endsPlumbing: column(Uint8Array, size)};
}

function readSamples(column) {
  const [size] = column(Int32Array, 1);
  const thread = column(Int32Array, size);
  const stack = column(Int32Array, size);
  const weight = column(Float64Array, size);
  const flags = column(Uint8Array, size);
  const time = column(Float64Array, size);
  for (let i = 0, now = 0; i < size; i++) time[i] = now += time[i] % 2 ? -(time[i] + 1) / 2 : time[i] / 2;
  return {size, thread, stack, weight, flags, time};
}

/**
 * Numbers the distinct stacks, and spells each out, root first, as frames[start[n]] up to
 * frames[start[n + 1]]. Without its start-up frames, it begins at folded[n].
 */
function spellStacks(contexts, samples) {
  const {parent, frame, endsPlumbing} = contexts;
  const depth = new Int32Array(parent.length);
  for (let at = 0; at < parent.length; at++) depth[at] = parent[at] < 0 ? 1 : depth[parent[at]] + 1;
  const numbers = new Int32Array(parent.length).fill(-1);
  const leaves = [];
  for (let i = 0; i < samples.size; i++) {
    const leaf = samples.stack[i];
    if (numbers[leaf] < 0) numbers[leaf] = leaves.push(leaf) - 1;
    samples.stack[i] = numbers[leaf];
  }
  const start = new Int32Array(leaves.length + 1);
  leaves.forEach((leaf, n) => start[n + 1] = start[n] + depth[leaf]);
  const frames = new Int32Array(start[leaves.length]);
  const folded = start.slice();
  leaves.forEach((leaf, n) => {
    for (let context = leaf, at = start[n + 1] - 1; context >= 0; context = parent[context], at--) {
      frames[at] = frame[context];
      if (endsPlumbing[context] && context !== leaf) folded[n] = Math.max(folded[n], at + 1);
    }
  });
  return {size: leaves.length, frames, start, folded};
}

const {frames, samples, stacks} = (column => {
  const frames = readFrames(column);
  const contexts = readContexts(column);
  const samples = readSamples(column);
  return {frames, samples, stacks: spellStacks(contexts, samples)};
})(await unpack(data.numbers));

// A sample's flags.
const STATE = 7;
const IDLE = 8;
const LASTS = 16;
const HOLDING = data.states.indexOf('HOLDING');

// A frame's rank: how much it tells a Java programmer.
const NAMED = 1;
const JAVA = 2;
const APPLICATION = 3;

/** A function is known by the id of its name. This gives one frame of each. */
const frameOfFunction = new Int32Array(data.names.length);
frames.name.forEach((name, frame) => frameOfFunction[name] = frame);

const shortName = name => {
  const length = frames.packageLength[frameOfFunction[name]];
  return data.names[name].slice(length && length + 1);
};
const kindOf = frame => data.kinds[frames.kind[frame]];
const libraryOf = frame => data.libraries[frames.library[frame]];
const fileOf = frame => data.files[frames.file[frame]];

/** Such as deflate.c:41. */
function placeOf(frame) {
  const file = fileOf(frame).slice(fileOf(frame).lastIndexOf('/') + 1);
  return frames.line[frame] ? `${file ? `${file}:` : 'line '}${frames.line[frame]}` : file;
}
