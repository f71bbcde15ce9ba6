// The box around each chart or table: its heading, controls, notes and the buttons that save it.
import type { Table } from "../model/report";
import { button } from "./controls";
import { html, type Child } from "./dom";
import { saveCsv, savePng, saveSvg } from "./save";
import { term, withOptions } from "./terms";

export interface Card {
  /** Names the card in links and in saved files. */
  id: string;
  title: string;
  term?: string;
  lead?: string;
  half?: boolean;
  controls?: Child[];
  /** What the card draws on. If that was not measured, the card says why instead. */
  table?: Table;
  /** What to say if the table was measured but has no rows. */
  empty?: string;
}

// These repeat the style sheet, because a chart is drawn before its card is laid out.
const [WIDEST_PAGE, PAGE_PADDING, CARD_PADDING, GAP, TWO_COLUMNS_FROM] = [1480, 48, 42, 16, 980];

/** Sentences on what else `rankprof report` can print. The page has its own ways there. */
const ABOUT_THE_COMMAND = /--(view|format|function|top|ranks|cache-size|loop)\b|\bJSON\b/;

let pageWidth = 0;

/** Returns whether the width has changed. */
export function measurePage(): boolean {
  const before = pageWidth;
  pageWidth = Math.min(document.documentElement.clientWidth, WIDEST_PAGE) - PAGE_PADDING;
  return pageWidth !== before;
}

function bodyWidth(half = false): number {
  const outer = half && innerWidth >= TWO_COLUMNS_FROM ? (pageWidth - GAP) / 2 : pageWidth;
  return Math.max(Math.floor(outer) - CARD_PADDING, 280);
}

function saveButtons({ id, table }: Card, chart: SVGSVGElement | null): HTMLElement {
  const saver = (format: string, save: () => unknown): HTMLElement => {
    const made = button(format, save, `${id}.${format}`);
    made.title = `Save as ${format}`;
    return made;
  };
  const names = table?.columns.map(({ name }) => name) ?? [];
  const csv = (): void => {
    saveCsv(id, [names, ...(table?.rows ?? []).map((row) => names.map((name) => row[name]))]);
  };
  const image = (save: typeof saveSvg | typeof savePng) => () => chart && save(id, chart);
  return html(
    "div",
    { class: "saves" },
    chart && saver("SVG", image(saveSvg)),
    chart && saver("PNG", image(savePng)),
    table?.rows[0] && saver("CSV", csv),
  );
}

export function absence(reason: string): HTMLElement {
  const sentence = reason.charAt(0).toUpperCase() + reason.slice(1).replace(/\.?$/, ".");
  return html("p", { class: "absent" }, ...withOptions(sentence));
}

export function note(text: string): HTMLElement {
  return html("p", { class: "note" }, ...withOptions(text));
}

function forThePage(text: string): string {
  const sentences = text.split(/(?<=\.) /);
  return sentences.filter((sentence) => !ABOUT_THE_COMMAND.test(sentence)).join(" ");
}

export function card(options: Card, draw: (width: number) => Child[]): HTMLElement {
  const { id, title, lead, half, controls, table } = options;
  const lack =
    table && (table.absent ?? (!table.rows[0] && (options.empty ?? "This profile has none.")));
  const body = html("div", { class: "body" }, ...(lack ? [absence(lack)] : draw(bodyWidth(half))));
  const heading = html("h2", {}, options.term ? term(options.term, title) : title);
  const saves = saveButtons(options, body.querySelector("svg.chart"));
  return html(
    "section",
    { class: half ? "card half" : "card", id: `card-${id}`, "aria-label": title },
    html("div", { class: "row" }, heading, html("span", { class: "spacer" }), !lack && saves),
    !lack && lead && html("p", { class: "lead" }, lead),
    !lack && controls && html("div", { class: "row controls" }, ...controls),
    body,
    ...(table?.notes.map(forThePage).filter(Boolean).map(note) ?? []),
  );
}

/** Half-width cards, one above the other. */
export function stack(...cards: Child[]): HTMLElement {
  return html("div", { class: "half stack" }, ...cards);
}
