/**
 * A loaded page belongs to one sign-in. However that ends, the tab's storage is emptied and the page is loaded anew, so
 * that no cache, draft, stream or variable has to be remembered here in order to be forgotten.
 */
import { changes, ERA, readSecret } from "./secrets";

const FAREWELL = "farewell";
const BELONGS_TO_BROWSER = ["theme", ERA];

/** What the page that is loaded next has to say. */
export interface Farewell {
  of: "token" | "sign-on" | "provider";
  message: string;
}

const whose = () => readSecret("access-token") || readSecret("signed-on-as");
const isStale = () => (sessionStorage.getItem(ERA) ?? "") !== (localStorage.getItem(ERA) ?? "");

export const isSignedIn = () => Boolean(whose());
export let farewell: Farewell | null = null;

/** Before anything else reads the tab's storage. */
export function openPage() {
  farewell = JSON.parse(sessionStorage.getItem(FAREWELL) ?? "null");
  sessionStorage.removeItem(FAREWELL);
  // A tab that was closed or asleep when someone signed out comes back with its storage.
  if (isStale()) sessionStorage.clear();
}

let leaving = false;
let accepted = false;

export const noteAccepted = () => void (accepted = true);

/** At once, since the next page may be slow to come, or never come. */
export function clearScreen() {
  leaving = true;
  document.title = "AssetPilot";
  changes.dispatchEvent(new Event("leaving"));
}

/** Ends the sign-in of every other tab. */
export function beginEra() {
  for (const name of Object.keys(localStorage)) if (!BELONGS_TO_BROWSER.includes(name)) localStorage.removeItem(name);
  localStorage.setItem(ERA, crypto.getRandomValues(new Uint32Array(2)).join("-"));
}

export function startOver(told?: Farewell, address = "/") {
  if (told) sessionStorage.setItem(FAREWELL, JSON.stringify(told));
  location.replace(address);
}

/** An address can hold what someone searched for. One that showed them nothing is a link that they want to open. */
export const addressToKeep = () => (accepted && isSignedIn() ? "/" : location.pathname + location.search);

function end(told?: Farewell) {
  if (leaving) return;
  const address = addressToKeep();
  clearScreen();
  sessionStorage.clear();
  startOver(told, address);
}

export function tokenRefused(message: string) {
  if (readSecret("access-token"))
    end({ of: "token", message: "This token is wrong, has expired or has been revoked." });
  else if (readSecret("signed-on-as")) end({ of: "sign-on", message });
  else if (readSecret("anthropic-key")) end();
  else changes.dispatchEvent(new Event("refused"));
}

/** For a page whose sign-in is settled, and which is about to be drawn. */
export function watchSignIn() {
  const [owner, era] = [whose(), localStorage.getItem(ERA)];
  addEventListener("storage", () => localStorage.getItem(ERA) !== era && end());
  // Back can bring a page out of the browser's memory, just as it was left.
  addEventListener("pagehide", () => (document.body.hidden = true));
  addEventListener("pageshow", ({ persisted }) => {
    if (persisted && (leaving || whose() !== owner || localStorage.getItem(ERA) !== era)) startOver();
    else document.body.hidden = false;
  });
}
