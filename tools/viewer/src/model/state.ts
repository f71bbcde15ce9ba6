// What the reader has chosen. It lives in the address fragment, so links and Back restore it.

export type Choices = Record<string, string | number | null>;

const listeners: (() => void)[] = [];
let current = new URLSearchParams(location.hash.slice(1));

function notify(): void {
  for (const listener of listeners) listener();
}

addEventListener("popstate", () => {
  current = new URLSearchParams(location.hash.slice(1));
  notify();
});

export function onChoice(listener: () => void): void {
  listeners.push(listener);
}

export function chosen(key: string): string | null {
  return current.get(key);
}

export function chosenNumber(key: string): number | null {
  const value = Number.parseFloat(chosen(key) ?? "");
  return Number.isFinite(value) ? value : null;
}

/** The fragment after these changes; null removes a choice. */
export function fragment(changes: Choices): string {
  const next = new URLSearchParams(current);
  // A link to a card scrolls to it once; later choices must not scroll again.
  next.delete("card");
  for (const [key, value] of Object.entries(changes)) {
    if (value === null) next.delete(key);
    else next.set(key, String(value));
  }
  return `#${next.toString()}`;
}

/** A passing change, such as a keystroke in a search box, makes no entry in the history. */
export function choose(changes: Choices, passing = false): void {
  const next = fragment(changes);
  history[passing ? "replaceState" : "pushState"](null, "", next);
  current = new URLSearchParams(next.slice(1));
  notify();
}
