import { useEffect } from "react";
import { ApiError } from "../api/client";
import { askForSecrets } from "../api/secrets";
import { farewell } from "../api/signIn";
import { Problem } from "../ui/parts";
import { Brand } from "./Shell";
import { SignOnButton, SignOutButton, useSignOnOffer } from "./signing";

export function SignedOut({ refused, error }: { refused: boolean; error: Error | null }) {
  const offer = useSignOnOffer(refused);
  const tokenFault = farewell?.of === "token" ? farewell.message : "";
  const needsToken = refused && (Boolean(tokenFault) || (!offer.isPending && !offer.data));
  useEffect(() => {
    if (needsToken) askForSecrets(tokenFault);
  }, [needsToken, tokenFault]);
  const ended = farewell?.of === "sign-on";
  return (
    <>
      <header className="bg-panel border-b px-3">
        <Brand />
      </header>
      <main className="mx-auto max-w-sm space-y-3 p-6 text-center">
        {refused ? (
          <>
            <h1 className="text-lg font-semibold">{ended ? "Your session has ended" : "You are not signed in"}</h1>
            {!tokenFault && <Problem error={farewell} />}
            <SignOnButton />
            <button className={offer.data ? "button" : "button primary"} onClick={() => askForSecrets()}>
              {offer.data ? "Use a token" : "Sign in"}
            </button>
          </>
        ) : (
          <>
            <Problem error={error} />
            {error instanceof ApiError && error.status === 403 && <SignOutButton />}
          </>
        )}
      </main>
    </>
  );
}
