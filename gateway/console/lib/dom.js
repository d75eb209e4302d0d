// Building and updating the page. Strings only ever become text nodes.

/** @typedef {Node | string | false | null | undefined} Leaf */
/** @typedef {Leaf | (Leaf | Leaf[])[]} Content */
/** @typedef {Record<string, string | number | boolean | undefined | ((event: Event) => void)>} Attributes */

/** @param {Content[]} content */
function nodes(...content) {
  return content.flat(2).flatMap((leaf) => (!leaf ? [] : typeof leaf === "string" ? new Text(leaf) : leaf));
}

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes
 * @param {Content[]} content
 */
function build(element, attributes, content) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") Object.assign(element, { [name]: value });
    else if (value !== undefined && value !== false) element.setAttribute(name, value === true ? "" : String(value));
  }
  element.append(...nodes(...content));
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Content[]} content
 */
export const h = (tag, attributes = {}, ...content) => build(document.createElement(tag), attributes, content);

/**
 * @param {keyof SVGElementTagNameMap} tag
 * @param {Attributes} attributes
 * @param {Content[]} content
 */
export const svg = (tag, attributes, ...content) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, content);

/** @param {Element} parent @param {Content[]} content */
export const replace = (parent, ...content) => parent.replaceChildren(...nodes(...content));

/** @param {Node} node */
const identity = (node) => node.nodeName + (node instanceof Element ? (node.getAttribute("data-key") ?? "") : "");

/**
 * Makes the parent's children look like the content by changing only what
 * differs, so that focus, selection and scrolling survive. `data-key` tells
 * siblings apart. Of the handlers it carries over `onclick` alone.
 * @param {Node} parent
 * @param {Content} content
 */
export function patch(parent, content) {
  const wanted = nodes(content);
  const identities = new Set(wanted.map(identity));
  for (const old of [...parent.childNodes]) if (!identities.has(identity(old))) old.remove();
  wanted.forEach((node, i) => {
    const old = parent.childNodes.item(i);
    if (old && identity(old) === identity(node)) update(old, node);
    else parent.insertBefore(node, old);
  });
  for (const extra of [...parent.childNodes].slice(wanted.length)) extra.remove();
}

/** @param {Node} old @param {Node} node */
function update(old, node) {
  if (old instanceof Element && node instanceof Element) {
    for (const name of old.getAttributeNames()) if (!node.hasAttribute(name)) old.removeAttribute(name);
    for (const { name, value } of node.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
    if (old instanceof HTMLElement && node instanceof HTMLElement) old.onclick = node.onclick;
    patch(old, [...node.childNodes]);
  } else if (old.nodeValue !== node.nodeValue) {
    old.nodeValue = node.nodeValue;
  }
}
