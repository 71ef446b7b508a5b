/** How a write went that outlasted its dialog. It is told where the person is now, and takes them nowhere. */
import { Link } from "wouter";
import { Problem } from "../ui/parts";
import { type Failure, messageOf } from "../ui/sentences";
import { store } from "../ui/store";
import { type Action, type Done, lastDone, openAction } from "./Action";
import type { Values } from "./fields";

interface LateFailure {
  message: string;
  again: Action;
}

export const currentPath = store("");
const failures = store<LateFailure[]>([]);

export function tellOfLateSuccess(action: Action, done: Done) {
  const detail = (
    <>
      {done.detail}
      {done.path && (
        <Link className="link" href={done.path}>
          Open it
        </Link>
      )}
    </>
  );
  lastDone.set({ ...done, message: `“${action.title}”: ${done.message}`, detail, path: currentPath.get() });
}

/** `unansweredKey` is given if the write may have been made, so that a repeat of it cannot make it twice. */
export function tellOfLateFailure(action: Action, given: Values, error: Failure, unansweredKey?: string) {
  const isRepeat = (values: Values) => JSON.stringify(values) === JSON.stringify(given);
  const run: Action["run"] = (values, key) => action.run(values, (isRepeat(values) && unansweredKey) || key);
  const message = `“${action.title}”${unansweredKey ? "" : " was not done"}: ${messageOf(error)}`;
  failures.set([...failures.get(), { message, again: { ...action, initial: given, run } }]);
}

/** Each stays, on every page, until it is dealt with. */
export function LateFailures() {
  const all = failures.useValue();
  const dismiss = (failure: LateFailure) => failures.set(all.filter((each) => each !== failure));
  function reopen(failure: LateFailure) {
    dismiss(failure);
    openAction(failure.again);
  }
  if (!all.length) return null;
  return (
    <div className="fixed top-14 right-3 z-30 max-h-[60dvh] w-md max-w-[calc(100%-1.5rem)] space-y-2 overflow-y-auto">
      {all.map((failure, place) => (
        <div key={place} className="card space-y-2 p-2 shadow-lg">
          <Problem error={failure} />
          <div className="flex justify-end gap-2">
            <button className="button" onClick={() => dismiss(failure)}>
              Dismiss
            </button>
            <button className="button" onClick={() => reopen(failure)}>
              Open it again
            </button>
          </div>
        </div>
      ))}
    </div>
  );
}
