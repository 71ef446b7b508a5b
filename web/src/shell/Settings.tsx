import { useEffect, useState } from "react";
import { changes, readSecret, writeSecret } from "../api/secrets";
import { FormDialog } from "../ui/Dialog";
import { Labelled, Problem } from "../ui/parts";
import { replaceSignIn, SignOnButton } from "./signing";

export function applyTheme() {
  document.documentElement.dataset.theme = localStorage.getItem("theme") ?? "system";
}

export function Settings() {
  const [reason, setReason] = useState<string>();
  useEffect(() => {
    const open = (event: Event) => setReason((event as CustomEvent<string>).detail);
    changes.addEventListener("needed", open);
    return () => changes.removeEventListener("needed", open);
  }, []);
  return reason !== undefined && <SettingsDialog reason={reason} onClose={() => setReason(undefined)} />;
}

function SettingsDialog({ reason, onClose }: { reason: string; onClose(): void }) {
  const [token, setToken] = useState(readSecret("access-token"));
  const [typedKey, setTypedKey] = useState<string>();
  const isSameSignIn = token.trim() === readSecret("access-token");
  // Another token may be another person's, so it does not inherit the key.
  const key = typedKey ?? (isSameSignIn ? readSecret("anthropic-key") : "");

  function save({ theme }: Record<string, string>) {
    localStorage.setItem("theme", theme!);
    applyTheme();
    if (!isSameSignIn) return void replaceSignIn(token.trim(), key.trim());
    writeSecret("anthropic-key", key.trim());
    onClose();
  }

  return (
    <FormDialog title="Settings" action="Save" onSubmit={save} onClose={onClose}>
      <Problem error={reason ? { message: reason } : null} />
      {!readSecret("signed-on-as") && <SignOnButton />}
      <SecretField label="Access token" value={token} onChange={setToken} />
      <SecretField label="Anthropic key" value={key} onChange={setTypedKey} />
      <p className="text-soft text-xs">
        Both are kept in this tab only, until it closes or your sign-in ends. The key goes to this server with your live
        runs, which never stores it, and never with a replay.
      </p>
      <Labelled label="Theme">
        <select className="field" name="theme" defaultValue={localStorage.getItem("theme") ?? "system"}>
          <option value="system">As the system</option>
          <option value="light">Light</option>
          <option value="dark">Dark</option>
        </select>
      </Labelled>
    </FormDialog>
  );
}

function SecretField({ label, value, onChange }: { label: string; value: string; onChange(value: string): void }) {
  return (
    <Labelled label={label}>
      <input
        className="field"
        type="password"
        autoComplete="off"
        pattern="\s*[!-~]*\s*"
        value={value}
        onChange={(event) => onChange(event.target.value)}
      />
    </Labelled>
  );
}
