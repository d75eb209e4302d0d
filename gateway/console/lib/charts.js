// Charts are SVG stretched to fit, with their labels in HTML so that text keeps its size.

import { h, svg } from "./dom.js";
import { compact, count, time, words } from "./format.js";

/** @import {Counts, Second} from "./types.js" */

/** Sold, held and available as shares of one bar. @param {Counts} counts */
export function stockBar({ sold, held, available }) {
  const total = sold + held + available || 1;
  /** @param {string} series @param {number} units */
  const layer = (series, units) => svg("rect", { "data-series": series, width: `${(100 * units) / total}%`, height: "100%" });
  return svg("svg", { class: "bar", role: "img", "aria-label": `${count(sold)} sold, ${count(held)} held, ${count(available)} available` },
    layer("available", sold + held + available), layer("held", sold + held), layer("sold", sold));
}

/** A colour swatch and what it stands for. @param {string} series @param {string} text */
export const keyed = (series, text) => h("span", { class: "keyed", "data-series": series }, text);

/** The next round figure that has a whole half. @param {number} peak */
function ceiling(peak) {
  const unit = 10 ** Math.floor(Math.log10(Math.max(peak, 1)));
  return unit * ([1, 1.2, 1.6, 2, 3, 4, 6, 8].find((n) => n * unit >= peak && (n * unit) % 2 === 0) ?? 10);
}

/**
 * Stacks some of the results, second by second.
 * @param {Second[]} seconds
 * @param {string[]} results
 * @param {string} nothing what to say if none of them occurred
 */
export function chart(seconds, results, nothing) {
  let tops = seconds.map(() => 0);
  const layers = results.map((result) => {
    const values = seconds.map((second) => second.results?.[result] ?? 0);
    const bottoms = tops;
    tops = bottoms.map((bottom, i) => bottom + values[i]);
    return { result, values, bottoms, tops, total: values.reduce((a, b) => a + b, 0) };
  }).filter((layer) => layer.total > 0);
  const peak = Math.max(...tops);
  const scale = ceiling(peak);

  /** @param {number[]} heights */
  const points = (heights) => heights.map((height, x) => `${x},${(100 - (100 * height) / scale).toFixed(1)}`);
  const areas = layers.map((layer) =>
    svg("polygon", { "data-series": layer.result, points: [...points(layer.tops), ...points(layer.bottoms).reverse()].join(" ") }));
  const tips = seconds.map((second, x) =>
    svg("rect", { class: "tip", x: x - 0.5, width: 1, height: 100 },
      svg("title", {}, [time(second.at), ...layers.map((l) => `${words(l.result)}: ${count(l.values[x])}`)].join("\n"))));
  const picture = svg("svg", { viewBox: `0 0 ${seconds.length - 1} 100`, preserveAspectRatio: "none", role: "img", "aria-label": `At most ${count(peak)} a second` },
    svg("path", { class: "grid", d: [0, 50, 100].map((y) => `M0 ${y}H${seconds.length - 1}`).join("") }), svg("g", {}, areas), svg("g", {}, tips));

  /** @param {string} look @param {string[]} labels */
  const axis = (look, labels) => h("div", { class: look, "aria-hidden": "true" }, labels.map((label) => h("span", {}, label)));
  return [
    h("figure", { class: "chart" },
      axis("y", [scale, scale / 2, 0].map(compact)), picture, axis("x", [`${seconds.length} s ago`, `${seconds.length / 2} s ago`, "now"])),
    h("ul", { class: "legend" }, layers.length
      ? layers.map((layer) => h("li", {}, keyed(layer.result, words(layer.result)), " ", h("b", {}, count(layer.total))))
      : h("li", {}, nothing)),
  ];
}
