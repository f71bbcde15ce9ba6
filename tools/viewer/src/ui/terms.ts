// Terms that show their `rankprof explain` text as a tooltip.
import { inWords } from "../model/format";
import { report } from "../model/report";
import { html, type Child } from "./dom";
import { withTooltip } from "./tooltip";

/** Gives an element the tooltip of a term, if the glossary has it. */
export function explained<Target extends HTMLElement>(target: Target, name: string): Target {
  const key = name.replace(/[ -]/g, "_");
  const entry = Object.hasOwn(report.glossary, key) ? report.glossary[key] : undefined;
  if (!entry) return target;
  const part = (heading: string, text: string | null): Child =>
    text && html("p", {}, html("strong", {}, heading), text);
  target.classList.add("term");
  target.tabIndex = 0;
  return withTooltip(target, () => [
    html("strong", {}, inWords(name)),
    html("p", {}, entry.meaning),
    part("What is good: ", entry.good),
    part("What to do: ", entry.action),
  ]);
}

export function term(name: string, text = inWords(name)): HTMLElement {
  return explained(html("span", {}, text), name);
}

/** A sentence in which command-line options stand out. */
export function withOptions(text: string): Child[] {
  const option =
    /((?:rankprof (?:run|merge|html) )?(?<![\w-])--[a-z-]+(?: (?:locks|memory-access|[A-Z]+\b))?)/;
  return text.split(option).map((piece, index) => (index % 2 ? html("code", {}, piece) : piece));
}
