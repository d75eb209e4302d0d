// The fields of a sale, and how each kind goes between the API and an input.

import { toMajor, toMinor } from "../lib/money.js";

/** @import {Sale} from "../lib/types.js" */
/** @typedef {string | number | boolean | undefined} Value */
/** @typedef {Record<string, Value>} Values */

/**
 * @typedef {object} Field
 * @property {string} name
 * @property {string} label
 * @property {"text" | "count" | "money" | "time" | "flag"} kind
 * @property {string} [hint]
 * @property {import("../lib/dom.js").Attributes} [rules] for the input
 */

/** @typedef {{title: string, fields: Field[], toggle?: Field}} Group A toggle switches the other fields on. */

const identifier = { required: true, pattern: "[A-Za-z0-9][A-Za-z0-9._\\-]{0,63}", title: "Letters, digits, dots, dashes and underscores" };
const localTime = `In ${Intl.DateTimeFormat().resolvedOptions().timeZone} time.`;

/** @type {Field} */
export const idField = { name: "id", label: "Sale id", kind: "text", rules: identifier, hint: "Used in URLs; cannot change later." };

/** @type {Group[]} */
export const groups = [
  {
    title: "Basics",
    fields: [
      idField,
      { name: "name", label: "Name", kind: "text" },
      { name: "currency", label: "Currency", kind: "text", rules: { pattern: "[A-Za-z]{3}" }, hint: "Such as USD. Saved prices are not converted." },
      { name: "starts_at", label: "Starts", kind: "time", hint: `${localTime} Empty: open now.` },
      { name: "ends_at", label: "Ends", kind: "time", hint: "Empty: open until closed." },
    ],
  },
  {
    title: "Holds and limits",
    fields: [
      { name: "hold_seconds", label: "Hold, in seconds", kind: "count", rules: { min: 1, required: true }, hint: "The time a buyer has to pay." },
      { name: "max_per_buyer", label: "Units per buyer", kind: "count", hint: "Empty: no limit." },
      { name: "max_holds_per_buyer", label: "Holds per buyer", kind: "count", hint: "Counts expired and cancelled ones too." },
      { name: "auto_confirm", label: "Confirm at once", kind: "flag", hint: "No hold and no payment, for free items." },
      { name: "rehearsal", label: "Rehearsal", kind: "flag", hint: "Sends no events or webhooks." },
    ],
  },
  {
    title: "Waiting room",
    toggle: { name: "waiting_room", label: "Use a waiting room", kind: "flag" },
    fields: [
      { name: "admit_per_minute", label: "Admitted per minute", kind: "count", rules: { min: 1, required: true } },
      { name: "pass_seconds", label: "Pass, in seconds", kind: "count", hint: "The time an admitted buyer has to order." },
      { name: "grace_seconds", label: "Grace, in seconds", kind: "count", hint: "The time to collect a pass." },
    ],
  },
  {
    title: "Wait-list",
    toggle: { name: "waitlist", label: "Use a wait-list", kind: "flag" },
    fields: [{ name: "offer_seconds", label: "Offer, in seconds", kind: "count", hint: "Empty: as long as a hold." }],
  },
];

export const termFields = groups.flatMap(({ toggle, fields }) => (toggle ? [toggle, ...fields] : fields));

/** The first field of a row is its id. @type {Field[]} */
export const phaseFields = [
  { name: "id", label: "Phase", kind: "text", rules: identifier },
  { name: "starts_at", label: "Starts", kind: "time" },
  { name: "ends_at", label: "Ends", kind: "time" },
  { name: "max_units", label: "Unit cap", kind: "count" },
  { name: "requires_code", label: "Needs a code", kind: "flag" },
];

/** @type {Field[]} */
export const poolFields = [
  { name: "id", label: "Pool", kind: "text", rules: { required: true } },
  { name: "stock", label: "Stock", kind: "count", rules: { required: true } },
];

/** @type {Field[]} */
export const skuFields = [
  { name: "sku", label: "SKU", kind: "text", rules: { required: true } },
  { name: "name", label: "Name", kind: "text" },
  { name: "price", label: "Price", kind: "money" },
  { name: "stock", label: "Stock", kind: "count" },
  { name: "pool", label: "Or pool", kind: "text" },
  { name: "max_per_buyer", label: "Per buyer", kind: "count" },
];

/** A sale's terms as one flat row. @param {Sale} sale @returns {Values} */
export function flatten(sale) {
  const { phases, queue, pools, skus, waiting_room, waitlist, ...plain } = sale;
  return { ...plain, ...waiting_room, ...waitlist, waiting_room: Boolean(waiting_room), waitlist: Boolean(waitlist) };
}

/** The inverse of flatten. @param {Values} values */
export function nest({ waiting_room, admit_per_minute, pass_seconds, grace_seconds, waitlist, offer_seconds, ...plain }) {
  return {
    ...plain,
    waiting_room: waiting_room ? { admit_per_minute, pass_seconds, grace_seconds } : undefined,
    waitlist: waitlist ? { offer_seconds } : undefined,
  };
}

/** @param {Field} field @param {Value} value @param {string} currency */
export function toText({ kind }, value, currency) {
  if (value === undefined || value === false) return "";
  if (kind === "flag") return "yes";
  if (kind === "money") return toMajor(Number(value), currency);
  if (kind !== "time") return String(value);
  const at = new Date(String(value));
  const wallClock = new Date(at.getTime() - at.getTimezoneOffset() * 60_000).toISOString();
  return wallClock.slice(0, at.getSeconds() ? 19 : 16);
}

/** @param {Field} field @param {string} text @param {string} currency @returns {Value} */
export function fromText({ kind }, text, currency) {
  if (text === "") return undefined;
  if (kind === "flag") return true;
  if (kind === "money") return toMinor(text, currency);
  if (kind === "count") return Number(text);
  return kind === "time" ? new Date(text).toISOString() : text;
}
