// The frame of the page: its heading, the tabs, the chosen rank and function, and the open page.
import { sum } from "d3-array";
import { counted, formatValue } from "./model/format";
import { binName, chosenBin } from "./model/ranks";
import { currentRun, loadReport, numberIn, report, summary, textIn, textsIn } from "./model/report";
import { choose, chosen, onChoice } from "./model/state";
import { codePage } from "./pages/code";
import { communicationPage } from "./pages/communication";
import { comparisonPage } from "./pages/comparison";
import { detailsPage } from "./pages/details";
import { memoryPage } from "./pages/memory";
import { overviewPage } from "./pages/overview";
import { ranksPage } from "./pages/ranks";
import { timePage } from "./pages/time";
import { measurePage } from "./ui/card";
import { button, link, picker } from "./ui/controls";
import { html, refill, type Child } from "./ui/dom";
import { applyTheme, systemDark, themeButton } from "./ui/theme";
import { hideTooltip, installTooltip } from "./ui/tooltip";

const OVERVIEW = { id: "overview", title: "Overview", draw: overviewPage };
const COMPARISON = { id: "comparison", title: "Comparison", draw: comparisonPage };
const PAGES = [
  OVERVIEW,
  { id: "ranks", title: "Ranks", draw: ranksPage },
  { id: "code", title: "Code", draw: codePage },
  { id: "communication", title: "Communication", draw: communicationPage },
  { id: "time", title: "Time and threads", draw: timePage },
  { id: "memory", title: "Memory", draw: memoryPage },
  { id: "details", title: "Details", draw: detailsPage },
];

const [header, nav] = [html("header"), html("nav", { "aria-label": "Pages" })];
const [main, footer] = [html("main", { class: "column" }), html("footer", { class: "column" })];
let place = "";

function runPicker(): Child {
  const options = report.runs.map(({ name }, index) => ({ value: String(index), label: name }));
  // These choices name things by their number within one run.
  const also = () => ({ zoom: null, window: null, "open.tree": null, "open.bottom-up": null });
  return options.length > 1 && picker("run", "Run", options, { also }).element;
}

function heading(): HTMLElement {
  const run = summary();
  const title = textIn(run, "label") || textIn(run, "program") || currentRun().name;
  const {
    jobs,
    hosts: { length: nodes },
  } = currentRun();
  const facts = [
    counted(sum(jobs), "rank") + (nodes > 0 ? ` on ${counted(nodes, "node")}` : ""),
    jobs.length > 1 && counted(jobs.length - 1, "spawned job"),
    "elapsed" in run && formatValue(numberIn(run, "elapsed"), "seconds"),
    textIn(run, "batch_job") && `batch job ${textIn(run, "batch_job")}`,
    textIn(run, "imported_from") && `imported from ${textIn(run, "imported_from")}`,
  ];
  document.title = `${title} – rankprof`;
  return html(
    "div",
    { class: "column row" },
    html("span", { class: "brand" }, "rankprof"),
    html("h1", { title: textIn(run, "command") }, title),
    html("span", { class: "muted" }, facts.filter(Boolean).join(" · ")),
    html("span", { class: "spacer" }),
    runPicker(),
    themeButton(),
  );
}

function chip(key: string, text: string | null): Child {
  if (!text) return null;
  const clear = (): void => {
    choose({ [key]: null });
  };
  const made = button(`✕  ${text}`, clear, `chip-${key}`);
  made.setAttribute("aria-label", `Clear the chosen ${key}: ${text}`);
  return made;
}

function banner(): Child {
  const warnings = textsIn(summary(), "warnings");
  const title = summary().complete === false && html("strong", {}, "This run is incomplete.");
  const sentences = warnings.map((text) => html("p", {}, text));
  return (
    (title || warnings[0]) && html("div", { class: "banner", role: "alert" }, title, ...sentences)
  );
}

function draw(): void {
  const pages = report.runs.length > 1 ? [COMPARISON, ...PAGES] : PAGES;
  const page = pages.find(({ id }) => id === chosen("page")) ?? pages[0] ?? OVERVIEW;
  const tabs = pages.map(({ id, title }) => {
    const tab = link({ page: id }, title);
    tab.className = "tab";
    if (id === page.id) tab.setAttribute("aria-current", "page");
    return tab;
  });
  const bin = chosenBin();
  const chips = [
    chip("rank", bin === undefined ? null : binName(bin)),
    chip("function", chosen("function")),
  ];
  hideTooltip();
  applyTheme();
  refill(header, heading());
  refill(
    nav,
    html(
      "div",
      { class: "column row" },
      ...tabs,
      html("span", { class: "spacer" }),
      html("div", { class: "chips" }, ...chips),
    ),
  );
  refill(main, banner(), ...page.draw());
  const source =
    report.holds_source && " This file holds source text; rankprof html --no-source leaves it out.";
  refill(footer, `Made by rankprof ${report.version}.`, source);

  const target = document.getElementById(`card-${chosen("card")}`);
  const arrived = `${page.id} ${chosen("code")}`;
  if (target) target.scrollIntoView();
  else if (arrived !== place) scrollTo(0, 0);
  place = arrived;
}

async function start(): Promise<void> {
  await loadReport();
  document.getElementById("loading")?.remove();
  document.body.append(header, nav, main, footer);
  installTooltip();
  onChoice(draw);
  systemDark.addEventListener("change", draw);
  addEventListener("resize", () => {
    if (measurePage()) draw();
  });
  measurePage();
  draw();
}

start().catch((error: unknown) => {
  const message = `This report cannot be shown: the file is damaged, or the browser is too old. (${String(error)})`;
  refill(document.body, html("p", { class: "banner", role: "alert" }, message));
  throw error;
});
