import { useEffect, useRef, useState } from "react";
import { callTool } from "../api/client";
import { newKey } from "../api/useWrite";
import { type Action, ActionButton, ActionButtons } from "../forms/Action";
import { Badge, StateBadge } from "../ui/parts";
import { count as counted, some } from "../ui/words";
import { Camera } from "./Camera";
import { type Count, discard, naming, note, scan, SCANS_SHOWN, sendAgain, sendUnsent } from "./scans";
import { type Unsent, useProgress, useUnsent } from "./scans";

const CODES_NAMED = 8;
const NOT_SENT = "not sent";

const claiming = (count: Count, address: string): Action => ({
  label: `Count labels for ${address}`,
  title: `Did this installation print the labels that lead to ${address}?`,
  confirm: "Yes, count them",
  intro: "They hold only a number. Another installation's label would be counted as a wrong asset.",
  async run(_, key) {
    const made = await callTool("create_records", { kind: "label_addresses", records: [{ address }] }, key);
    await callTool("take_stock", { ...naming(count), action: "report" }, newKey());
    note(count, { unknownAddresses: [] });
    return { message: "Those labels count from now on.", changeId: made.data.change_id };
  },
});

const discarding = (scans: Unsent[]): Action => ({
  label: "Discard",
  title: `Discard ${counted(scans.length, "scan")}?`,
  intro: `These will not be counted: ${scans.map(({ code }) => code).join(", ")}.`,
  async run() {
    discard(scans);
    return { message: `Discarded ${counted(scans.length, "scan")}.` };
  },
});

/** A scanner types like a keyboard, so its code would be lost after a tap on anything but the field. */
function useTypingAnywhere() {
  const field = useRef<HTMLInputElement>(null);
  useEffect(() => {
    function take({ key, target, ctrlKey, metaKey, altKey }: KeyboardEvent) {
      const isElsewhere = (target as Element).closest("input, textarea, select, dialog");
      if (/^[\p{L}\p{N}]$/u.test(key) && !ctrlKey && !metaKey && !altKey && !isElsewhere) field.current!.focus();
    }
    addEventListener("keydown", take);
    return () => removeEventListener("keydown", take);
  }, []);
  return field;
}

/** The next code can be entered at once, whatever has become of the last. */
export function Scanner({ count }: { count: Count }) {
  const field = useTypingAnywhere();
  const [camera, setCamera] = useState(false);
  const [{ answered, unknownAddresses, trouble }, unsent] = [useProgress(count), useUnsent(count)];
  const { id, locationId } = count;
  useEffect(() => void sendUnsent({ id, locationId }), [id, locationId]);
  const waiting = unsent.map(({ key, code, refusal }) => ({
    key,
    what: code,
    result: trouble || refusal ? NOT_SENT : "sending",
  }));
  return (
    <div className="space-y-2">
      <form
        className="flex gap-2"
        onSubmit={(event) => {
          event.preventDefault();
          const code = field.current!.value.trim();
          if (code) scan(count, code);
          event.currentTarget.reset();
          field.current!.focus();
        }}
      >
        <input
          ref={field}
          className="field min-h-11"
          aria-label="Tag or serial"
          placeholder="Tag or serial"
          autoComplete="off"
          autoCapitalize="off"
          autoCorrect="off"
          enterKeyHint="send"
          autoFocus
          maxLength={500}
        />
        <button className="button primary">Count</button>
        {/* A browser offers the camera only over HTTPS. */}
        {navigator.mediaDevices && (
          <button type="button" className="button" aria-pressed={camera} onClick={() => setCamera(!camera)}>
            Camera
          </button>
        )}
      </form>
      <UnsentScans count={count} isOpen />
      {camera && <Camera onCode={(code) => scan(count, code)} />}
      <ActionButtons actions={unknownAddresses.map((address) => claiming(count, address))} />
      <ul aria-label="Latest scans" aria-live="polite" className="min-h-21 wrap-anywhere">
        {[...waiting.reverse(), ...answered].slice(0, SCANS_SHOWN).map(({ key, what, result }) => (
          <li key={key} className="flex min-h-7 items-center justify-between gap-2">
            {what} {result === NOT_SENT ? <Badge tone="bad">{result}</Badge> : <StateBadge state={result} />}
          </li>
        ))}
      </ul>
    </div>
  );
}

export function UnsentScans({ count, isOpen }: { count: Count; isOpen: boolean }) {
  const [{ trouble }, unsent] = [useProgress(count), useUnsent(count)];
  const refused = unsent.filter(({ refusal }) => refusal);
  const stuck = trouble || !isOpen ? unsent : refused;
  if (!stuck.length) return null;
  const codes = stuck.map(({ code }) => code);
  const why = !isOpen
    ? "This count has ended, so scan these in a new one."
    : trouble
      ? `${trouble} You can go on: scans are kept on this device, and sent when it answers.`
      : refused[0]!.refusal;
  return (
    <div role="alert" className="bg-bad-wash text-bad space-y-2 rounded-md px-3 py-2 wrap-anywhere">
      <p>
        <strong>{counted(stuck.length, "scan has", "scans have")} not been sent:</strong>{" "}
        {some({ total: codes.length, items: isOpen ? codes.slice(0, CODES_NAMED) : codes })}. {why}
      </p>
      <div className="small-buttons text-ink flex gap-2">
        {isOpen && (
          <button className="button" onClick={() => sendAgain(count)}>
            Send again
          </button>
        )}
        {!(isOpen && trouble) && <ActionButton action={discarding(stuck)} />}
      </div>
    </div>
  );
}
