// What both pages use. The scripts of a page are joined, in order, into one module.

const byId = id => document.getElementById(id);
const data = JSON.parse(byId('data').textContent);

/** Strings among the children become text nodes, never markup. */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

function button(className, action, ...children) {
  const made = element('button', className, ...children);
  made.addEventListener('click', action);
  return made;
}

/** Puts real text between the parts, so that it is there when they are copied. */
const joined = (parts, separator) => parts.flatMap((part, i) => i ? [separator, part] : [part]);

function swatch(colour) {
  const made = element('span', 'swatch');
  made.style.background = `var(--${colour})`;
  return made;
}

const count = (n, noun) => `${n.toLocaleString('en')} ${noun}${n === 1 ? '' : 's'}`;

const threeDigits = value =>
  value.toLocaleString('en', value < 100 ? {maximumSignificantDigits: 3} : {maximumFractionDigits: 0});

const time = nanos =>
  nanos >= 999.5e6 ? `${threeDigits(nanos / 1e9)} s` : `${threeDigits(nanos / 1e6)} ms`;

/** Tests for text, where * is anything, or for a /regular expression/. Null if that is malformed. */
function matcher(query) {
  const wanted = query.trim();
  if (!/^\/.+\/$/.test(wanted)) {
    const parts = wanted.toLowerCase().split('*');
    return text => {
      const lower = text.toLowerCase();
      let from = 0;
      return parts.every(part => {
        const at = lower.indexOf(part, from);
        from = at + part.length;
        return at >= 0;
      });
    };
  }
  try {
    const pattern = new RegExp(wanted.slice(1, -1), 'i');
    return text => pattern.test(text);
  } catch {
    return null;
  }
}

const MALFORMED = 'Not a regular expression';

addEventListener('keydown', event => {
  if (event.key === '/' && !event.target.matches('input')) {
    event.preventDefault();
    document.querySelector('input[type=search]').select();
  }
});

function showHeader() {
  byId('facts').append(...joined(data.facts.map(text => element('li', '', text)), ' · '));
  const filters = data.remarks.filter(text => /^(Only |No thread |Idle threads )/.test(text));
  byId('remarks').append(...[...new Set([...filters, ...data.remarks])].map(text => element('li', '', text)));
  byId('filtered').hidden = filters.length === 0;
  byId('filtered').title = filters.join('\n');
  byId('about').addEventListener('click', ({target}) =>
    target.setAttribute('aria-expanded', target.getAttribute('aria-expanded') === 'false'));
  // Spring Boot's actuator serves the page under its list of captures.
  const list = location.protocol.startsWith('http')
    && /^(.*)\/(captures\/\d+|threaddump)$/.exec(location.pathname);
  if (list) {
    byId('all-captures').href = `${location.origin}${list[1]}`;
    byId('all-captures').hidden = false;
  }
}

showHeader();
