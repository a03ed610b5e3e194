'use strict';

const byId = id => document.getElementById(id);
const data = JSON.parse(byId('data').textContent);

/** Strings among the children become text nodes, never markup. */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

function swatch(colour) {
  const made = element('span', 'swatch');
  made.style.background = `var(--${colour})`;
  return made;
}

const count = (n, noun) => `${n.toLocaleString('en')} ${noun}${n === 1 ? '' : 's'}`;

function time(nanos) {
  const [value, unit] = nanos >= 1e9 ? [nanos / 1e9, 's'] : [nanos / 1e6, 'ms'];
  return `${value.toLocaleString('en', {maximumFractionDigits: value < 100 ? 2 : 0})} ${unit}`;
}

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

addEventListener('keydown', event => {
  if (event.key === '/' && !event.target.matches('input')) {
    event.preventDefault();
    document.querySelector('input').select();
  }
});

for (const list of ['facts', 'remarks']) {
  data[list].forEach(text => byId(list).append(element('li', '', text)));
}
