// Calls to the gateway.

/** @import {Sale} from "./types.js" */
/** @typedef {Record<string, string | number | string[] | undefined>} Query */
/** @typedef {{query?: Query, body?: object, headers?: Record<string, string>, signal?: AbortSignal}} Options */

/** A little over the longest that the gateway works on a request. */
const timeoutMs = 130_000;

/** What the gateway refused, or `unreachable` if it did not answer. */
export class Problem extends Error {
  /** @param {string} code @param {string} detail */
  constructor(code, detail) {
    super(detail);
    this.code = code;
  }
}

/** @param {unknown} error @param {string} code */
export const hasCode = (error, code) => error instanceof Problem && error.code === code;

/** `signIn` is awaited when the session has ended; the call is then made again. */
export const session = { signIn: async () => {} };

/**
 * A template tag that escapes each value as one segment of a path.
 * @param {TemplateStringsArray} parts
 * @param {...string} values
 */
export const path = (parts, ...values) => String.raw(parts, ...values.map(encodeURIComponent));

/** Leaves out empty values, which the gateway refuses. @param {Query} query */
export function queryString(query) {
  const pairs = Object.entries(query).flatMap(([name, values]) => [values].flat().filter(Boolean).map((v) => [name, String(v)]));
  return pairs.length ? `?${new URLSearchParams(pairs)}` : "";
}

/**
 * Makes one request, as nobody unless the headers say otherwise.
 * @template T
 * @param {string} method
 * @param {string} url
 * @param {Options} options
 * @returns {Promise<T>}
 */
export async function send(method, url, { query = {}, body, headers, signal } = {}) {
  let response, reply;
  try {
    response = await fetch(url + queryString(query), {
      method,
      headers: { "Content-Type": "application/json", ...headers },
      body: body && JSON.stringify(body),
      signal: AbortSignal.any([AbortSignal.timeout(timeoutMs), ...(signal ? [signal] : [])]),
      cache: "no-store",
    });
    reply = response.headers.get("Content-Type")?.includes("json") ? await response.json() : undefined;
  } catch {
    throw new Problem("unreachable", "The gateway did not answer.");
  }
  if (response.ok) return reply;
  throw new Problem(reply?.code ?? "unreachable", reply?.detail ?? `The gateway answered with status ${response.status}.`);
}

/** Makes a request as the operator, signing in first if need be. @type {typeof send} */
export async function call(method, url, options) {
  for (;;) {
    try {
      return await send(method, url, { ...options, headers: { "Onsale-Console": "1", ...options?.headers } });
    } catch (error) {
      if (!hasCode(error, "unauthorized")) throw error;
      await session.signIn();
    }
  }
}

/**
 * @template T
 * @param {string} url
 * @param {Query} [query]
 * @param {AbortSignal} [signal]
 * @returns {Promise<T>}
 */
export const get = (url, query, signal) => call("GET", url, { query, signal });

/**
 * Reads a sale. By default it comes with one SKU, since it may have 500,000.
 * @param {string} id
 * @param {AbortSignal} [signal]
 * @param {Query} [selection]
 * @returns {Promise<Sale>}
 */
export const getSale = (id, signal, selection = { limit: 1 }) => get(path`/v1/sales/${id}`, selection, signal);

/**
 * Changes some fields of a sale, unless it has moved on from the version read.
 * Only the SKUs and pools among the changes are touched.
 * @param {Sale} sale
 * @param {object} changes
 */
export const editSale = (sale, changes) =>
  call("PUT", path`/v1/sales/${sale.id}`, {
    headers: { "If-Match": `"${sale.version}"` },
    body: { ...sale, pools: [], skus: [], ...changes },
  });
