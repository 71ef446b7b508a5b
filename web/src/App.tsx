import { useEffect, useRef } from "react";
import { Link, Route, Switch, useLocation } from "wouter";
import { useMe } from "./api/client";
import { askForSecrets } from "./api/secrets";
import icon from "./icon.svg";
import { Approvals } from "./pages/Approvals";
import { Asset } from "./pages/Asset";
import { Chat } from "./pages/Chat";
import { Fleet } from "./pages/Fleet";
import { Import } from "./pages/Import";
import { Inventory } from "./pages/Inventory";
import { Investigate } from "./pages/Investigate";
import { Investigation } from "./pages/Investigation";
import { WhatIf } from "./pages/WhatIf";
import { Page } from "./ui/parts";
import { Settings } from "./ui/Settings";

const VIEWS = [
  { name: "Chat", href: "/" },
  { name: "What-if", href: "/what-if" },
  { name: "Investigate", href: "/investigate" },
  { name: "Inventory", href: "/inventory" },
  { name: "Fleet", href: "/fleet" },
  { name: "Import", href: "/import", writes: true },
  { name: "Approvals", href: "/approvals", writes: true },
];

export function App() {
  const [path, navigate] = useLocation();
  const me = useMe();
  const current = VIEWS.findLast(({ href }) => path.startsWith(href))!;
  const arrived = useRef(false);
  useEffect(() => void (document.title = `${current.name} · AssetPilot`), [current]);
  useEffect(() => {
    if (me && !arrived.current && me.inventory_is_empty && me.mayWrite && path === "/")
      navigate("/import", { replace: true });
    arrived.current ||= Boolean(me);
  }, [me, path, navigate]);

  return (
    <div className="flex h-dvh flex-col">
      <header className="bg-panel flex shrink-0 flex-wrap items-center gap-x-5 border-b px-4">
        <span className="flex h-11 items-center gap-2 font-semibold">
          <img src={icon} alt="" width={20} height={20} /> AssetPilot
        </span>
        <nav
          aria-label="Views"
          className="flex overflow-x-auto max-md:order-last max-md:-mx-4 max-md:w-screen max-md:justify-between max-md:px-3"
        >
          {VIEWS.filter((view) => !view.writes || me?.mayWrite).map((view) => (
            <Link
              key={view.href}
              href={view.href}
              aria-current={view === current ? "page" : undefined}
              className="text-soft hover:text-ink aria-[current]:border-accent aria-[current]:text-ink flex h-9 items-center border-b-2 border-transparent px-1 text-xs font-medium whitespace-nowrap -outline-offset-2! md:h-11 md:px-3 md:text-sm"
            >
              {view.name}
            </Link>
          ))}
        </nav>
        <span className="text-soft ml-auto max-w-28 truncate text-xs md:max-w-64">
          {me && `${me.name} · ${me.role}`}
        </span>
        <button className="button min-h-7 text-xs" onClick={() => askForSecrets()}>
          Settings
        </button>
      </header>
      <main className="min-h-0 grow">
        <Switch>
          <Route path={/^\/(?:runs\/(?<runId>[^/]+))?$/}>{({ runId }) => <Chat runId={runId} />}</Route>
          <Route path="/what-if">
            <WhatIf />
          </Route>
          <Route path="/investigate">
            <Investigate />
          </Route>
          <Route path="/investigate/:id">{({ id }) => <Investigation key={id} id={id} />}</Route>
          <Route path="/inventory">
            <Inventory />
          </Route>
          <Route path="/inventory/:id">{({ id }) => <Asset key={id} id={Number(id)} />}</Route>
          <Route path="/fleet">
            <Fleet />
          </Route>
          <Route path="/import">
            <Import />
          </Route>
          <Route path="/approvals">
            <Approvals />
          </Route>
          <Route>
            <Page title="There is no such page">
              <Link className="link" href="/">
                Go to the chat
              </Link>
            </Page>
          </Route>
        </Switch>
      </main>
      <Settings />
    </div>
  );
}
