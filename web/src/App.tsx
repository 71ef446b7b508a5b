import { useQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { useLocation } from "wouter";
import { meQuery } from "./api/client";
import { askForSecrets, changes } from "./api/secrets";
import { farewell, isSignedIn } from "./api/signIn";
import { kindsQuery } from "./records/kinds";
import { isOwnPage, OwnPages, Pages } from "./routes";
import { Settings } from "./shell/Settings";
import { Shell } from "./shell/Shell";
import { SignedOut } from "./shell/SignedOut";
import { Later } from "./ui/Later";

export function App() {
  return (
    <>
      <Settings />
      <Session />
    </>
  );
}

function Session() {
  const [me, [path]] = [useQuery(meQuery), useLocation()];
  const showsOwn = isOwnPage(path) || Boolean(me.data?.isEmployee);
  const kinds = useQuery({ ...kindsQuery, enabled: !showsOwn });
  const [refused, setRefused] = useState(false);
  useEffect(() => {
    const refuse = () => setRefused(true);
    changes.addEventListener("refused", refuse);
    return () => changes.removeEventListener("refused", refuse);
  }, []);
  // A public demo lets them in as a visitor, so nothing else would tell them that they were signed out.
  const isLetIn = Boolean(me.data);
  useEffect(() => {
    if (farewell && isLetIn && !isSignedIn()) askForSecrets(farewell.message);
  }, [isLetIn]);
  if (!refused && me.data && showsOwn) return <OwnPages />;
  if (refused || !me.data || !kinds.data)
    return <SignedOut refused={refused} error={me.data ? kinds.error : me.error} />;
  return (
    <Later>
      <Shell>
        <Pages />
      </Shell>
    </Later>
  );
}
