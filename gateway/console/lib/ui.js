// The pieces that pages are made of.

import { Problem } from "./api.js";
import { h, replace } from "./dom.js";
import { words } from "./format.js";

/** @import {Attributes, Content} from "./dom.js" */

/** @param {string} label @param {() => void} onclick @param {Attributes} [attributes] */
export const button = (label, onclick, attributes) => h("button", { type: "button", "data-key": label, onclick, ...attributes }, label);

/** @param {string} href @param {Content} content */
export const link = (href, content) => h("a", { href }, content);

/** @param {Content[]} content */
export const note = (...content) => h("p", { class: "note" }, ...content);

/** @param {Content[]} content */
export const actions = (...content) => h("div", { class: "actions" }, ...content);

/** The stylesheet colours a badge by its code. @param {string} code */
export const badge = (code) => h("span", { class: "badge", "data-code": code }, words(code));

/** @param {Content} title @param {Content[]} tools */
export const heading = (title, ...tools) => h("header", { class: "heading" }, h("h1", { tabindex: -1 }, title), ...tools);

/** @param {string} title @param {Content[]} tools */
export const cardHeading = (title, ...tools) => h("header", {}, h("h2", {}, title), ...tools);

/** @param {Content[]} content */
export const card = (...content) => h("section", { class: "card" }, ...content);

/** @param {string} title @param {Content[]} advice */
export const empty = (title, ...advice) => h("div", { class: "empty", "data-key": "empty" }, h("strong", {}, title), note(...advice));

export const loading = () => h("p", { class: "loading" }, "Loading…");

/** Words what the gateway refused. Anything else is a bug, and is thrown on. @param {unknown} error @param {Content[]} more */
export function failure(error, ...more) {
  if (!(error instanceof Problem)) throw error;
  return h("div", { class: "alert", role: "alert", "data-key": "failure" }, h("span", {}, error.message), ...more);
}

/** @param {string} label @param {HTMLElement} input @param {string} [hint] */
export function field(label, input, hint) {
  input.id ||= randomID();
  if (hint) input.setAttribute("aria-describedby", `${input.id}-hint`);
  return h("div", { class: "field" }, h("label", { for: input.id }, label), input, hint && h("small", { id: `${input.id}-hint` }, hint));
}

/** crypto.randomUUID would do, but for a console served over plain HTTP. */
export const randomID = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/** Labelled values; those with no value are left out. @param {Record<string, Content>} values @param {string} [look] */
export const facts = (values, look = "facts") =>
  h("dl", { class: look }, Object.entries(values).map(([label, value]) => value ? h("div", {}, h("dt", {}, label), h("dd", {}, value)) : null));

/**
 * @template T
 * @typedef {{label: string, cell: (row: T) => Content, look?: "number" | "wide" | "tools"}} Column
 */

/**
 * On a phone the stylesheet stacks each row, labelling cells from `data-label`.
 * @template T
 * @param {T[]} rows
 * @param {Column<T>[]} columns
 * @param {(row: T) => string} [key] keeps the focus on its row when rows move
 */
export const table = (rows, columns, key) =>
  h("table", {},
    h("thead", {}, h("tr", {}, columns.map((c) => h("th", { scope: "col", class: c.look }, c.label)))),
    h("tbody", {}, rows.map((row) =>
      h("tr", { "data-key": key?.(row) }, columns.map((c) => h("td", { class: c.look, "data-label": c.label }, c.cell(row)))))));

/**
 * A form that runs one submission at a time and shows why it failed.
 * @param {() => Promise<void> | void} submit
 * @param {Content} content
 * @param {Content} buttons
 * @param {"filters" | "editor"} [look]
 */
export function form(submit, content, buttons, look) {
  const outcome = h("div", { class: "outcome" });
  const element = h("form", { class: look, onsubmit }, content, h("footer", {}, outcome, actions(buttons)));
  /** @param {Event} event */
  async function onsubmit(event) {
    event.preventDefault();
    if (element.ariaBusy) return;
    element.ariaBusy = "true";
    replace(outcome);
    try {
      await submit();
    } catch (error) {
      replace(outcome, failure(error));
    } finally {
      element.ariaBusy = null;
    }
  }
  return element;
}

/** @param {string} label @param {string} [look] */
export const submitButton = (label, look = "primary") => h("button", { class: look }, label);

/** A search box that reports when the typing pauses. @param {string} label @param {(text: string) => void} search */
export function searchBox(label, search) {
  let timer = 0;
  const input = h("input", { type: "search", "aria-label": label, placeholder: label, maxlength: 255 });
  input.oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(() => search(input.value.trim()), 150);
  };
  // Inside a form, Enter would submit it.
  input.onkeydown = (event) => event.key !== "Enter";
  return input;
}

/** Where `announce` speaks. */
export const toasts = h("div", { class: "toasts", role: "status" });

/** @param {string} text */
export function announce(text) {
  const toast = h("p", {}, text);
  replace(toasts, toast);
  setTimeout(() => toast.remove(), 5000);
}
