
// The panel beside the graph: what is hottest in the selection, or all about one function.

const PANEL_ROWS = 8;

const functionLink = name => {
  const link = button('plain', () => change({fn: data.names[name]}), shortName(name));
  link.title = data.names[name];
  return link;
};

function weightRow(label, detail, weight, whole) {
  return barred(element('li', '',
    element('div', '', label, detail ? Object.assign(element('small', '', detail), {title: detail}) : ''),
    element('span', '', share(weight, whole), detail ? element('small', '', amount(weight)) : '')), weight, whole);
}

function section(id, title, rows) {
  const list = element('ol', '', ...rows);
  list.id = id;
  return rows.length > 0 ? [element('h3', '', title), list] : [];
}

const howMethodsCount = () =>
  element('p', '', element('small', '', 'A method counts with the JDK and native code that it calls.'));

/** By function, how much more it has in the range than its rate in the rest of the capture gives. */
function excessOf(selection, own) {
  const length = selection.range.to - selection.range.from;
  const ofAllTime = new Float64Array(own.length);
  selection.ofAllTime.forEach((weight, stack) => ofAllTime[blamedFunction[stack]] += weight);
  return own.map((weight, name) => {
    const usual = (ofAllTime[name] - weight) * length / (DURATION - length);
    return weight > 2 * usual && weight - usual > selection.total / 20 ? weight - usual : 0;
  });
}

/** The methods to blame, each with its commonest line and what it called there. */
function hottestView(selection) {
  const own = sumOwn(selection);
  const unusual = selection.range.partial ? greatest(excessOf(selection, own), 3) : [];
  const hottest = greatest(own, PANEL_ROWS);
  const doing = commonest(selection, [...unusual, ...hottest], item => blamedFunction[selection.stack[item]], item => {
    const at = blamed[selection.stack[item]];
    return stacks.frames[at] * (data.names.length + 1) + (at + 1 < selection.end[item] ? functionAt(at + 1) + 1 : 0);
  });
  const row = name => {
    const [frame, callee] = [Math.floor(doing(name) / (data.names.length + 1)), doing(name) % (data.names.length + 1) - 1];
    const detail = [placeOf(frame) || libraryOf(frame), callee >= 0 && shortName(callee)].filter(Boolean).join(' → ');
    return weightRow(functionLink(name), detail || ' ', own[name], selection.total);
  };
  const options = sliceOptions(selection);
  return [
    ...section('unusual', 'Stands out in this range', unusual.map(row)),
    ...section('hottest', 'Hottest methods', hottest.map(row)),
    howMethodsCount(),
    ...options ? [element('h3', '', 'The same samples in any format'), element('code', '', options)] : [],
  ];
}

function changesView(selection) {
  const [before, after] = [selection.before, selection.after]
    .map(side => sumOwn(selection, side));
  const rows = sign => greatest(after.map((value, name) =>
    isNoise(before[name], value) || kindOf(frameOfFunction[name]) === 'gap' ? 0 : sign * (value - before[name])), PANEL_ROWS)
    .map(name => element('li', '', element('div', '', functionLink(name)), changeView(before[name], after[name])));
  const parts = [...section('grew', 'Grew', rows(1)), ...section('shrank', 'Shrank', rows(-1))];
  return parts.length > 0 ? [...parts, howMethodsCount()] : [element('h3', '', 'No method changed by more than sampling noise')];
}

function functionView(selection, name) {
  const {callers, callees, lines, self, total, before, after} = neighbours(selection, name);
  const frame = frameOfFunction[name];
  const rows = (map, label) => heaviest(map, PANEL_ROWS).map(([key, weight]) => weightRow(label(key), '', weight, total));
  const title = (text, map) => map.size > PANEL_ROWS ? `${text} (${PANEL_ROWS} of ${map.size})` : text;
  const weight = (label, part) => element('p', '', `${label} ${amount(part)}, ${share(part, selection.total)}`);
  return [
    button('plain close', () => change({fn: ''}), 'Close'),
    element('h2', '', data.names[name]),
    element('p', 'faint', [fileOf(frame), libraryOf(frame)].filter(Boolean).join(' · ')),
    ...data.diff
      ? [element('p', '', changeView(before, after), `, from ${amount(before)} to ${amount(after)}`)]
      : [weight('Total', total), weight('Self', self)],
    ...section('lines', title('Hottest lines', lines), rows(lines, place => place)),
    ...section('callers', title('Called by', callers), rows(callers, functionLink)),
    ...section('callees', title('Calls', callees), rows(callees, functionLink)),
  ];
}

const showPanel = remembered((selection, functionName) => {
  const name = functionName ? data.names.indexOf(functionName) : -1;
  const overview = data.diff ? changesView : hottestView;
  byId('panel').replaceChildren(...name >= 0 && frameOfFunction[name] < frames.firstThread
    ? functionView(selection, name) : overview(selection));
});
