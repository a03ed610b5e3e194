// What the graph, the lists and the panel all draw with.

import {element} from '../dom.js';
import {profile} from './loaded.js';
import {amount, isNoise} from './model/units.js';

/** Sizes a canvas for the screen's pixels, which also clears it. @param {HTMLCanvasElement} canvas */
export function penOf(canvas) {
  const {width, height} = canvas.getBoundingClientRect();
  canvas.width = Math.round(width * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
  pen.scale(devicePixelRatio, devicePixelRatio);
  return {pen, height};
}

/** Puts a bar behind an element. @param {HTMLElement} made @param {number} part @param {number} whole */
export function barred(made, part, whole) {
  made.classList.add('bar');
  made.style.setProperty('--share', `${100 * part / (whole || 1)}%`);
  return made;
}

/** @param {number} before @param {number} after */
export function changeView(before, after) {
  const text = `${after < before ? '−' : '+'}${amount(profile, Math.abs(after - before))}`;
  const noise = isNoise(profile, before, after);
  const made = element('span', noise ? 'noise' : after > before ? 'grew' : 'shrank', noise ? `~ ${text}` : text);
  made.title = noise ? 'Within sampling noise' : '';
  return made;
}

/** @param {number} before @param {number} after */
export const bothSides = (before, after) => `${amount(profile, before)} before, ${amount(profile, after)} after`;
