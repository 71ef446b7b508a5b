import { useState } from "react";
import { api, data } from "../api/client";
import { referenceTo } from "../graph/model";
import { findNodes } from "../graph/nodes";
import { detailOf, type Kind, type Row, titleOf, useKinds } from "../records/kinds";
import { useRecord } from "../records/queries";
import { Combobox, type Option } from "./Combobox";
import { lines, type Purpose } from "./fields";

const SHOWN = 6;

interface Props {
  label: string;
  value: string;
  required?: boolean;
  isInvalid?: boolean;
  purpose?: Purpose;
  onChange(value: string): void;
}

/** Those that can be chosen come first. The server's rules say why the others cannot. */
async function candidates(kind: Kind, q: string, purpose: Purpose = {}, valueOf = (row: Row) => `${row.id}`) {
  const { link, record, values, isGiven, only } = purpose;
  const query = {
    kind: kind.name as never,
    q: q || undefined,
    where: only && JSON.stringify(only.where),
    values: values && JSON.stringify(values),
    is_given: isGiven,
    link,
    record,
  };
  const { allowed, refused, more } = await data(api.GET("/api/candidates", { params: { query } }));
  const option = (row: Row): Option => ({
    value: valueOf(row),
    label: titleOf(kind, row),
    detail: detailOf(kind, row),
  });
  const options = [
    ...allowed.map((row) => option(row as Row)),
    ...refused.map(({ record, reason }) => ({ ...option(record as Row), refusal: reason ?? only?.otherwise })),
  ];
  return { options, more };
}

export function LinkPicker({ kind: name, value, purpose, onChange, ...rest }: Props & { kind: string }) {
  const [kind, chosen] = [useKinds()[name]!, useRecord(name, value).data];
  return (
    <Combobox
      {...rest}
      among={JSON.stringify([name, purpose])}
      chosen={value && (chosen ? titleOf(kind, chosen.values) : "…")}
      search={(q) => candidates(kind, q, purpose)}
      onPick={(option) => onChange(option?.value ?? "")}
    />
  );
}

async function searchNodes(q: string) {
  const { nodes, more } = await findNodes(q, SHOWN);
  const options = nodes.map((node) => ({ value: referenceTo(node), label: node.name, detail: node.tag ?? "service" }));
  return { options, more };
}

/** One or several, of assets and services or of assets alone. */
export function NodePicker(props: Props & { type: "node" | "nodes" | "asset" | "assets" }) {
  const { type, value, required, purpose, onChange, ...rest } = props;
  const [chosen, assets] = [lines(value), useKinds().assets!];
  const isOne = type === "node" || type === "asset";
  const [names, setNames] = useState(new Map<string, string>());
  const nameOf = (reference: string) => names.get(reference) ?? reference.replace(/^(asset|service):/, "");

  function pick(option: Option | null) {
    if (option) setNames(new Map(names).set(option.value, option.label));
    if (isOne) onChange(option?.value ?? "");
    else if (option) onChange([...new Set([...chosen, option.value])].join("\n"));
  }
  return (
    <>
      <Combobox
        {...rest}
        required={required && !value}
        among={JSON.stringify([type, "by reference", purpose])}
        chosen={isOne ? nameOf(value) : ""}
        search={(q) =>
          type.startsWith("asset") ? candidates(assets, q, purpose, ({ tag }) => `${tag}`) : searchNodes(q)
        }
        onPick={pick}
      />
      <div className="mt-1 flex flex-wrap gap-1 empty:hidden">
        {!isOne &&
          chosen.map((each) => (
            <button
              key={each}
              type="button"
              className="chip"
              aria-label={`Leave out ${nameOf(each)}`}
              onClick={() => onChange(chosen.filter((other) => other !== each).join("\n"))}
            >
              {nameOf(each)} ×
            </button>
          ))}
      </div>
    </>
  );
}
