// Terms that show their `rankprof explain` text as a tooltip.
import { inWords } from "../model/format";
import { report, view } from "../model/report";
import { html, type Child } from "./dom";
import { withTooltip } from "./tooltip";

/** Gives an element the tooltip of a term, if the glossary has it. */
export function explained<Target extends HTMLElement>(target: Target, name: string): Target {
  const key = Object.hasOwn(report.glossary, name) ? name : name.replace(/[ -]/g, "_");
  const { description } = view(name);
  const ofView = description
    ? { meaning: `Shows ${description}.`, good: null, action: null }
    : undefined;
  const entry = Object.hasOwn(report.glossary, key) ? report.glossary[key] : ofView;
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

/** Only a kind of problem is a term. Others, such as a thread's "program", may be spelt like one. */
export function kindInWords(kind: string): Child {
  return Object.hasOwn(report.glossary, kind) && report.glossary[kind]?.action
    ? term(kind)
    : inWords(kind);
}

const COMMAND = [
  /`[^`]+`/,
  /mpirun(?: --[a-z-]+ [^\s.,;]+)+/,
  /(?:rankprof [a-z]+ )?(?<![\w-])--[a-z-]+(?: (?:locks|memory-access|[A-Z]+\b))?/,
];
const COMMANDS = new RegExp(`(${COMMAND.map(({ source }) => source).join("|")})`);

/** A sentence in which commands and options stand out. */
export function withOptions(text: string): Child[] {
  return text
    .split(COMMANDS)
    .map((piece, index) => (index % 2 ? html("code", {}, piece.replaceAll("`", "")) : piece));
}
