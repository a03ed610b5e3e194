// Small changes to the page that leave a reader's focus and selection alone.
const find = (selector, within = document) => within.querySelector(selector);

function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

function setMessage(element, text) {
  setText(element, text);
  element.hidden = !text;
}

/** Takes pairs of a value and its label. */
function setChoices(select, choices) {
  if ([...select.options].map(option => option.value).join() !== choices.map(([value]) => value).join()) {
    select.replaceChildren(...choices.map(([value, label]) => new Option(label, value)));
  }
}

const dateAndTime = time => new Date(time).toLocaleString(undefined, {dateStyle: 'medium', timeStyle: 'medium'});
