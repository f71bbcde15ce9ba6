// The one tooltip, for the pointer and the keyboard alike.
import { html, refill, type Child } from "./dom";

const MARGIN = 12;
const box = html("div", { id: "tooltip", role: "tooltip", "aria-live": "polite", hidden: true });

export function installTooltip(): void {
  document.body.append(box);
  addEventListener("keydown", (event) => {
    if (event.key === "Escape") hideTooltip();
  });
}

export function hideTooltip(): void {
  box.hidden = true;
}

export function showTooltip(x: number, y: number, content: Child[]): void {
  refill(box, ...content);
  box.hidden = false;
  const { width, height } = box.getBoundingClientRect();
  const left = Math.min(x + MARGIN, document.documentElement.clientWidth - width - MARGIN);
  const top = y + height + 2 * MARGIN > innerHeight ? y - height - 2 * MARGIN : y + MARGIN;
  box.style.transform = `translate(${Math.max(left, 0)}px, ${Math.max(top, 0)}px)`;
}

export function withTooltip<Target extends HTMLElement>(
  target: Target,
  content: () => Child[],
): Target {
  const show = (): void => {
    const { left, bottom } = target.getBoundingClientRect();
    showTooltip(left - MARGIN, bottom - MARGIN / 2, content());
  };
  target.addEventListener("pointerenter", show);
  target.addEventListener("focus", show);
  target.addEventListener("pointerleave", hideTooltip);
  target.addEventListener("blur", hideTooltip);
  target.setAttribute("aria-describedby", box.id);
  return target;
}

export type Fact = [label: string, value: string] | false;

/** A heading over labelled values: the content of a chart's tooltip. */
export function facts(heading: string, ...rows: Fact[]): Child[] {
  const cells = rows
    .filter((row) => row !== false)
    .flatMap(([label, value]) => [html("dt", {}, label), html("dd", {}, value)]);
  return [html("strong", {}, heading), html("dl", {}, ...cells)];
}
