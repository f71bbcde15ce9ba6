// Buttons, pickers and links, each bound to a key of the reader's choices.
import { choose, chosen, fragment, type Choices } from "../model/state";
import { html, type Child } from "./dom";

export interface Option {
  value: string;
  label: string;
  group?: string;
}

export interface Control<Picked> {
  picked: Picked;
  element: HTMLElement;
}

/** The option that the fragment names; the default if it names none of them. */
function pickedOf<Each extends Option>(
  key: string,
  options: readonly Each[],
  fallback?: Each,
): Each {
  const picked = options.find(({ value }) => value === chosen(key)) ?? fallback ?? options[0];
  if (!picked) throw new Error(`nothing to pick for ${key}`);
  return picked;
}

export function button(label: string, click: () => void, key = label): HTMLButtonElement {
  return html("button", { type: "button", "data-key": key, click }, label);
}

export function link(changes: Choices, ...children: Child[]): HTMLAnchorElement {
  const click = (event: MouseEvent): void => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    choose(changes);
  };
  const key = JSON.stringify(changes);
  return html("a", { href: fragment(changes), "data-key": key, click }, ...children);
}

/** A row of buttons of which one is pressed. `also` holds choices that a change makes void. */
export function toggle<Each extends Option>(
  key: string,
  label: string,
  options: readonly Each[],
  also: Choices = {},
): Control<Each> {
  const picked = pickedOf(key, options);
  const buttons = options.map((option) => {
    const press = (): void => {
      choose({ ...also, [key]: option.value });
    };
    const each = button(option.label, press, `${key}=${option.value}`);
    each.setAttribute("aria-pressed", String(option === picked));
    return each;
  });
  const element = html("div", { class: "toggle", role: "group", "aria-label": label }, ...buttons);
  element.hidden = options.length < 2;
  return { picked, element };
}

export function picker<Each extends Option>(
  key: string,
  label: string,
  options: Each[],
  { fallback, also }: { fallback?: Each; also?: (option: Each) => Choices } = {},
): Control<Each> {
  const picked = pickedOf(key, options, fallback);
  const change = (): void => {
    const option = options.find(({ value }) => value === select.value) ?? picked;
    choose({ [key]: option.value, ...also?.(option) });
  };
  const select = html("select", { "data-key": key, "aria-label": label, change });
  const groups = new Map<string | undefined, HTMLElement>([[undefined, select]]);
  for (const { value, label, group } of options) {
    if (!groups.has(group))
      groups.set(group, select.appendChild(html("optgroup", { label: group })));
    groups.get(group)?.append(html("option", { value }, label));
  }
  select.value = picked.value;
  return { picked, element: html("label", { class: "picker" }, label, select) };
}

/** What is picked is the text to look for, in lower case. */
export function searchBox(key: string, label: string): Control<string> {
  const value = chosen(key) ?? "";
  const element = html("input", {
    type: "search",
    value,
    placeholder: label,
    "aria-label": label,
    "data-key": key,
    input: () => {
      choose({ [key]: element.value || null }, true);
    },
  });
  return { picked: value.trim().toLowerCase(), element };
}
