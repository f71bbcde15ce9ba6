// Builds elements. Strings only ever become text nodes, so a profile's names cannot become markup.

export type Child = Node | string | false | null | undefined;

type Attribute = string | number | boolean | undefined | ((event: never) => void);
export type Attributes = Record<string, Attribute>;

/** Attributes whose value is a function listen to the event of that name. */
function fill<Made extends Element>(made: Made, attributes: Attributes, children: Child[]): Made {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") made.addEventListener(name, value as EventListener);
    else if (value !== undefined) made.setAttribute(name, String(value));
  }
  for (const child of children) if (child) made.append(child);
  return made;
}

export function html<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  return fill(document.createElement(tag), attributes, children);
}

export function svg<Tag extends keyof SVGElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): SVGElementTagNameMap[Tag] {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** Replaces what an element holds; keyboard focus stays on the control with the same `data-key`. */
export function refill(parent: Element, ...children: Child[]): void {
  const focused = document.activeElement;
  const key = focused?.getAttribute("data-key");
  const caret = focused instanceof HTMLInputElement ? focused.selectionStart : null;
  parent.replaceChildren();
  fill(parent, {}, children);
  if (!key) return;
  const successor = parent.querySelector<HTMLElement>(`[data-key="${CSS.escape(key)}"]`);
  successor?.focus({ preventScroll: true });
  if (successor instanceof HTMLInputElement && caret !== null) {
    successor.setSelectionRange(caret, caret);
  }
}
