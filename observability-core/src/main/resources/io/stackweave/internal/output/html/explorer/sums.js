
// Sums over a selection's items, by function, library, package, caller or line.

/**
 * Self and total weight by a key of the frames. A frame whose key is -1 counts for its caller, and
 * a key that recurs in a stack counts once.
 */
function sumBy(selection, keyOf, keyCount, weights = selection.weight) {
  const [self, total] = [new Float64Array(keyCount), new Float64Array(keyCount)];
  const countedFor = new Int32Array(keyCount).fill(-1);
  const spelled = stacks.frames;
  for (const item of selection.items) {
    const weight = weights[item];
    let nearest = true;
    for (let at = selection.end[item] - 1, first = selection.first[item]; at >= first; at--) {
      const key = keyOf[spelled[at]];
      if (key >= 0 && countedFor[key] !== item) {
        countedFor[key] = item;
        total[key] += weight;
        if (nearest) self[key] += weight;
        nearest = false;
      }
    }
  }
  return {self, total};
}

/** Where in stacks.frames the frame of at least this rank is that is nearest a position, or -1. */
function nearest(first, from, rank) {
  let at = from;
  while (at >= first && frames.rank[stacks.frames[at]] < rank) at--;
  return at < first ? -1 : at;
}

/**
 * By stack, where the frame to blame is: the nearest method from outside the JDK, or else the
 * nearest Java method, or else the first function of its thread that has a name.
 */
const blamed = Int32Array.from({length: stacks.size}, (_, stack) => {
  const leaf = stacks.start[stack + 1] - 1;
  for (const rank of [APPLICATION, JAVA]) {
    const at = nearest(stacks.folded[stack], leaf, rank);
    if (at >= 0) return at;
  }
  let at = stacks.folded[stack];
  while (at < leaf && frames.rank[stacks.frames[at]] < NAMED) at++;
  return at;
});

const functionAt = at => frames.name[stacks.frames[at]];

/** By stack, the function to blame and the one that it ends in. */
const blamedFunction = blamed.map(functionAt);
const leafFunction = stackEnds.map(end => functionAt(end - 1));

/** By function, the weight that it is to blame for. */
function sumOwn(selection, weights = selection.weight) {
  const own = new Float64Array(data.names.length);
  for (const item of selection.items) own[blamedFunction[selection.stack[item]]] += weights[item];
  return own;
}

const add = (map, key, weight) => map.set(key, (map.get(key) ?? 0) + weight);

const heaviest = (map, limit) => [...map].sort((a, b) => b[1] - a[1]).slice(0, limit);

/** The first few of a list in an order, without sorting the rest. */
function firstFew(list, limit, order) {
  const best = [];
  let last = null;
  for (const item of list) {
    if (last === null || order(item, last) < 0) best.push(item);
    if (best.length > 2 * limit) {
      best.sort(order).splice(limit);
      last = best[limit - 1];
    }
  }
  return best.sort(order).slice(0, limit);
}

/** The indexes of the greatest few values above 0, greatest first. */
const greatest = (values, limit) =>
  firstFew(values.keys(), limit, (a, b) => values[b] - values[a]).filter(i => values[i] > 0);

/** For some functions, the commonest value of a property among the items that belong to them. */
function commonest(selection, wanted, functionOf, property) {
  const tallies = new Array(data.names.length).fill(null);
  wanted.forEach(name => tallies[name] = new Map());
  for (const item of selection.items) {
    const tally = tallies[functionOf(item)];
    if (tally) add(tally, property(item), selection.weight[item]);
  }
  return name => heaviest(tallies[name], 1)[0]?.[0];
}

/** A function's callers, callees and lines. A sample counts once for each, even in a recursion. */
function neighbours(selection, name) {
  const found = {callers: new Map(), callees: new Map(), lines: new Map(), self: 0, total: 0, before: 0, after: 0};
  for (const item of selection.items) {
    const [first, end, weight] = [selection.first[item], selection.end[item], selection.weight[item]];
    let seen = null;
    for (let at = first; at < end; at++) {
      if (functionAt(at) !== name) continue;
      seen ??= {callers: new Set(), callees: new Set(), lines: new Set()};
      if (at > first) seen.callers.add(functionAt(at - 1));
      if (at + 1 < end) seen.callees.add(functionAt(at + 1));
      else found.self += weight;
      if (frames.line[stacks.frames[at]]) seen.lines.add(placeOfFrame(stacks.frames[at]));
    }
    if (seen) {
      found.total += weight;
      found.before += selection.before?.[item];
      found.after += selection.after?.[item];
      for (const part in seen) seen[part].forEach(key => add(found[part], key, weight));
    }
  }
  return found;
}

const places = [];
const placeOfFrame = frame => places[frame] ??= placeOf(frame);
