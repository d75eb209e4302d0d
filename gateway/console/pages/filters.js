import { queryString } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { words } from "../lib/format.js";
import { field, form, submitButton } from "../lib/ui.js";

/** @typedef {{name: string, label: string, choices?: string[], type?: "datetime-local"}} Filter */

/**
 * A row of filters for a listing. It keeps them in the address, so that Back,
 * a reload and a shared link all show the same.
 * @param {Filter[]} filters
 * @param {URLSearchParams} query
 * @param {() => void} changed
 */
export function filterForm(filters, query, changed) {
  const inputs = filters.map(({ name, choices, type }) => {
    const input = choices
      ? h("select", { name }, h("option", { value: "" }, "Any"), choices.map((value) => h("option", { value }, words(value))))
      : h("input", { name, type, maxlength: 255 });
    input.value = query.get(name) ?? "";
    return input;
  });
  const typed = () => Object.fromEntries(inputs.map((input) => [input.name, input.value.trim()]));
  const read = () => Object.fromEntries(inputs.filter((input) => input.value.trim()).map(({ name, type, value }) =>
    [name, type === "datetime-local" ? new Date(value).toISOString() : value.trim()]));

  let applied = read();
  function submit() {
    applied = read();
    history.replaceState(null, "", location.hash.split("?")[0] + queryString(typed()));
    changed();
  }
  const element = form(submit, inputs.map((input, i) => field(filters[i].label, input)), submitButton("Filter", ""), "filters");
  return { element, values: () => applied };
}
