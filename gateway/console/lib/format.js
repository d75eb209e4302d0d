// Numbers, times and codes as people read them.

/** @import {Item} from "./types.js" */

export const count = new Intl.NumberFormat().format;
export const signed = new Intl.NumberFormat(undefined, { signDisplay: "exceptZero" }).format;
export const compact = new Intl.NumberFormat(undefined, { notation: "compact" }).format;

const dateTime = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });

/** @param {string | undefined} instant */
export const time = (instant) => (instant ? dateTime.format(new Date(instant)) : "");

/** @param {number} seconds */
export function duration(seconds) {
  if (seconds < 120) return `${count(Number(seconds.toFixed(seconds < 10 ? 1 : 0)))} s`;
  if (seconds < 7200) return `${count(Math.round(seconds / 60))} min`;
  return `${count(Math.round(seconds / 3600))} h`;
}

/** @param {number} n @param {string} noun */
export const plural = (n, noun) => `${count(n)} ${noun}${n === 1 ? "" : "s"}`;

/** Turns `sold_out` into "Sold out". @param {string} code */
export const words = (code) => code.charAt(0).toUpperCase() + code.slice(1).replaceAll("_", " ");

/** @param {Item[]} items */
export const cart = (items) => items.map((item) => `${count(item.quantity)} × ${item.sku}`).join(", ");
