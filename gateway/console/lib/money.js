// Prices travel in minor units and are shown and typed in major ones.

// ISO 4217's exceptions to two decimals. Intl's own are the ones in everyday
// use, and would show a price in forints or rupiah a hundred times too high.
const exceptions = new Map([
  [0, "BIF CLP DJF GNF ISK JPY KMF KRW PYG RWF UGX UYI VND VUV XAF XOF XPF"],
  [3, "BHD IQD JOD KWD LYD OMR TND"],
  [4, "CLF UYW"],
]);

/** How many decimals a currency has; with no currency, none. @param {string} currency */
export function decimals(currency) {
  for (const [n, codes] of exceptions) if (codes.split(" ").includes(currency)) return n;
  return currency ? 2 : 0;
}

/** @param {number} minor @param {string} currency */
export const toMajor = (minor, currency) => (minor / 10 ** decimals(currency)).toFixed(decimals(currency));

/** @param {string} major @param {string} currency */
export const toMinor = (major, currency) => Math.round(Number(major) * 10 ** decimals(currency));

/** @param {number} minor @param {string} currency */
export function money(minor, currency) {
  const options = currency ? { style: /** @type {const} */ ("currency"), currency, minimumFractionDigits: decimals(currency) } : {};
  return Number(toMajor(minor, currency)).toLocaleString(undefined, options);
}
