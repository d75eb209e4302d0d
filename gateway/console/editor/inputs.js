// Inputs that write into a draft's rows.

import { h, replace } from "../lib/dom.js";
import { decimals } from "../lib/money.js";
import { actions, button, card, cardHeading, field, table } from "../lib/ui.js";
import { idField } from "./fields.js";

/** @import {Attributes} from "../lib/dom.js" */
/** @import {Draft} from "./draft.js" */
/** @import {Field, Group} from "./fields.js" */
/** @import {Row} from "./row.js" */

/** @param {Row} row @param {Field} spec @param {Attributes} attributes */
function input(row, spec, attributes) {
  const places = decimals(row.currency());
  const kinds = {
    text: { maxlength: 255, autocomplete: "off" },
    count: { type: "number", min: 0 },
    // Not type=number, which reads a comma differently from one locale to the next.
    money: { inputmode: "decimal", pattern: places ? `\\d+(\\.\\d{1,${places}})?` : "\\d+", title: `A price such as ${(19).toFixed(places)}` },
    time: { type: "datetime-local", step: 1, max: "9999-12-31T00:00" },
    flag: { type: "checkbox", checked: row.text(spec) !== "" },
  };
  const element = h("input", { value: row.text(spec), ...kinds[spec.kind], ...spec.rules, ...attributes });
  element.oninput = () => row.type(spec, spec.kind !== "flag" ? element.value.trim() : element.checked ? "yes" : "");
  return element;
}

/** @param {Draft} draft @param {Group} group */
export function groupCard({ terms, sale }, { title, toggle, fields }) {
  const set = h("fieldset", { "aria-label": title }, fields.map((spec) =>
    field(spec.label, input(terms, spec, { name: spec.name, readonly: spec === idField && Boolean(sale) }), spec.hint)));
  if (!toggle) return card(cardHeading(title), set);
  const follow = () => (set.disabled = !terms.text(toggle));
  follow();
  return card(cardHeading(title, field(toggle.label, input(terms, toggle, { onchange: follow }))), set);
}

/**
 * A table of rows, with a button that adds one.
 * @param {object} list
 * @param {Field[]} list.fields
 * @param {() => Row[]} list.rows those to show
 * @param {() => void} list.add
 * @param {string} list.noun
 * @param {boolean} [list.removable] whether saved rows can go, as new ones always can
 */
export function rowTable({ fields, rows, add, noun, removable }) {
  const body = h("div", { class: "rows inputs" });
  const adder = button(`Add ${noun}`, () => {
    add();
    draw();
    body.querySelector("tbody")?.lastElementChild?.querySelector("input")?.focus();
  });
  /** @param {Row} row */
  function remove(row) {
    row.removed = true;
    draw();
    adder.focus();
  }
  function draw() {
    const shown = rows().filter((row) => !row.removed);
    /** @param {Row} row */
    const name = (row) => (row.saved ? row.id : `${noun} ${shown.indexOf(row) + 1}`);
    const columns = fields.map((spec, i) => ({
      label: spec.label,
      /** @param {Row} row */
      cell: (row) => input(row, spec, { "aria-label": `${spec.label} of ${name(row)}`, readonly: i === 0 && Boolean(row.saved) }),
    }));
    /** @param {Row} row */
    const remover = (row) => (removable || !row.saved) && button("Remove", () => remove(row), { "aria-label": `Remove ${name(row)}` });
    replace(body, shown.length > 0 && table(shown, [...columns, { label: "", cell: remover, look: "tools" }]));
  }
  draw();
  return { element: h("div", { class: "stack" }, body, actions(adder)), draw };
}
