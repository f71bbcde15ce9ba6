// timing.js PAGE: how long a report takes to appear, and to answer each kind of interaction.
// A time runs from the input to the end of the next frame's layout and paint. The CPU time is
// that of the page's main thread.
import { pathToFileURL } from "node:url";
import { LAPTOP, launch } from "./browser.js";

const ROUNDS = 3;

/** Each is a name, an element, and "click", "point", or a value to enter. */
const INTERACTIONS = [
  ["open Ranks", "nav a:text-is('Ranks')", "click"],
  ["point at a rank", "#card-time-per-rank svg", "point"],
  ["choose a rank", "#card-time-per-rank svg", "click"],
  ["order the ranks", "[data-key=order]", "mpi_time"],
  ["group by node", "[data-key='group=node']", "click"],
  ["choose a function", "[data-key=function]", "MPI_Allreduce"],
  ["pick a metric", "[data-key=x]", "peak_memory"],
  ["open Code", "nav a:text-is('Code')", "click"],
  ["zoom the flame graph", "#card-flame .flame:has(text) >> nth=2", "click"],
  ["open the top-down tree", "[data-key='code=top-down']", "click"],
  ["search the tree", "[data-key=search]", "all"],
  ["open the bottom-up tree", "[data-key='code=bottom-up']", "click"],
  ["open the call graph", "[data-key='code=graph']", "click"],
  ["open the source", "[data-key='code=source']", "click"],
  ["open Communication", "nav a:text-is('Communication')", "click"],
  ["zoom the matrix", "[data-key='Zoom in']", "click"],
  ["matrix by node", "[data-key='level=node']", "click"],
  ["sort a table", "[data-key='sites/calls']", "click"],
  ["open Time and threads", "nav a:text-is('Time and threads')", "click"],
  ["open Details", "nav a:text-is('Details')", "click"],
  ["open Overview", "nav a:text-is('Overview')", "click"],
  ["change the theme", "[data-key=theme]", "click"],
];

/** Runs in the page. */
async function act(element, action) {
  const frame = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  await frame();
  const { x, y, width, height } = element.getBoundingClientRect();
  const at = { clientX: x + width / 2, clientY: y + height / 2, bubbles: true, cancelable: true };
  const start = performance.now();
  if (action === "click" || action === "point") {
    element.dispatchEvent(new PointerEvent(action === "click" ? "click" : "pointermove", at));
  } else {
    element.value = action;
    element.dispatchEvent(new Event(element.matches("select") ? "change" : "input"));
  }
  await frame();
  return performance.now() - start;
}

async function mainThreadTime(session) {
  const { metrics } = await session.send("Performance.getMetrics");
  return 1000 * metrics.find(({ name }) => name === "TaskDuration").value;
}

/** Runs in the page, before its own script. */
function awaitFirstCard() {
  globalThis.drawn = new Promise((done) => {
    const check = () => {
      if (document.querySelector("main .card")) setTimeout(() => done(performance.now()));
      else requestAnimationFrame(check);
    };
    requestAnimationFrame(check);
  });
}

const browser = await launch();
const best = new Map();
for (let round = 0; round < ROUNDS; round++) {
  const page = await browser.newPage({ viewport: LAPTOP });
  const session = await page.context().newCDPSession(page);
  const measure = async (name, before, elapsed) => {
    const cpu = (await mainThreadTime(session)) - before;
    const [leastElapsed, leastCpu] = best.get(name) ?? [elapsed, cpu];
    best.set(name, [Math.min(elapsed, leastElapsed), Math.min(cpu, leastCpu)]);
  };
  await session.send("Performance.enable", { timeDomain: "threadTicks" });
  await page.addInitScript(awaitFirstCard);
  await page.goto(pathToFileURL(process.argv[2]).href);
  await measure("drawn", 0, await page.evaluate(() => globalThis.drawn));
  for (const [name, selector, action] of INTERACTIONS) {
    const element = await page.locator(selector).elementHandle();
    await measure(name, await mainThreadTime(session), await element.evaluate(act, action));
  }
  await page.close();
}
await browser.close();

function show([name, times], remark) {
  const [elapsed, cpu] = times.map((time) => (time / 1000).toFixed(3).padStart(6));
  console.log(`    ${name.padEnd(32)} ${elapsed} s ${cpu} s ${" ".repeat(10)} ${remark}`);
}

const [drawn, ...interactions] = best;
interactions.sort(([, [one]], [, [other]]) => other - one);
show(drawn, "(target 2 s)");
interactions.slice(0, 3).forEach((slow, index) => {
  show(slow, index ? "" : `the slowest of ${interactions.length} interactions (target 0.1 s)`);
});
