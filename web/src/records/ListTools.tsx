import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import { useMe } from "../api/client";
import { ActionButtons } from "../forms/Action";
import { onDemand } from "../ui/code";
import { Choice, Problem, SearchBox, Tick } from "../ui/parts";
import { useAddress } from "../ui/useAddress";
import { spaced } from "../ui/words";
import { Chip, Filters } from "./Filters";
import { type Condition, hrefOf, is, type Kind } from "./kinds";
import { type MenuItem, MoreMenu } from "./MoreMenu";
import { useRecord } from "./queries";
import { savingAsCheck } from "./savingAsCheck";
import { hasPast, SEARCHED, type View } from "./view";

const FilterDialog = onDemand("filter dialog", async () => (await import("./FilterDialog")).FilterDialog);
const ViewDialog = onDemand("view dialog", async () => (await import("./ViewDialog")).ViewDialog);
const TotalsDialog = onDemand("totals dialog", async () => (await import("./TotalsDialog")).TotalsDialog);
const ColumnsDialog = onDemand("columns dialog", async () => (await import("./ColumnsDialog")).ColumnsDialog);

interface Props {
  kind: Kind;
  view: View;
  /** In place of the choices that only a table has. */
  more?: MenuItem[];
  searchLabel?: string;
}

/** What stands above a list: its search, its filters, and the other ways to look at it. */
export function ListTools({ kind, view, more, searchLabel }: Props) {
  const [address, { where, question, columns }] = [useAddress(), view];
  const [dialog, setDialog] = useState<"filter" | "view" | "totals" | "columns">();
  const close = () => setDialog(undefined);
  const setWhere = (next: Condition[]) =>
    address.set({ status: "", category: "", location: "", where: next.length ? JSON.stringify(next) : "" });
  const status = kind.fields.find(({ name, choices }) => name === "status" && choices?.length);
  const isStatus = ({ field, op }: Condition) => field === "status" && op === "eq";
  const ofTable: MenuItem[] = [
    ["Columns", () => setDialog("columns")],
    [viewsOf(kind), () => setDialog("view")],
  ];
  const chip = (text: ReactNode, ...names: string[]) => (
    <Chip onRemove={() => address.set(Object.fromEntries(names.map((name) => [name, ""])))}>{text}</Chip>
  );
  return (
    <>
      <div className="flex flex-wrap gap-2">
        <div className={`min-w-0 grow ${status ? "basis-64" : "basis-32"}`}>
          <SearchBox
            label={
              searchLabel ?? ((!address.get("everywhere") && SEARCHED[kind.name]?.label) || `Search ${kind.plural}`)
            }
            {...address.search}
          />
        </div>
        {status && (
          <div className="max-sm:grow">
            <Choice
              label="Status"
              value={`${where.find(isStatus)?.value ?? ""}`}
              options={[["", "Any status"], ...status.choices!.map((each) => [each, spaced(each)] as const)]}
              onChange={(next) =>
                setWhere([...where.filter((each) => !isStatus(each)), ...(next ? [is("status", next)] : [])])
              }
            />
          </div>
        )}
        <div className="flex gap-2">
          <button className="button" onClick={() => setDialog("filter")}>
            Filter
          </button>
          <MoreMenu items={[["Totals", () => setDialog("totals")], ...(more ?? ofTable)]} />
        </div>
      </div>
      <div className="small-buttons flex flex-wrap items-center gap-x-3 gap-y-1.5 not-has-[button,input]:hidden">
        {SEARCHED[kind.name] && address.get("q") && (
          <Tick
            label="In every field"
            on={Boolean(address.get("everywhere"))}
            onChange={(on) => address.set({ everywhere: on ? "1" : "" })}
          />
        )}
        <Filters kind={kind} where={where} onChange={setWhere}>
          {question.check && chip(`Matches “${question.check}”`, "check")}
          {question.as_of && chip(`As of ${question.as_of}`, "as_of")}
          {question.currency && chip(`In ${question.currency}`, "currency")}
          {question.sample && chip(`Sample of ${question.sample}`, "sample", "seed")}
        </Filters>
        <CheckSaving {...{ kind, view }} id={address.get("editing_check")} />
      </div>
      {view.isDamaged && <Problem error={{ message: "This link's filter is damaged, so none of it is applied." }} />}
      {dialog === "filter" && <FilterDialog kind={kind} where={where} onChange={setWhere} onClose={close} />}
      {dialog === "view" && <ViewDialog {...{ kind, question }} onChange={address.set} onClose={close} />}
      {dialog === "totals" && <TotalsDialog {...{ kind, question }} onClose={close} />}
      {dialog === "columns" && (
        <ColumnsDialog
          {...{ kind, columns }}
          onChange={(next) => address.set({ columns: next && JSON.stringify(next), page: address.get("page") }, true)}
          onClose={close}
        />
      )}
    </>
  );
}

function viewsOf(kind: Kind) {
  if (!hasPast(kind)) return "A random sample";
  const hasAmounts = kind.fields.some(({ is_amount }) => is_amount);
  return hasAmounts ? "A past day, a currency or a sample" : "A past day or a sample";
}

/** `id` is that of the check whose conditions are being changed, if one's are. */
function CheckSaving({ kind, view, id }: Pick<Props, "kind" | "view"> & { id: string }) {
  const [me, { data: check }] = [useMe(), useRecord("checks", id)];
  const edited = check?.values.of_kind === kind.name ? check : undefined;
  // Words in a search box are mostly a passing look, and not a rule to keep.
  if (!me.mayWrite || !(edited || view.where.length) || view.isDamaged) return null;
  return (
    <>
      <ActionButtons actions={[savingAsCheck(kind, view.question, edited)]} />
      {edited && (
        <p className="text-soft text-xs">
          You are changing the conditions of{" "}
          <Link className="link" href={hrefOf("checks", id)}>
            {edited.values.name}
          </Link>
          .
        </p>
      )}
    </>
  );
}
