import { useQuery } from "@tanstack/react-query";
import { readSecret, useSecret, writeSecret } from "../api/secrets";
import { addressToKeep, beginEra, clearScreen, isSignedIn, startOver } from "../api/signIn";
import { endSignOn, readOffer, signOnFault, startSignOn } from "../api/signOn";
import { Problem } from "../ui/parts";

const STILL_AT_PROVIDER = "You are signed out here, but may still be signed in with your company's provider.";

/** Ends whatever sign-in there is. Only the token and the key that are given here reach the next. */
export async function replaceSignIn(token = "", key = "") {
  const address = addressToKeep();
  function forget() {
    sessionStorage.clear();
    writeSecret("access-token", token);
    writeSecret("anthropic-key", key);
  }
  clearScreen();
  if (isSignedIn()) beginEra();
  if (!readSecret("signed-on-as")) {
    forget();
    startOver(undefined, address);
  } else if (!(await endSignOn(forget))) {
    startOver({ of: "provider", message: STILL_AT_PROVIDER });
  }
}

export const useSignOnOffer = (enabled = true) =>
  useQuery({ queryKey: ["single sign-on"], queryFn: readOffer, staleTime: "static", enabled });

export function SignOnButton() {
  const [offer, fault] = [useSignOnOffer(), signOnFault.useValue()];
  if (!offer.data) return null;
  return (
    <div className="space-y-3">
      <Problem error={fault} />
      <button type="button" className="button primary" onClick={startSignOn}>
        Sign in with your company account
      </button>
    </div>
  );
}

export function SignOutButton() {
  const [token, signedOn] = [useSecret("access-token"), useSecret("signed-on-as")];
  if (!token && !signedOn) return null;
  return (
    <button className="button" onClick={() => replaceSignIn()}>
      Sign out
    </button>
  );
}
