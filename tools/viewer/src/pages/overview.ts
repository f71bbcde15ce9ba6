// The Overview page: the verdict, what to change, where efficiency is lost and where time goes.
import { group, range } from "d3-array";
import { COLOURS } from "../charts/scales";
import { formatValue, inWords, type Unit } from "../model/format";
import { routines, type Routine } from "../model/metrics";
import { rankKey } from "../model/ranks";
import { currentRun, numberIn, summary, textIn, view, type Row } from "../model/report";
import type { Choices } from "../model/state";
import { adviceItem } from "../ui/advice";
import { card, stack } from "../ui/card";
import { link, picker } from "../ui/controls";
import { html, type Child } from "../ui/dom";
import { tableCard } from "../ui/table";
import { term } from "../ui/terms";
import { aboutCard } from "./details";
import { placeOfView } from "./places";
import { binSlots } from "./rank-axis";
import { timeCard } from "./time-per-rank";

const VERDICTS: Record<string, string | undefined> = {
  good: "This run uses its ranks well",
  fair: "This run loses some of its time",
  poor: "This run loses much of its time",
};

const STATUS_COLUMNS = [
  "job",
  "rank_list",
  "state",
  "ending",
  "function",
  "waits_for",
  "caller",
  "file",
  "time_in_call",
];

function figure(name: string, label: string, unit: Unit): HTMLElement {
  const value = html("dd", { "data-figure": name }, formatValue(numberIn(summary(), name), unit));
  return html("div", {}, html("dt", {}, term(name, label)), value);
}

/** Parallel efficiency does not see waste within a rank, so a good verdict is not the last word. */
function stillToGain(rating: string): Child {
  const share = numberIn(view("findings").rows[0], "gain_fraction");
  const gain = formatValue(share, "fraction");
  return (
    rating === "good" && share > 0 && ` The first change below could still save up to ${gain}.`
  );
}

function headline(rating: string): string {
  if (rating === "good" && summary().ranks === 1) return "A single rank waits for no other";
  return VERDICTS[rating] ?? "No verdict";
}

function verdict(): HTMLElement {
  const run = summary();
  const rating = textIn(run, "verdict");
  const efficiency = numberIn(run, "parallel_efficiency");
  const loss = textIn(run, "main_loss");
  const job = currentRun().jobs.length > 1 && `job ${numberIn(run, "job")}`;
  const meaning = Number.isNaN(efficiency)
    ? [" needs elapsed and MPI times, which this profile lacks."]
    : [
        `: the share of ${job ? `${job}'s` : "all ranks'"} time that goes into the program's own work.`,
      ];
  const cause = loss
    ? [
        "The main loss is in ",
        term(loss, inWords(loss.replace("_efficiency", "")).toLowerCase()),
        ".",
      ]
    : [];
  return html(
    "section",
    { class: `card verdict ${rating}`, "aria-label": "Verdict" },
    html(
      "div",
      { class: "score", "data-figure": "parallel_efficiency" },
      formatValue(efficiency, "fraction"),
    ),
    html(
      "div",
      { class: "words" },
      html(
        "div",
        { class: "row" },
        html("h2", {}, headline(rating)),
        rating && html("span", { class: "badge" }, rating),
      ),
      html("p", { class: "muted" }, term("parallel_efficiency"), ...meaning),
      html("p", { class: "muted" }, ...cause, stillToGain(rating)),
    ),
    html(
      "dl",
      { class: "figures" },
      figure("elapsed", "Elapsed", "seconds"),
      figure("mpi_fraction", "In MPI", "fraction"),
      figure("ranks", job ? `Ranks of ${job}` : "Ranks", "count"),
    ),
  );
}

function finding(row: Row, index: number): HTMLElement {
  const gain = numberIn(row, "gain");
  const share = formatValue(numberIn(row, "gain_fraction"), "fraction");
  const first = Number.parseInt(textIn(row, "ranks"));
  const evidence: Choices = {
    ...placeOfView(textIn(row, "evidence")),
    function: textIn(row, "function") || null,
    rank: first >= 0 ? rankKey(numberIn(row, "job"), first) : null,
  };
  const badge = gain > 0 && `up to ${formatValue(gain, "seconds")} (${share}) to gain`;
  return adviceItem(row, index, badge, link(evidence, "See the evidence"));
}

function findingsCard(): HTMLElement {
  const table = view("findings");
  const empty = table.notes[0] ?? "Nothing stands out.";
  const shown = table.rows[0] ? table : { ...table, notes: table.notes.slice(1) };
  return card({ id: "findings", title: "What to change", table: shown, empty, half: true }, () => [
    html("ol", { class: "findings" }, ...table.rows.map(finding)),
  ]);
}

function factor(row: Row): Child[] {
  const [depth, value, rating] = [
    numberIn(row, "depth"),
    numberIn(row, "value"),
    textIn(row, "rating"),
  ];
  const indent = {
    class: depth ? "nested" : undefined,
    style: `margin-left:${Math.max(depth - 1, 0) * 18}px`,
  };
  const remark = (row.main_loss ? "main loss" : rating) + (row.estimated ? ", estimate" : "");
  return [
    html("div", indent, term(textIn(row, "factor"), textIn(row, "title"))),
    html("div", { class: `meter ${rating}`, style: `--share:${value * 100}%` }),
    html(
      "div",
      { class: "number", "data-factor": textIn(row, "factor") },
      formatValue(value, "fraction"),
    ),
    html(
      "div",
      {},
      remark && html("span", { class: row.main_loss ? "badge poor" : "lead" }, remark),
    ),
  ];
}

function efficiencyCard(): HTMLElement {
  const table = view("efficiency");
  const several = currentRun().jobs.length > 1;
  const parts = group(table.rows, (row) => {
    return (
      (several ? `Job ${numberIn(row, "job")}: ` : "") + (textIn(row, "region") || "whole run")
    );
  });
  const options = [...parts].map(([name, rows]) => ({ value: name, label: name, rows }));
  const fallback = options.find(({ rows }) => rows[0]?.job === summary().job);
  const part = options.length > 1 ? picker("region", "Part", options, { fallback }) : undefined;
  const lead = "Each factor is the product of those under it; 100 % is ideal.";
  const about = { id: "efficiency", title: "Where efficiency is lost", lead, half: true };
  return card({ ...about, table, controls: part && [part.element] }, () => [
    html("div", { class: "factors" }, ...(part?.picked.rows ?? table.rows).flatMap(factor)),
  ]);
}

function functionsCard(all: Routine[]): HTMLElement {
  const rows = all
    .filter(({ time }) => time > 0)
    .map(({ row, time, timeByRank, isMpi }) => {
      return { ...row, time, by_rank: { time: timeByRank }, isMpi };
    });
  return tableCard(
    { ...view("mpi"), name: "functions", rows, rows_left_out: 0, notes: [], absent: null },
    {
      title: "Where the time goes",
      term: "self_time",
      lead: "The functions with the most time of their own; orange ones are MPI.",
      columns: ["function", "time", "mean", "max", "max_rank"],
      headings: { max_rank: "(rank)" },
      ...{ bar: "time", rows: view("findings").rows.length > 1 ? 6 : 10, half: true },
      empty: "This profile has no times of functions. Its counters are under Code and Details.",
      colour: (row) => (row.isMpi ? COLOURS.mpi : COLOURS.work),
    },
  );
}

export function overviewPage(): Child[] {
  const all = routines();
  const bins = range(currentRun().bins.length);
  const left = stack(findingsCard(), functionsCard(all));
  const right = stack(efficiencyCard(), timeCard({ bins, slots: binSlots(bins) }, all, true));
  const status =
    summary().complete === false &&
    tableCard(view("status"), {
      title: "Where the ranks were",
      lead: "At their last snapshot; the odd ones first.",
      columns: STATUS_COLUMNS,
      headings: { rank_list: "Ranks", file: "Where" },
    });
  return [status, verdict(), left, right, aboutCard()];
}
