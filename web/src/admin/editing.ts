import type { Values } from "../forms/fields";

/** An edit sends only these, so that it cannot put back what someone else has changed meanwhile. */
export const changedFrom = (before: Values, values: Values) =>
  Object.fromEntries(Object.entries(values).filter(([name, value]) => value !== (before[name] ?? "")));
