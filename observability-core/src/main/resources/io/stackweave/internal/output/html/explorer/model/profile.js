// The recording, in flat arrays. ProfileData.java wrote the numbers, in the order they are read here.

/**
 * @typedef {object} Thread
 * @property {string} name
 * @property {string} pool
 * @property {string} byName the term that picks exactly this name
 * @property {string} byPool the term that picks exactly its pool
 * @property {number} [tid] a virtual thread has none
 *
 * @typedef {object} Slice What was cut from the capture before the page was made.
 * @property {number} fromNanos
 * @property {boolean} ends whether it ends before the capture does
 * @property {string[]} threads
 * @property {string[]} waiters
 * @property {boolean} noIdle
 * @property {string} carried its other options
 *
 * @typedef {object} Data What Explorer.java wrote.
 * @property {string} event
 * @property {string} unit
 * @property {string} subject what a stack's last frame is, if it is no code
 * @property {string} whyEmpty
 * @property {number} nanosPerWeight
 * @property {number} intervalNanos
 * @property {number} durationNanos
 * @property {number} clockNanos the length of a tick, in which the samples' times are given
 * @property {boolean} [timed]
 * @property {boolean} [byThread]
 * @property {boolean} [holders]
 * @property {boolean} [idle]
 * @property {Slice} [slice]
 * @property {string[]} [rootSpans] the first is empty, for samples that have none
 * @property {number[]} [rootSpanOf] by sample
 * @property {{unit: string, noiseDeviations: number, scale: number[], grain: number[]}} [diff]
 * @property {string} numbers
 * @property {string[]} kinds
 * @property {string[]} states
 * @property {string[]} names
 * @property {string[]} files
 * @property {string[]} libraries
 * @property {string[]} sources
 * @property {Thread[]} threads
 *
 * @typedef {<T extends Int32Array | Uint8Array | Float64Array>(Type: new (length: number) => T, length: number, spare?: number) => T} Column
 */

// A sample's flags.
export const STATE = 7;
export const IDLE = 8;
export const LASTS = 16;

// A frame's rank: how much it tells a Java programmer.
export const NAMED = 1;
export const JAVA = 2;
export const LIBRARY = 3;
export const APPLICATION = 4;

/** @param {string} base64 @returns {Promise<Column>} */
async function unpack(base64) {
  const text = atob(base64);
  const packed = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) packed[i] = text.charCodeAt(i);
  const inflated = new Response(packed).body?.pipeThrough(new DecompressionStream('deflate'));
  const bytes = new Uint8Array(await new Response(inflated).arrayBuffer());
  let position = 0;
  return (Type, length, spare = 0) => {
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

/** Each thread gets a frame too, after the real ones, for the trees that are split by thread. @param {Data} data @param {Column} column */
function readFrames(data, column) {
  const [size] = column(Int32Array, 1);
  const [name, kind, file, line, library, source, packageLength, rank] =
    Array.from({length: 8}, () => column(Int32Array, size, data.threads.length));
  file.fill(data.files.push('') - 1, size);
  library.fill(data.libraries.push('') - 1, size);
  source.fill(data.sources.push('') - 1, size);
  data.threads.forEach((thread, id) => {
    name[size + id] = data.names.push(`[${thread.name} ${'tid' in thread ? `tid=${thread.tid}` : 'virtual'}]`) - 1;
  });
  return {firstThread: size, name, kind, file, line, library, source, packageLength, rank};
}

/** @param {Column} column */
function readContexts(column) {
  const [size] = column(Int32Array, 1);
  const parent = column(Int32Array, size);
  for (let context = 0; context < size; context++) parent[context] = context - parent[context];
  return {parent, frame: column(Int32Array, size), endsPlumbing: column(Uint8Array, size)};
}

/** @param {Column} column */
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
 * frames[end[n]]. Without its start-up frames, it begins at folded[n].
 * @param {ReturnType<typeof readContexts>} contexts @param {ReturnType<typeof readSamples>} samples
 */
function spellStacks({parent, frame, endsPlumbing}, samples) {
  const depth = new Int32Array(parent.length);
  for (let at = 0; at < parent.length; at++) depth[at] = parent[at] < 0 ? 1 : depth[parent[at]] + 1;
  const numbers = new Int32Array(parent.length).fill(-1);
  /** @type {number[]} */
  const leaves = [];
  for (let i = 0; i < samples.size; i++) {
    const leaf = samples.stack[i];
    if (numbers[leaf] < 0) numbers[leaf] = leaves.push(leaf) - 1;
    samples.stack[i] = numbers[leaf];
  }
  const size = leaves.length;
  const bounds = new Int32Array(size + 1);
  leaves.forEach((leaf, n) => bounds[n + 1] = bounds[n] + depth[leaf]);
  const frames = new Int32Array(bounds[size]);
  const folded = bounds.slice(0, size);
  leaves.forEach((leaf, n) => {
    for (let context = leaf, at = bounds[n + 1] - 1; context >= 0; context = parent[context], at--) {
      frames[at] = frame[context];
      if (endsPlumbing[context] && context !== leaf) folded[n] = Math.max(folded[n], at + 1);
    }
  });
  const every = Int32Array.from(leaves.keys());
  return {size, frames, start: bounds.subarray(0, size), end: bounds.subarray(1), folded, every};
}

export class Profile {
  /** @param {Data} data */
  static async read(data) {
    return new Profile(data, await unpack(data.numbers));
  }

  /** @type {string[]} */
  #places = [];

  /** @param {Data} data @param {Column} column */
  constructor(data, column) {
    this.data = data;
    this.frames = readFrames(data, column);
    const contexts = readContexts(column);
    this.samples = readSamples(column);
    this.stacks = spellStacks(contexts, this.samples);
    this.holding = data.states.indexOf('HOLDING');

    // Times count from the capture's start, in ticks.
    this.ticksPerMilli = 1e6 / data.clockNanos;
    this.duration = data.durationNanos / data.clockNanos;
    this.interval = data.intervalNanos / data.clockNanos;

    /** A function is known by the id of its name. This gives one frame of each. */
    this.frameOfFunction = new Int32Array(data.names.length);
    this.frames.name.forEach((name, frame) => this.frameOfFunction[name] = frame);

    /** By stack, where in stacks.frames the frame to blame is. */
    this.blamed = this.stacks.every.map(stack => this.#blame(stack));
    this.blamedFunction = this.blamed.map(at => this.functionAt(at));
    this.leafFunction = this.stacks.end.map(end => this.functionAt(end - 1));
  }

  /**
   * The nearest method of the application, or else of a library, or else of the JDK, or else the
   * first function of its thread that has a name.
   * @param {number} stack
   */
  #blame(stack) {
    const {frames: {rank}, stacks: {frames, folded, end}} = this;
    const leaf = end[stack] - 1;
    let best = leaf;
    for (let at = leaf; at >= folded[stack] && rank[frames[best]] < APPLICATION; at--) {
      if (rank[frames[at]] > rank[frames[best]]) best = at;
    }
    if (rank[frames[best]] >= JAVA) return best;
    let at = folded[stack];
    while (at < leaf && rank[frames[at]] < NAMED) at++;
    return at;
  }

  /**
   * Where in stacks.frames the nearest frame of at least a rank is, or -1.
   * @param {number} first @param {number} from @param {number} rank
   */
  nearest(first, from, rank) {
    let at = from;
    while (at >= first && this.frames.rank[this.stacks.frames[at]] < rank) at--;
    return at < first ? -1 : at;
  }

  /** The function that a stack's blamed frame called, or -1. Callers.java finds the same. @param {number} stack */
  calleeOf(stack) {
    const leaf = this.stacks.end[stack] - 1;
    let at = this.blamed[stack] + 1;
    const isJava = this.frames.rank[this.stacks.frames[at - 1]] >= JAVA;
    while (isJava && at < leaf && this.frames.rank[this.stacks.frames[at]] < JAVA) at++;
    return at > leaf ? -1 : this.functionAt(at);
  }

  /** @param {number} at a place in stacks.frames */
  functionAt(at) {
    return this.frames.name[this.stacks.frames[at]];
  }

  /** @param {number} name */
  isOwn(name) {
    return this.frames.rank[this.frameOfFunction[name]] === APPLICATION;
  }

  /** @param {number} name */
  shortName(name) {
    const length = this.frames.packageLength[this.frameOfFunction[name]];
    return this.data.names[name].slice(length && length + 1);
  }

  /** @param {number} frame */
  kindOf(frame) {
    return this.data.kinds[this.frames.kind[frame]];
  }

  /** @param {number} frame */
  libraryOf(frame) {
    return this.data.libraries[this.frames.library[frame]];
  }

  /** The module, jar or folder of a Java method, or else its library. @param {number} frame */
  sourceOf(frame) {
    return this.data.sources[this.frames.source[frame]] || this.libraryOf(frame);
  }

  /** @param {number} frame */
  fileOf(frame) {
    return this.data.files[this.frames.file[frame]];
  }

  /** Such as deflate.c:41. @param {number} frame */
  placeOf(frame) {
    if (this.#places[frame] === undefined) {
      const file = this.fileOf(frame).slice(this.fileOf(frame).lastIndexOf('/') + 1);
      const line = this.frames.line[frame];
      this.#places[frame] = line ? `${file ? `${file}:` : 'line '}${line}` : file;
    }
    return this.#places[frame];
  }

  /** How much of a sample lies before a time. Ticks.java reckons in the same way. @param {number} i @param {number} time */
  weightBefore(i, time) {
    const {weight, flags} = this.samples;
    const since = time - this.samples.time[i];
    if (time >= this.duration) return weight[i];
    if (since <= 0) return 0;
    return flags[i] & LASTS ? Math.min(weight[i], Math.ceil(since / this.interval)) : weight[i];
  }
}
