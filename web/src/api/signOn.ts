/** Single sign-on by OpenID Connect with PKCE. The server is sent the ID token, which every issuer makes a JWT. */
import { store } from "../ui/store";
import type { components } from "./schema";
import { readSecret, writeSecret } from "./secrets";
import { beginEra, isSignedIn } from "./signIn";

const RETURN_PATH = "/signed-in";
const RENEW_WITHIN_SECONDS = 60;

export const signOnFault = store<Error | null>(null);

export async function readOffer(): Promise<components["schemas"]["SingleSignOn"] | null> {
  const response = await fetch("/.well-known/assetpilot-sign-in");
  if (!response.ok) throw new Error(`The server answered ${response.status}.`);
  return (await response.json()).data;
}

async function makeManager() {
  const [offer, { UserManager }] = await Promise.all([readOffer(), import("oidc-client-ts")]);
  if (!offer) return null;
  return new UserManager({
    authority: offer.issuer,
    client_id: offer.client_id,
    scope: offer.scope,
    redirect_uri: location.origin + RETURN_PATH,
    post_logout_redirect_uri: `${location.origin}/`,
    requestTimeoutInSeconds: 10,
    // A timer sleeps with the laptop, so a token is renewed when it is needed.
    automaticSilentRenew: false,
  });
}

let made: ReturnType<typeof makeManager> | undefined;
const manager = () =>
  (made ??= makeManager().catch((error) => {
    made = undefined;
    throw error;
  }));

const tell = (error: Error) => signOnFault.set(new Error(`Single sign-on failed: ${error.message}`));

export const startSignOn = () =>
  manager()
    .then((users) => users?.signinRedirect({ state: location.href, nonce: crypto.randomUUID() }))
    .catch(tell);

/** If the issuer has just sent the browser back, this takes its code and returns to the page that was open. */
export async function finishSignOn() {
  if (location.pathname !== RETURN_PATH) return;
  const user = await manager()
    .then((users) => users?.signinRedirectCallback())
    .catch(tell);
  const replaces = isSignedIn();
  history.replaceState(null, "", typeof user?.state === "string" && !replaces ? user.state : "/");
  if (!user) return;
  if (replaces) beginEra();
  sessionStorage.clear();
  await (await manager())?.storeUser(user);
  writeSecret("signed-on-as", user.profile.sub);
}

let renewing: Promise<unknown> | undefined;

async function idToken() {
  const users = await manager();
  const user = await users?.getUser();
  if (users && user?.refresh_token && user.profile.exp - Date.now() / 1000 < RENEW_WITHIN_SECONDS) {
    // If this fails, the old token is sent, and the server says when it has expired.
    await (renewing ??= users
      .signinSilent()
      .catch(() => null)
      .finally(() => (renewing = undefined)));
  }
  return (await users?.getUser())?.id_token;
}

export async function tokenHeader(): Promise<Record<string, string>> {
  const token = readSecret("access-token") || (readSecret("signed-on-as") && (await idToken()));
  return token ? { Authorization: `Bearer ${token}` } : {};
}

/**
 * At the issuer too, or the next person at this browser would get straight in. It calls `forget` once it has no more
 * need of the tokens, and gives false if the browser could not be sent to the issuer.
 */
export async function endSignOn(forget: () => void) {
  const users = await manager().catch(() => null);
  const id_token_hint = (await users?.getUser())?.id_token;
  await users?.revokeTokens(["refresh_token"]).catch(() => null);
  forget();
  if (!users) return false;
  // Cognito reads these two in place of the standard ones.
  const extraQueryParams = { client_id: users.settings.client_id, logout_uri: `${location.origin}/` };
  return users.signoutRedirect({ id_token_hint, extraQueryParams, redirectMethod: "replace" }).then(
    () => true,
    () => false,
  );
}
