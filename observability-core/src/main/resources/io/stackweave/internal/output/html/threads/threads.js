
// Ties the filters to the view, and lists the cards. More are added as the reader scrolls.

const BATCH = 40;
const FRAMES_IN_BATCH = 5000;
let listed = [];
let nextListed = 0;

function showBatch() {
  const end = Math.min(listed.length, nextListed + BATCH);
  const cards = [];
  for (let frames = 0; nextListed < end && frames < FRAMES_IN_BATCH; nextListed++) {
    cards.push(card(listed[nextListed]));
    frames += cards.at(-1).querySelectorAll('.frame').length;
  }
  byId('groups').append(...cards);
  for (const stack of cards.map(made => made.querySelector('.deep:has(mark)')).filter(Boolean)) {
    stack.scrollTop = stack.querySelector('mark').offsetTop - stack.clientHeight / 3;
  }
  byId('later').hidden = nextListed >= listed.length;
  byId('later').textContent = count(listed.length - nextListed, 'more stack');
}

function showFrom(first) {
  byId('groups').replaceChildren();
  byId('earlier').hidden = first === 0;
  byId('earlier').textContent = `${count(first, 'stack')} before this`;
  nextListed = first;
  showBatch();
}

/** Goes to a thread, and drops the filters if they hide it. */
function reveal(thread) {
  change({at: `${thread.id}`, ...thread.group.shown.includes(thread) ? {} : {name: '', frame: '', state: ''}});
}

/** Gives each group the threads that the name and frame filters let through. */
function applyFilters(nameMatches, frameMatches) {
  const stacks = nameMatches && frameMatches ? stacksWith(frameMatches, view.frame) : [];
  const target = threads[view.at];
  for (const group of groups) {
    const members = stacks[group.stack] ? [...group.seen.keys()] : [];
    group.shown = members.filter(thread => nameMatches(thread.name) || hasId(thread, view.name));
    group.shown.sort((a, b) => (b === target) - (a === target) || b.heldUp - a.heldUp);
  }
}

const threadsIn = list => new Set(list.flatMap(group => group.shown));

function scrollToWhatWasAskedFor() {
  const bar = document.querySelector('nav');
  const covered = getComputedStyle(bar).position === 'sticky' ? bar.offsetHeight : 0;
  const target = document.querySelector('.group.target');
  const mark = document.querySelector('mark')?.getBoundingClientRect();
  if (target) scrollBy(0, target.getBoundingClientRect().top - covered - 12);
  else if (mark && (mark.top < covered || mark.bottom > innerHeight)) scrollBy(0, mark.top - innerHeight / 2);
}

const fillFields = ['name', 'frame'].map(name => tieField(name, name, {at: ''}));

function showThreads() {
  const [nameMatches, frameMatches] = [matcher(view.name), matcher(view.frame)];
  const states = listIn(view.state);
  fillFields.forEach(fill => fill());
  byId('name').setAttribute('aria-invalid', !nameMatches);
  byId('frame').setAttribute('aria-invalid', !frameMatches);
  byId('fold').setAttribute('aria-pressed', view.fold !== '');
  applyFilters(nameMatches, frameMatches);
  for (const choice of byId('states').children) {
    choice.setAttribute('aria-pressed', states.includes(choice.value));
    const inState = threadsIn(groups.filter(group => group.state === choice.value));
    choice.lastChild.textContent = headCount([...inState]).toLocaleString('en');
  }
  groups.filter(group => states.length > 0 && !states.includes(group.state)).forEach(group => group.shown = []);
  listed = groups.filter(group => group.shown.length > 0);
  const shown = threadsIn(listed);
  const wellFormed = nameMatches && frameMatches;
  byId('shown').value = wellFormed ? `${count(headCount([...shown]), 'thread')}, ${count(listed.length, 'stack')}` : MALFORMED;
  byId('empty').hidden = listed.length > 0;
  byId('empty').className = wellFormed ? '' : 'alarm';
  byId('empty').textContent = wellFormed ? 'No thread matches.'
    : `${MALFORMED}: ${nameMatches ? view.frame : view.name}. Mend it, or leave out the slashes to look for plain text.`;
  showFindings(shown);
  showFrom(0);
  const at = listed.indexOf(threads[view.at]?.group);
  if (at >= nextListed) showFrom(at);
  scrollToWhatWasAskedFor();
}

for (const state of STATES.filter(state => groups.some(group => group.state === state))) {
  const choice = button('', () => change({state: toggled(listIn(view.state), state).join(','), at: ''}),
    swatch(state), `${state.toLowerCase().replace('_', ' ')} `, element('span', 'faint'));
  choice.value = state;
  byId('states').append(choice);
}
byId('fold').addEventListener('click', () => change({fold: view.fold ? '' : '1'}));
byId('earlier').addEventListener('click', () => showFrom(0));
byId('later').addEventListener('click', showBatch);
new IntersectionObserver(
  entries => entries.at(-1).isIntersecting && showBatch(), {rootMargin: '800px'},
).observe(byId('later'));
follow(showThreads);
