// What a search field takes.

/** @typedef {(text: string) => boolean} Matcher */

export const MALFORMED = 'Not a regular expression';

/** @param {string} query */
export const isPattern = query => /^\/.+\/$/.test(query.trim());

/**
 * Tests for text, where * is anything, or for a /regular expression/.
 * @param {string} query
 * @returns {Matcher | null} null if the expression is malformed
 */
export function matcher(query) {
  const wanted = query.trim();
  if (!isPattern(wanted)) {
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
