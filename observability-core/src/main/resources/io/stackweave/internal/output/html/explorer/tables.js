
// The sortable lists of functions, libraries and packages.

const ROWS_AT_FIRST = 50;
const GAP = data.kinds.indexOf('gap');

/** What a list's rows are: their names, and each frame's row or -1. */
const groupingOf = remembered(kind => {
  if (kind === 'functions') {
    return {title: 'Function', names: data.names, keyOf: frames.name};
  }
  if (kind === 'libraries') {
    return {title: 'Library', names: data.libraries, keyOf: frames.library.map(id => data.libraries[id] ? id : -1)};
  }
  const ids = new Map();
  const keyOf = frames.name.map((name, frame) => {
    if (!libraryOf(frame).startsWith('Java: ')) return -1;
    const text = data.names[name].slice(0, frames.packageLength[frame]) || '(no package)';
    return numberOf(ids, text);
  });
  return {title: 'Package', names: [...ids.keys()], keyOf};
});

function barred(made, part, whole) {
  made.classList.add('bar');
  made.style.setProperty('--share', `${100 * part / (whole || 1)}%`);
  return made;
}

/** Columns of numbers. The first is the one that the list begins sorted by. */
function profileColumns(selection, {keyOf, names}, kind) {
  const {self, total} = sumBy(selection, keyOf, names.length);
  const column = (id, title, help, values) => ({
    id, title, help, values,
    cell: key => barred(
      element('td', 'number', ...values[key] ? [amount(values[key]), ' ', element('span', 'faint', share(values[key], selection.total))] : []),
      values[key], selection.total),
  });
  const columns = [
    column('self', 'Self', kind === 'packages' ? 'In it, and in native code that it calls' : 'In it, without what it calls', self),
    column('total', 'Total', 'In it and in all that it calls', total),
  ];
  if (kind === 'functions') {
    const own = column('own', 'Self + runtime', 'In a method, and in the JDK and native code that it calls', sumOwn(selection));
    // Waits and allocations end in the same few functions, so their self says little.
    columns.splice(data.event === 'cpu' ? 1 : 0, 0, own);
  }
  return {columns, present: total};
}

function diffColumns(selection, {keyOf, names}) {
  const [before, after] = [selection.before, selection.after].map(side => sumBy(selection, keyOf, names.length, side));
  const changeIn = (part, title) => ({
    id: part, title, help: '~ marks a change that is within sampling noise',
    values: after[part].map((value, key) => Math.abs(value - before[part][key])),
    cell: key => element('td', 'number', changeView(before[part][key], after[part][key])),
  });
  const side = (id, title, values) =>
    ({id, title, values, help: 'With all that it calls', cell: key => element('td', 'number', amount(values[key]))});
  return {
    columns: [
      changeIn('self', 'Self change'), changeIn('total', 'Total change'),
      side('before', 'Before', before.total), side('after', 'After', after.total),
    ],
    present: before.total.map((value, key) => value + after.total[key]),
  };
}

const columnsFor = remembered((selection, grouping, kind) =>
  (data.diff ? diffColumns : profileColumns)(selection, grouping, kind));

function headCell(column, sortedBy, ascending, className) {
  const isSorted = column.id === sortedBy;
  const flip = isSorted ? !ascending : column.id === 'name';
  const sort = button('plain', () => change({sort: `${column.id}${flip ? '-up' : ''}`}), column.title);
  sort.id = `sort-${column.id}`;
  sort.title = column.help ?? '';
  const cell = element('th', className, sort);
  if (isSorted) cell.setAttribute('aria-sort', ascending ? 'ascending' : 'descending');
  return cell;
}

/** For functions, who called them in the samples that end there: by name, and in Java. */
function callerTexts(selection, keys) {
  const callerOf = rank => commonest(selection, keys, item => leafFunction[selection.stack[item]], item => {
    const at = nearest(selection.first[item], selection.end[item] - 2, rank);
    return at < 0 ? -1 : functionAt(at);
  });
  const [named, java] = [callerOf(NAMED), callerOf(JAVA)];
  return name => {
    const callers = new Set([frames.rank[frameOfFunction[name]] < NAMED ? named(name) : -1, java(name)]);
    return [...callers].filter(caller => caller >= 0).map(caller => ` ← ${shortName(caller)}`).join('');
  };
}

/** A function opens in the panel. A library or package leads to its functions. */
function rowOpener(kind, name) {
  if (kind === 'functions') return () => change({fn: name});
  return () => change({view: 'functions', q: kind === 'packages' ? `${name}.` : name, sort: '', rows: ''});
}

function showList(selection, found, kind) {
  const grouping = groupingOf(kind);
  const {names, keyOf} = grouping;
  const {columns, present} = columnsFor(selection, grouping, kind);
  const wanted = new Uint8Array(names.length);
  keyOf.forEach((key, frame) => {
    const leftOut = data.diff && frames.kind[frame] === GAP;
    if (key >= 0 && present[key] > 0 && !leftOut && (!found || found.frameHit[frame])) wanted[key] = 1;
  });
  const [id, up] = view.sort.split('-');
  const column = id === 'name' ? {id} : columns.find(candidate => candidate.id === id) ?? columns[0];
  const order = column.values
    ? (a, b) => column.values[a] - column.values[b] || present[a] - present[b]
    : (a, b) => names[a] < names[b] ? -1 : 1;
  const keys = [...names.keys()].filter(key => wanted[key]);
  const shown = firstFew(keys, Number(view.rows) || ROWS_AT_FIRST, up ? order : (a, b) => order(b, a));
  const callers = kind === 'functions' ? callerTexts(selection, shown) : () => '';

  const isExtra = other => other !== (column.values ? column : columns[0]);
  const head = element('tr', '',
    ...columns.map(each => headCell(each, column.id, up, isExtra(each) ? 'number extra' : 'number')),
    headCell({id: 'name', title: grouping.title}, column.id, up, ''));
  const rows = shown.map(key => {
    const cells = columns.map(each => each.cell(key));
    cells.forEach((cell, i) => cell.classList.toggle('extra', isExtra(columns[i])));
    const name = element('button', 'plain name', names[key]);
    name.id = `row-${key}`;
    const mark = kind === 'functions' ? swatch(kindOf(frameOfFunction[key])) : '';
    const row = element('tr', kind === 'functions' && names[key] === view.fn ? 'chosen' : '',
      ...cells, element('td', '', mark, name, element('span', 'faint', callers(key))));
    row.title = names[key];
    row.addEventListener('click', rowOpener(kind, names[key]));
    return row;
  });
  const rest = keys.length - shown.length;
  const focused = document.activeElement.id;
  byId('list').replaceChildren(
    element('table', data.diff ? 'diff' : '', element('thead', '', head), element('tbody', '', ...rows)),
    rest > 0 ? button('', () => change({rows: `${shown.length * 4}`}), `${rest.toLocaleString('en')} more`) : '');
  if (focused) byId(focused)?.focus({preventScroll: true});
}
