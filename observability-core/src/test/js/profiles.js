// Profiles for the tests, in the columns that ProfileData.java would write.

import {Profile} from '../../main/resources/io/stackweave/internal/output/html/explorer/model/profile.js';
import {select} from '../../main/resources/io/stackweave/internal/output/html/explorer/model/selection.js';

const STATES = ['UNKNOWN', 'RUNNABLE', 'BLOCKED', 'WAITING', 'TIMED_WAITING', 'HOLDING'];
const RANKS = {app: 4, lib: 3, java: 2};

/**
 * Each sample is {thread, stack, weight, time, state, idle, lasts}, with its stack root first and its time in ms.
 * The packages app, lib and java are the application's, a library's and the JDK's.
 */
export function profileOf(samples, settings = {}) {
  const names = [...new Set(samples.flatMap(({stack}) => stack.split(' ')))];
  const threads = [...new Set(samples.map(({thread = 'main'}) => thread))];
  const paths = [...new Set(samples.flatMap(({stack}) => stack.split(' ').map((_, i, all) => all.slice(0, i + 1).join(' '))))];
  const rankOf = name => RANKS[name.split('.')[0]] ?? (name.includes('.') ? 4 : 1);
  const steps = samples.map(({time = 0}, i) => time - (samples[i - 1]?.time ?? 0));
  const columns = [
    [names.length], [...names.keys()], names.map(() => 1), names.map(() => 0), names.map(() => 7),
    names.map(name => Number(name.includes('.'))), names.map(() => 0),
    names.map(name => name.split('.').slice(0, -2).join('.').length), names.map(rankOf),
    [paths.length], paths.map((path, i) => i - paths.indexOf(path.split(' ').slice(0, -1).join(' '))),
    paths.map(path => names.indexOf(path.split(' ').at(-1))), paths.map(() => 0),
    [samples.length], samples.map(({thread = 'main'}) => threads.indexOf(thread)), samples.map(({stack}) => paths.indexOf(stack)),
    samples.map(({weight = 1}) => weight),
    samples.map(({state = 'RUNNABLE', idle, lasts}) => STATES.indexOf(state) | (idle ? 8 : 0) | (lasts ? 16 : 0)),
    steps.map(step => step < 0 ? -2 * step - 1 : 2 * step),
  ];
  const poolOf = name => name.replace(/\d+$/, '*');
  return new Profile({
    event: 'wall', unit: 'intervals', nanosPerWeight: 1e7, intervalNanos: 1e7, durationNanos: 1e9, clockNanos: 1e6, timed: true,
    slice: {fromNanos: 0, ends: false, threads: [], waiters: [], noIdle: false, carried: ''},
    kinds: ['thread', 'compiled'], states: STATES, names, files: ['A.java'], libraries: ['libc.so', 'Java: app'], sources: [''],
    threads: threads.map((name, id) => ({name, tid: 100 + id, pool: poolOf(name), byName: `name:${name}`, byPool: `pool:${poolOf(name)}`})),
    ...settings,
  }, (Type, length, spare = 0) => {
    const column = new Type(length + spare);
    column.set(columns.shift());
    return column;
  });
}

export const selectionOf = (profile, view = {}) => select(profile, new Proxy(view, {get: (_, name) => view[name] ?? ''}));

/** The values above 0, by their names. */
export const named = (names, values) => Object.fromEntries([...values.entries()].filter(([, value]) => value > 0).map(([id, value]) => [names[id], value]));
