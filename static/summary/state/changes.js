// The one change signal of the page. Every state module raises it, and every view renders on it.

const listeners = [];

/** Listeners run synchronously, in the order of their registration. */
export const onChange = (listener) => listeners.push(listener);

export function notifyChange() {
  for (const listener of listeners) listener();
}
