// Boosting a city. The server says whether it is under way and how it last ended, so any tab can follow it.

import { h, show } from "../../common/dom.js";
import { path } from "../../common/http.js";
import { toast } from "../../common/toast.js";
import { call, get } from "../api.js";
import { count, said, time } from "../format.js";
import { isOperator } from "../session.js";

const POLL_MS = 1000;
const asked = new Set(); // cities that this tab has asked to boost: they may still be waiting their turn

function describe(report) {
  const verdict = report.published
    ? `Published a new list of ${count(report.words, "word")}.`
    : "Kept the current list.";
  const scores = `${report.score_before.toFixed(3)} before, ${report.score_after.toFixed(3)} with the new list`;
  return report.held_back ? `${verdict} Score on ${count(report.held_back, "held-back photo")}: ${scores}.` : verdict;
}

export async function boosting(city) {
  const address = path`/v1/cities/${city.id}/boost`;
  const outcome = h("p", { role: "status" });
  const progress = h("progress", { "aria-label": "Boosting" });
  const button = h("button.filled", { onclick: start }, "Start boosting");
  const about = "Chooses the words that phones send from this city, learning from its photos and queries.";
  const head = h("div.row", {}, h("div", {}, h("h2", {}, "Boosting"), h("p.muted", {}, about)), button);
  const card = h("section.card.stack", {}, head, outcome, progress);
  let timer;

  function draw({ running, last }) {
    const busy = running || asked.has(city.id);
    const ended = last ? `Last boosted ${time(last.time)}. ${describe(last)}` : "It has not been boosted yet.";
    const text = busy ? "Boosting… Searches go on meanwhile, and you may leave this page." : ended;
    if (outcome.textContent !== text) show(outcome, text);
    [button.ariaBusy, progress.hidden] = [busy ? "true" : null, !busy];
    clearTimeout(timer);
    if (busy) timer = setTimeout(poll, POLL_MS);
  }

  function poll() {
    if (card.isConnected) get(address).then(draw, () => (timer = setTimeout(poll, POLL_MS)));
  }

  async function start() {
    if (button.ariaBusy) return;
    asked.add(city.id);
    draw({});
    try {
      const report = await call("POST", address);
      if (!card.isConnected && isOperator()) toast(said`${city.name} is boosted. ${describe(report)}`, 10);
    } catch (error) {
      toast(said`${city.name} was not boosted. ${error.message}`, 15);
    }
    asked.delete(city.id);
    poll();
  }

  draw(await get(address));
  return card;
}
