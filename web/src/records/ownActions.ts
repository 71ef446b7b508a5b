import { erasing } from "../admin/erasing";
import type { Me } from "../api/client";
import type { Action } from "../forms/Action";
import { incidentActions } from "../incidents/actions";
import { booking, taskActions } from "../maintenance/actions";
import { checkingOut, equipping, loanActions } from "./custody";
import { disposing, editing } from "./editing";
import { type Kind, listHref, type Row } from "./kinds";
import { offboarding, settingUp, staying } from "./people";
import type { Whole } from "./queries";
import { requestActions } from "./requests";
import { settling } from "./settling";

/** What can be done to a record because of its kind and its state, besides editing, merging and deleting it. */
export function ownActions(kind: Kind, record: Whole, me: Me): (Action | false)[] {
  const row: Row = record.values;
  switch (kind.name) {
    case "assets": {
      const retiring = { ...editing(kind, record, { status: "retired" }), fields: [], confirm: "Retire" };
      const isLent = row.status === "checked_out";
      const isLive = row.status !== "retired" && row.status !== "lost";
      // Only installed equipment has an owner who cannot hand it back.
      const isHeld = isLive && row.custodian_id && row.held_as !== "installed";
      return [
        row.status !== "retired" && !isLent && { ...retiring, label: "Retire", title: `Retire ${row.tag}?` },
        !row.disposed_on && !isLent && disposing(kind, record, me.today),
        row.status !== "retired" && booking([record.id]),
        row.status === "available" && checkingOut(row, me.today),
        ...(isLent || isHeld || row.due_on ? loanActions(row.id, row.custodian_id, row.custodian, row.due_on) : []),
      ];
    }
    case "checkouts":
      return row.in_at ? [] : loanActions(row.asset_id, row.person_id, row.person, row.due_on);
    case "people":
      return [
        me.isAdmin && erasing(`Erase ${row.name}?`, () => ({ person: `id:${record.id}` })),
        Boolean(row.leaves_on) && !row.retired_on && staying(kind, record),
        // Somebody who has left may still have things to hand over.
        Boolean(!row.retired_on || row.assets || row.services) && offboarding(row, me.today),
        ...(row.status === "left" ? [] : [settingUp(row, me.today), equipping(row, me.today)]),
      ];
    case "discrepancies":
      return settling([record.id], listHref(kind.name));
    case "maintenance":
      return taskActions(row);
    case "requests":
      return requestActions(row);
    case "incidents":
      return incidentActions(kind, record, me);
    default:
      return [];
  }
}
