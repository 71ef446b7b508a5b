import { erasing } from "../admin/erasing";
import type { Me } from "../api/client";
import type { Action } from "../forms/Action";
import { incidentActions } from "../incidents/actions";
import { booking, taskActions } from "../maintenance/actions";
import { checkingOut, endingLostLoan, equipping, isOnLoan, loanActions, loanOfAsset, loanOfCheckout } from "./custody";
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
    case "assets":
      return assetActions(kind, record, me.today);
    case "checkouts":
      return row.in_at ? [] : loanActions(loanOfCheckout(row), me.today);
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
      return requestActions(row, false, me);
    case "incidents":
      return incidentActions(kind, record, me);
    default:
      return [];
  }
}

function assetActions(kind: Kind, record: Whole, today: string): (Action | false)[] {
  const asset: Row = record.values;
  const givingStatus = (status: string, label: string, title: string): Action => ({
    ...editing(kind, record, { status }),
    fields: [],
    confirm: label,
    label,
    title,
  });
  const retiring = givingStatus("retired", "Retire", `Retire ${asset.tag}?`);
  const isLent = isOnLoan(record);
  const selling = !asset.disposed_on && disposing(kind, record, today);
  if (asset.status === "retired") return [selling];
  if (asset.status === "lost") {
    const finding = givingStatus("available", "Found it", `Is ${asset.tag} back, and free to lend?`);
    const withLoan = isLent ? endingLostLoan(asset) : undefined;
    return [
      { ...retiring, ...withLoan?.retiring },
      selling,
      booking([record.id]),
      !asset.disposed_on && { ...finding, ...withLoan?.finding, primary: true },
    ];
  }
  // Only installed equipment has an owner who cannot hand it back.
  const isHeld = asset.custodian_id && asset.held_as !== "installed";
  return [
    ...(isLent ? [] : [retiring, selling]),
    booking([record.id]),
    asset.status === "available" && checkingOut(asset, today),
    ...(isLent || isHeld ? loanActions(loanOfAsset(asset), today) : []),
  ];
}
