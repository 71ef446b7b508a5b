import { expect, test } from "vitest";
import type { Kind } from "../records/kinds";
import { mentionsIn } from "./mentions";
import type { Call } from "./transcript";

const kinds = {
  assets: { name: "assets", noun: "asset", title: "tag", fields: [{ name: "custodian", to: "people" }] },
  stocktake_items: { name: "stocktake_items", noun: "stocktake item", fields: [] },
} as unknown as Record<string, Kind>;

const result = (name: string, data: Record<string, unknown>, input = {}): Call => ({
  kind: "call",
  step: 1,
  name,
  input,
  output: { ok: true, data },
});
const linked = (...calls: Call[]) => Object.fromEntries([...mentionsIn(kinds, calls)].filter(([, href]) => href));
const ASSET = { id: 7, tag: "AP-7", name: "Printer" };

test("a name that a row gives without an id may be a namesake's", () => {
  const person = result("get_person", { id: 3, name: "Jo Kim", email: null });
  const rows = result("find_records", { records: [{ id: 7, tag: "AP-7", custodian: "Jo Kim" }] }, { kind: "Asset" });
  expect(linked(person)).toEqual({ "Jo Kim": "/records/people/3" });
  expect(linked(person, rows)).toEqual({ "AP-7": "/inventory/7" });

  const whileHeldBy = (custodian: string) =>
    mentionsIn(kinds, [rows], new Map([[rows.output, [{ id: 7, custodian, custodian_id: "4" }]]])).get("Jo Kim");
  expect(whileHeldBy("Jo Kim")).toBe("/records/people/4");
  expect(whileHeldBy("Al Next")).toBeNull();
});

test("what only looks like an asset is not taken for one", () => {
  expect(linked(result("get_asset", ASSET))).toEqual({ "AP-7": "/inventory/7", Printer: "/inventory/7" });
  expect(linked(result("a_plugin", ASSET))).toEqual({});
  expect(linked(result("get_person", { extra: { planted: ASSET }, related: { items: [ASSET] } }))).toEqual({});
  expect(linked(result("find_records", { records: [ASSET] }, { kind: "stocktake_items" }))).toEqual({});
});

test("a tag that reads as a number is not linked", () => {
  const assets = ["120", "00120"].map((tag, id) => ({ id, tag, name: "" }));
  expect(linked(result("search_assets", { assets }))).toEqual({ "00120": "/inventory/1" });
});
