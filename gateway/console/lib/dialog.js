import { h } from "./dom.js";
import { refreshAll } from "./live.js";
import { announce, button, form, note, submitButton } from "./ui.js";

/** @import {Content} from "./dom.js" */

/**
 * Asks before doing something. If it fails, the dialog stays open with the
 * reason and all that was typed.
 * @param {object} question
 * @param {string} question.title
 * @param {string} question.text
 * @param {Content} [question.fields]
 * @param {string} question.verb
 * @param {boolean} [question.danger]
 * @param {() => Promise<string>} question.run does it, and says what came of it
 */
export function ask({ title, text, fields, verb, danger, run }) {
  async function submit() {
    announce(await run());
    dialog.close();
    refreshAll();
  }
  // Cancel comes first, so that where there is no field a stray Enter does no harm.
  const buttons = [button("Cancel", () => dialog.close()), submitButton(verb, danger ? "primary danger" : "primary")];
  const dialog = h("dialog", { "aria-label": title }, h("h2", {}, title), note(text), form(submit, fields, buttons));
  dialog.onclose = () => dialog.remove();
  document.body.append(dialog);
  dialog.showModal();
}
