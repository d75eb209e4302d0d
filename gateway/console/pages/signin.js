import { hasCode, Problem, send } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { announce, field, form, submitButton } from "../lib/ui.js";

/** @param {string} key @param {Record<string, string>} [headers] */
const openSession = (key, headers) => send("POST", "/v1/session", { body: { key }, headers });

/** The key goes in the header too: in a flood, callers without one are turned away. @param {string} key */
async function signInByKey(key) {
  try {
    await openSession(key, { Authorization: `Bearer ${key}` });
  } catch (error) {
    throw hasCode(error, "unauthorized") ? new Problem("unauthorized", "That is not the admin key.") : error;
  }
}

/** @type {Promise<void> | undefined} */
let signingIn;

/**
 * Asks for the key, once however many calls are waiting. The page is hidden
 * and not replaced, so a session that runs out loses nothing that was typed.
 */
export function signIn() {
  return (signingIn ??= new Promise((resolve) => {
    const key = h("input", { type: "password", required: true, pattern: "[ -~]+", autocomplete: "current-password" });
    async function submit() {
      await signInByKey(key.value.trim());
      dialog.close();
      dialog.remove();
      signingIn = undefined;
      resolve();
    }
    const dialog = h("dialog", { class: "signin", "aria-label": "Sign in" },
      h("h1", { class: "brand" }, "onsale console"),
      form(submit, field("Admin key", key, "The value of ONSALE_ADMIN_KEY."), submitButton("Sign in")));
    // There is nothing behind it to go back to.
    dialog.onclose = () => signingIn && dialog.showModal();
    document.body.append(dialog);
    dialog.showModal();
  }));
}

/** Signs in with the token in the address, if there is one, first taking it out of sight. */
export async function signInByLink() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (!token) return;
  history.replaceState(null, "", "#/sales");
  await openSession(token).then(
    () => signingIn && location.reload(),
    (error) => announce(`That sign-in link did not work. ${hasCode(error, "unauthorized") ? "Links last an hour." : error.message}`));
}
