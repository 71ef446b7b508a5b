/** Every change is an action: a dialog with its fields, perhaps a preview, and then one write. */
import type { ReactNode } from "react";
import { callTool } from "../api/client";
import { Consequences } from "../ui/Consequences";
import { ChangeList, Notes } from "../ui/parts";
import { store } from "../ui/store";
import { count } from "../ui/words";
import { OutdatedPreview } from "./clashes";
import type { FormField, Values } from "./fields";

export interface Done {
  message: string;
  changeId?: string | null;
  warnings?: (string | null | undefined)[];
  detail?: ReactNode;
  /** The page to go to. */
  path?: string;
}

export interface Action {
  label: string;
  title: string;
  /** The button that does it, if the label would not do. */
  confirm?: string;
  primary?: boolean;
  intro?: ReactNode;
  fields?: FormField[] | ((values: Values) => FormField[]);
  initial?: Values;
  /** Shown before anything is changed. */
  preview?(values: Values): Promise<ReactNode>;
  run(values: Values, key: string): Promise<Done>;
}

export const lastDone = store<Done | null>(null);
// An open action keeps the record as it was shown, whatever the page fetches meanwhile.
export const opened = store<{ action: Action; serial: number } | null>(null);
let serial = 0;
export const openAction = (action: Action) => opened.set({ action, serial: ++serial });
export const closeAction = () => opened.set(null);

export function ActionButton({ action }: { action: Action }) {
  return (
    <button type="button" className={`button ${action.primary ? "primary" : ""}`} onClick={() => openAction(action)}>
      {action.label}
    </button>
  );
}

export const ActionButtons = ({ actions }: { actions: (Action | false | null | undefined)[] }) =>
  actions.map((action) => action && <ActionButton key={action.label} action={action} />);

export const filled = (values: Values) => Object.fromEntries(Object.entries(values).filter(([, value]) => value));

/** The `run` of an action that calls a tool. */
export function runTool<T>(name: string, input: (values: Values) => object, say: (result: T) => string | Done) {
  return async (values: Values, key: string): Promise<Done> => {
    const { data } = await callTool<T>(name, input(values), key);
    const said = say(data);
    const told = typeof said === "string" ? { message: said } : said;
    return { changeId: data.change_id, warnings: [data.warning, ...(data.warnings ?? [])], ...told };
  };
}

/** The same, after showing what it would change, and only while that still holds. */
export function previewTool<T>(
  name: string,
  input: (values: Values) => object,
  say: (result: T) => string | Done,
  explain?: (result: T) => ReactNode,
): Pick<Action, "run" | "preview"> {
  const [write, tryOut] = [
    runTool(name, input, say),
    (values: Values) => callTool<T>(name, input(values), undefined, true),
  ];
  const effectOf = ({ changes, total_changes }: Awaited<ReturnType<typeof tryOut>>) =>
    JSON.stringify([changes, total_changes]);
  let [reviewed, sentKey] = ["", ""];

  async function run(values: Values, key: string) {
    // A repeat after a lost answer would find its own write, and take that for somebody else's.
    if (key !== sentKey && effectOf(await tryOut(values)) !== reviewed) throw new OutdatedPreview();
    sentKey = key;
    return write(values, key);
  }
  async function preview(values: Values) {
    const tried = await tryOut(values);
    const { data, changes, total_changes, summary, impact } = tried;
    reviewed = effectOf(tried);
    return (
      <section aria-label="Preview" className="space-y-2">
        <p className="font-medium">This would make {count(total_changes, "change")}.</p>
        <Notes notes={[data.warning, ...(data.warnings ?? [])]} />
        {summary && total_changes > 0 && <Consequences summary={summary} impact={impact} />}
        {explain?.(data)}
        {total_changes > 0 && <ChangeList changes={changes} total={total_changes} />}
      </section>
    );
  }
  return { preview, run };
}
