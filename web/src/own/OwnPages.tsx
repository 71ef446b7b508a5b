/** The pages of one person's own things. They are all that an employee has, and are made for a phone. */
import { type ReactNode, useState } from "react";
import { Link, Redirect, useLocation } from "wouter";
import { useMe } from "../api/client";
import { lastDone } from "../forms/Action";
import { OpenAction } from "../forms/OpenAction";
import icon from "../icon.svg";
import { SignOutButton } from "../shell/signing";
import { Badge, Blank, Notes } from "../ui/parts";
import { Ask } from "./Ask";
import { Confirm } from "./Confirm";
import { useToAccept, useToApprove, useToConfirm } from "./queries";
import { Requests } from "./Requests";
import { Things } from "./Things";

export function OwnPages() {
  const me = useMe();
  return (
    <div className="mx-auto flex h-dvh max-w-2xl flex-col text-base [&_.button]:min-h-11">
      <header className="bg-panel flex shrink-0 items-center gap-2 border-b px-4 py-1.5">
        <img src={icon} alt="AssetPilot" width={24} height={24} />
        <span className="min-w-0 grow truncate font-semibold">{me.person?.name ?? me.name}</span>
        {!me.isEmployee && (
          <Link className="button" href="/">
            Inventory
          </Link>
        )}
        <SignOutButton />
      </header>
      {me.person ? (
        <Tabs />
      ) : (
        <main>
          <Blank>Your sign-in is not tied to a person of the inventory, so nothing here is yours.</Blank>
        </main>
      )}
      <OpenAction />
    </div>
  );
}

function Tabs() {
  const [path] = useLocation();
  // Kept here, so that the conversation outlasts a look at another tab.
  const [runId, setRunId] = useState<string>();
  const [toApprove, toAccept, toConfirm] = [useToApprove(), useToAccept(), useToConfirm()];
  const tabs: [href: string, name: string, page: ReactNode, waiting?: number][] = [
    ["/me", "My things", <Things />],
    ["/me/ask", "Ask", <Ask runId={runId} onRun={setRunId} />],
    ["/me/requests", "Requests", <Requests />, toApprove.total],
    ["/me/confirm", "Confirm", <Confirm />, toAccept.total + toConfirm.total],
  ];
  const current = tabs.find(([href]) => href === path.replace(/\/$/, ""));
  if (!current) return <Redirect to="/me" replace />;
  return (
    <>
      <main className="min-h-0 grow">{current[2]}</main>
      <Told />
      <nav aria-label="My pages" className="bg-panel grid shrink-0 grid-cols-4 border-t text-sm">
        {tabs.map(([href, name, , waiting]) => (
          <Link
            key={href}
            href={href}
            aria-current={href === current[0] ? "page" : undefined}
            className="aria-[current]:bg-accent-wash aria-[current]:text-accent flex h-14 items-center justify-center gap-1 font-medium"
          >
            {name} {Boolean(waiting) && <Badge tone="warn">{waiting}</Badge>}
          </Link>
        ))}
      </nav>
    </>
  );
}

/** Says what was just done. Unlike IT's notice, it offers no undo. */
function Told() {
  const [done, [path]] = [lastDone.useValue(), useLocation()];
  return (
    <div role="status">
      {done?.path === path && (
        <div className="bg-panel space-y-2 border-t px-4 py-2 text-sm">
          <div className="flex items-center gap-2">
            <p className="text-good min-w-0 grow font-medium wrap-anywhere">{done.message}</p>
            <button className="button" onClick={() => lastDone.set(null)}>
              Dismiss
            </button>
          </div>
          <Notes notes={done.warnings} />
        </div>
      )}
    </div>
  );
}
