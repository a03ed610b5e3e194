// Finding and making elements.

/** @typedef {Node | string} Child */

/** @param {string} selector @param {ParentNode} within */
export const find = (selector, within = document) => /** @type {HTMLElement} */ (within.querySelector(selector));

/** @param {string} id */
export const byId = id => /** @type {HTMLElement} */ (document.getElementById(id));

/** An element that has a value, or can be ticked or disabled. @param {string} id */
export const field = id => /** @type {HTMLInputElement} */ (byId(id));

/**
 * Strings among the children become text nodes, never markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {string} className @param {Child[]} children
 */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/** @param {string} className @param {(event: MouseEvent) => void} action @param {Child[]} children */
export function button(className, action, ...children) {
  const made = element('button', className, ...children);
  made.addEventListener('click', action);
  return made;
}

/** Puts real text between the parts, so that it is there when they are copied. @param {Child[]} parts @param {string} separator */
export const joined = (parts, separator) => parts.flatMap((part, i) => i ? [separator, part] : [part]);

/** @param {string} colour */
export function swatch(colour) {
  const made = element('span', 'swatch');
  made.style.background = `var(--${colour})`;
  return made;
}

/** @param {Element} target @param {string} state as in `pressed` @param {boolean} on */
export const setAria = (target, state, on) => target.setAttribute(`aria-${state}`, `${on}`);

/** Makes a button open and close what follows it. @param {HTMLElement} toggle */
export const expandsOnClick = toggle =>
  toggle.addEventListener('click', () => setAria(toggle, 'expanded', toggle.getAttribute('aria-expanded') === 'false'));

/** @param {Event} event */
export const isInField = event => event.target instanceof HTMLInputElement && event.target.type !== 'checkbox';

/** Draws anew, and gives the focus back to the element that has the same id. @param {() => void} draw */
export function keepingFocus(draw) {
  const id = document.activeElement?.id;
  draw();
  if (id) document.getElementById(id)?.focus({preventScroll: true});
}
