/** A secret that the server shows only once. It stays on its page, whatever else is done, until the person has it. */
import { useEffect, useRef, useState } from "react";
import { store } from "../ui/store";

interface Shown {
  of: "channel" | "token";
  name: string;
  value: string;
}

// In memory alone, so that it ends with the sign-in.
const shown = store<Shown[]>([]);

const forget = ({ of, name }: Omit<Shown, "value">) =>
  shown.set(shown.get().filter((each) => each.of !== of || each.name !== name));

function show(secret: Shown) {
  forget(secret);
  shown.set([secret, ...shown.get()]);
}

export const newSecrets = { show, forget };

export function NewSecrets({ of }: Pick<Shown, "of">) {
  const own = shown.useValue().filter((each) => each.of === of);
  return own.map((secret) => <Secret key={secret.value} {...secret} />);
}

function Secret({ of, name, value }: Shown) {
  const field = useRef<HTMLInputElement>(null);
  const [outcome, setOutcome] = useState("");
  useEffect(() => {
    field.current!.scrollIntoView({ block: "center" });
    const ask = (event: Event) => event.preventDefault();
    addEventListener("beforeunload", ask);
    return () => removeEventListener("beforeunload", ask);
  }, []);

  async function copy() {
    field.current!.select();
    try {
      await navigator.clipboard.writeText(value);
      setOutcome("Copied.");
    } catch {
      // Plain HTTP has no clipboard, and a browser may refuse it.
      setOutcome("This browser would not copy it. It is selected, so copy it yourself.");
    }
  }
  return (
    <div role="group" aria-label={`The secret of ${name}`} className="bg-warn-wash space-y-2 rounded-md p-3">
      <label className="block space-y-1">
        <span className="text-warn block wrap-anywhere">
          Copy this secret of <strong>{name}</strong> now, since it cannot be shown again.
          {of === "channel" && " The receiver checks each message’s signature with it."}
        </span>
        <input
          ref={field}
          className="field font-mono"
          readOnly
          value={value}
          onFocus={({ target }) => target.select()}
        />
      </label>
      <div className="flex flex-wrap items-center gap-2">
        <button className="button primary" onClick={copy}>
          Copy
        </button>
        <button className="button" onClick={() => forget({ of, name })}>
          I have it
        </button>
        <span aria-live="polite">{outcome}</span>
      </div>
    </div>
  );
}
