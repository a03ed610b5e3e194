// Small changes to the page that leave a reader's focus and selection alone.

/** @param {string} selector @param {ParentNode} within */
export const find = (selector, within = document) => /** @type {HTMLElement} */ (within.querySelector(selector));

/** @param {string} selector */
export const valueOf = selector => /** @type {HTMLInputElement} */ (find(selector)).value;

/** @param {HTMLElement} element @param {string} text */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** @param {HTMLElement} element @param {string} text */
export function setMessage(element, text) {
  setText(element, text);
  element.hidden = !text;
}

/** @param {HTMLElement} select @param {string[][]} choices pairs of a value and its label */
export function setChoices(select, choices) {
  if ([...select.querySelectorAll('option')].map(option => option.value).join() !== choices.map(([value]) => value).join()) {
    select.replaceChildren(...choices.map(([value, label]) => new Option(label, value)));
  }
}

/** @param {Partial<HTMLAnchorElement>} properties */
export const anchor = properties => Object.assign(document.createElement('a'), properties);
