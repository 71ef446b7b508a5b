import { figure } from "./words";

// Making a format is slow.
const formats = new Map<string, Intl.NumberFormat>();

function moneyFormat(currency: string, decimals: number) {
  const key = `${currency} ${decimals}`;
  if (!formats.has(key)) {
    const digits = { minimumFractionDigits: decimals, maximumFractionDigits: decimals };
    formats.set(key, new Intl.NumberFormat("en", { style: "currency", currency, ...digits }));
  }
  return formats.get(key)!;
}

/** An amount that names no currency is a bare number. Totals list those under "unspecified". */
export function money(amount: number, currency: unknown) {
  if (typeof currency !== "string" || !/^[A-Z]{3}$/.test(currency)) return figure(amount);
  return moneyFormat(currency, Number.isInteger(amount) ? 0 : 2).format(amount);
}

/** Each currency's total on its own, since they cannot be added. */
export const totals = (byCurrency: Record<string, number>) =>
  Object.entries(byCurrency)
    .map(([currency, amount]) => money(Math.round(amount), currency))
    .join(" + ");
