
// A card shows one group: its threads, what they wait for, and their stack.

/** A deeper stack scrolls inside its card. */
const DEEP = 60;
const groupOfCard = new WeakMap();

/** The first few items, and a button that adds the rest. */
function some(tag, items, limit, separator, render) {
  const shown = items.length > limit + 1 ? limit : items.length;
  const list = element(tag, '', ...joined(items.slice(0, shown).map(render), separator));
  if (shown < items.length) {
    const more = element('span', '', ' and ', button('plain more', () => {
      items.slice(shown).forEach(item => more.before(separator, render(item)));
      more.remove();
    }, `${(items.length - shown).toLocaleString('en')} more`));
    list.append(more);
  }
  return list;
}

function link(thread, label = nameOf(thread)) {
  const made = element('a', '', label);
  made.href = `#at=${thread.id}`;
  made.addEventListener('click', event => {
    if (event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    reveal(thread);
  });
  return made;
}

const links = list => some('span', byName(list), 4, ', ', ({thread, label}) => link(thread, label));

function remarkView(remark) {
  const parts = remark.map(part => typeof part === 'string' ? part : Array.isArray(part) ? links(part) : link(part));
  return element('span', ALARMS.includes(remark[0]) ? 'remark alarm' : 'remark', ...parts);
}

function chip({thread, label}) {
  const made = element('span', `${thread.id}` === view.at ? 'thread target' : 'thread', label);
  made.title = identity(thread);
  return made;
}

function membersView(group) {
  const list = some('ul', linesOf(group), 5, '', ({remarks, members}) => {
    const names = headCount(group.shown) > 1 ? [some('span', byName(members), 8, ', ', chip)] : [];
    return element('li', '', ...joined([...names, ...remarks.map(remarkView)], ' · '));
  });
  list.className = 'members';
  return list;
}

const frameView = frame => element('div', `frame ${frame.kind}`,
  frame.found ? element('mark', '', frame.name) : frame.name, ' ', element('span', 'faint', frame.place));

/** Runs of native frames fold. The one that starts a Java thread says little, so it starts folded. */
function stackView(frames) {
  const runs = [];
  const folds = frame => frame?.kind === 'native' || frame?.kind === 'stub';
  for (const frame of frames) {
    if (folds(frame) && folds(runs.at(-1)?.[0])) runs.at(-1).push(frame);
    else runs.push([frame]);
  }
  const hasJava = runs.some(run => run[0].kind === 'java');
  const stack = element('div', frames.length > DEEP ? 'stack deep' : 'stack');
  for (const run of runs) {
    if (!folds(run[0])) {
      stack.append(frameView(run[0]));
      continue;
    }
    const preview = element('span', 'preview', `: ${run[0].name}`, run.length > 1 ? ' …' : '');
    const details = element('details', '', element('summary', '', count(run.length, 'native frame'), preview));
    details.open = run.some(frame => frame.found) || !(view.fold || (hasJava && run === runs.at(-1)));
    run.forEach(frame => details.append(frameView(frame)));
    stack.append(details);
  }
  return stack;
}

/** The clipboard's newer interface is missing from a page that is served over plain HTTP. */
let textToCopy = null;

function copyButton(group) {
  return button('copy', ({target}) => {
    textToCopy = cardText(group);
    target.textContent = document.execCommand('copy') ? 'Copied' : 'Not copied';
    textToCopy = null;
    setTimeout(() => target.textContent = 'Copy', 1500);
  }, 'Copy');
}

/** A selection from a card's title into its stack, or over several cards, copies them in full. */
function selectedCardsText() {
  const selection = getSelection();
  const touches = node => selection.containsNode(node, true);
  const cards = [...byId('groups').children].filter(touches);
  const whole = cards.length > 1 || cards.some(card => ['h2', '.stack'].every(part => touches(card.querySelector(part))));
  return whole ? cards.map(card => cardText(groupOfCard.get(card))).join('\n') : null;
}

document.addEventListener('copy', event => {
  const text = textToCopy ?? selectedCardsText();
  if (text) {
    event.clipboardData.setData('text/plain', text);
    event.preventDefault();
  }
});

function card(group) {
  const [first] = group.shown;
  const size = headCount(group.shown);
  const noun = group.shown.every(thread => thread.virtual) ? 'virtual thread' : 'thread';
  const title = element('h2', '',
    element('span', 'title', size === 1 ? first.name : count(size, noun)), ' ',
    element('span', 'faint', size === 1 ? identity(first) : 'with the same stack'), ' ',
    element('span', 'state', swatch(group.state), group.state));
  const className = threads[view.at]?.group === group ? 'group target' : 'group';
  const made = element('section', className, copyButton(group), title, membersView(group), stackView(framesOf(group.stack)));
  groupOfCard.set(made, group);
  return made;
}
