
// The whole view is a few named texts after the address's #, so that Reload, Back and a pasted
// link restore it. Every control changes the view, and the page is drawn from the view alone.

/** A name that is absent reads as ''. */
let view = viewInAddress();
let showView = () => {};
let lastGesture = null;

function viewInAddress() {
  return viewOf(Object.fromEntries(new URLSearchParams(location.hash.slice(1))));
}

function viewOf(values) {
  return new Proxy(values, {get: (target, name) => Object.hasOwn(target, name) ? target[name] : ''});
}

/** Shows changes without recording them, as in the middle of a drag. */
function preview(changes) {
  view = viewOf({...view, ...changes});
  showView();
}

/** Changes of one gesture, such as typing in a field, share one step of the history. */
function change(changes, gesture = null) {
  const values = Object.entries({...view, ...changes}).filter(([, value]) => value !== '');
  const hash = `#${new URLSearchParams(values)}`;
  if (hash !== (location.hash || '#')) {
    history[gesture && gesture === lastGesture ? 'replaceState' : 'pushState'](null, '', hash);
    lastGesture = gesture;
  }
  preview(changes);
}

/** Ties a text field to a name of the view. Returns what puts the view's text into the field. */
function tieField(id, name, alsoChange = {}) {
  const field = byId(id);
  field.addEventListener('input', () => change({[name]: field.value, ...alsoChange}, field));
  return () => {
    if (field.value !== view[name]) field.value = view[name];
  };
}

const listIn = text => text.split(',').map(item => item.trim()).filter(Boolean);

const toggled = (list, item) => list.includes(item) ? list.filter(other => other !== item) : [...list, item];

/** Draws the page now, and whenever its view changes. */
function follow(show) {
  showView = show;
  addEventListener('popstate', () => {
    view = viewInAddress();
    lastGesture = null;
    show();
  });
  show();
  document.body.dataset.ready = 'true';
}
