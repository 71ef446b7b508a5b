/** The model key, the access token, and whom single sign-on has let in. `signIn.ts` says when they end. */
import { useSyncExternalStore } from "react";

export type SecretName = "anthropic-key" | "access-token" | "signed-on-as";
export const changes = new EventTarget();

/** In `localStorage`, it is new at each sign-out. In `sessionStorage`, it is the one under which the secrets came. */
export const ERA = "sign-in-era";

export const readSecret = (name: SecretName) => sessionStorage.getItem(name) ?? "";

export function writeSecret(name: SecretName, value: string) {
  if (value) {
    sessionStorage.setItem(name, value);
    sessionStorage.setItem(ERA, localStorage.getItem(ERA) ?? "");
  } else sessionStorage.removeItem(name);
  changes.dispatchEvent(new Event("change"));
}

function subscribe(changed: () => void) {
  changes.addEventListener("change", changed);
  return () => changes.removeEventListener("change", changed);
}

export const useSecret = (name: SecretName) => useSyncExternalStore(subscribe, () => readSecret(name));

export function keyHeader(): Record<string, string> {
  const key = readSecret("anthropic-key");
  return key ? { "x-anthropic-key": key } : {};
}

/** Opens the settings dialog, saying why. */
export const askForSecrets = (reason = "") => changes.dispatchEvent(new CustomEvent("needed", { detail: reason }));
