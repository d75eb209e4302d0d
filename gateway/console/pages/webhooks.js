import { call, get, path } from "../lib/api.js";
import { ask } from "../lib/dialog.js";
import { h } from "../lib/dom.js";
import { count, duration, plural, time } from "../lib/format.js";
import { live, paged, pageSize } from "../lib/live.js";
import { badge, button, card, empty, heading, link, note, table } from "../lib/ui.js";

/** @import {Delivery, Paged, Webhook} from "../lib/types.js" */
/** @import {Page} from "../main.js" */

const behindSeconds = 60;

/** @param {Webhook} webhook */
function health(webhook) {
  if (webhook.disabled) return [badge("disabled"), note("The receiver answered 410. PUT it again to resume.")];
  if (webhook.failed) return badge("failing");
  if (webhook.retrying) return badge("retrying");
  return badge(webhook.lag_seconds > behindSeconds ? "behind" : "healthy");
}

/** @param {Webhook[]} webhooks */
const webhookTable = (webhooks) => table(webhooks, [
  { label: "Webhook", cell: (w) => [link(path`#/webhooks/${w.id}`, h("b", {}, w.id)), note(w.url)] },
  { label: "Health", cell: health },
  { label: "Events", cell: (w) => w.events.join(", ") || "All" },
  { label: "Lag", cell: (w) => duration(w.lag_seconds), look: "number" },
  { label: "Retrying", cell: (w) => count(w.retrying), look: "number" },
  { label: "Failed", cell: (w) => count(w.failed), look: "number" },
], (w) => w.id);

/** @type {Page} */
export function webhooksPage({ signal }) {
  const list = live(signal, 3000, async (signal) => {
    /** @type {{webhooks: Webhook[]}} */
    const { webhooks } = await get("/v1/webhooks", {}, signal);
    return webhooks.length ? webhookTable(webhooks) : empty("No webhooks", "Add one with ", h("code", {}, "PUT /v1/webhooks/{id}"), ".");
  });
  return [heading("Webhooks"), card(list.element)];
}

/** @param {string} id @param {string} [eventID] all events, if left out */
function replay(id, eventID) {
  async function run() {
    /** @type {{changed: number}} */
    const { changed } = await call("POST", path`/v1/webhooks/${id}/replay`, { body: { event_id: eventID } });
    return `Sending ${plural(changed, "event")} again.`;
  }
  const title = eventID ? "Replay this event?" : "Replay every undelivered event?";
  ask({ title, text: `${id} gets each event under its original id, with a new round of retries.`, verb: "Send again", run });
}

/** @param {string} id @param {Delivery[]} deliveries */
const deliveryTable = (id, deliveries) => table(deliveries, [
  { label: "Event", cell: (d) => [d.type, note(d.event_id)] },
  { label: "Last error", cell: (d) => d.error },
  { label: "Next attempt", cell: (d) => time(d.next_attempt_at) || badge("failed") },
  { label: "Attempts", cell: (d) => count(d.attempts), look: "number" },
  { label: "", cell: (d) => button("Replay", () => replay(id, d.event_id)), look: "tools" },
], (d) => d.event_id);

/** @type {Page} */
export function deliveriesPage({ id, signal }) {
  const list = paged(signal, 3000, async (cursor, signal) => {
    /** @type {Paged & {deliveries: Delivery[]}} */
    const { deliveries, next_cursor: next } = await get(path`/v1/webhooks/${id}/deliveries`, { cursor, limit: pageSize }, signal);
    return { next, content: deliveries.length ? deliveryTable(id, deliveries) : empty("Nothing undelivered", "Events that the receiver does not accept appear here.") };
  });
  return [heading(`Undelivered to ${id}`, button("Replay all", () => replay(id))), card(list.element)];
}
