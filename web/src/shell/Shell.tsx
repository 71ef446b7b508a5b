import { type ReactNode, useState } from "react";
import { Link, useLocation } from "wouter";
import { useMe } from "../api/client";
import { askForSecrets } from "../api/secrets";
import { AskButton, AskPanel, WaitingRuns } from "../chat/asking";
import { OpenAction } from "../forms/OpenAction";
import icon from "../icon.svg";
import { Sidebar, Tabs } from "./Navigation";
import { Notice } from "./Notice";
import { SignOutButton } from "./signing";

export const Brand = () => (
  <Link href="/" aria-label="AssetPilot" className="flex h-12 shrink-0 items-center gap-2 font-semibold lg:w-40">
    <img src={icon} alt="" width={24} height={24} /> <span className="max-sm:hidden">AssetPilot</span>
  </Link>
);

export function Shell({ children }: { children: ReactNode }) {
  const [me, [path, navigate]] = [useMe(), useLocation()];
  const [menuOn, setMenuOn] = useState<string>();
  const menu = menuOn === path;
  return (
    <div className="flex h-dvh flex-col">
      <header className="bg-panel flex shrink-0 items-center gap-2 border-b px-3">
        <button className="button lg:hidden" aria-expanded={menu} onClick={() => setMenuOn(menu ? undefined : path)}>
          Menu
        </button>
        <Brand />
        <form
          role="search"
          className="max-w-xl min-w-0 grow"
          onSubmit={(event) => {
            event.preventDefault();
            const q = `${new FormData(event.currentTarget).get("q")}`.trim();
            if (q) navigate(`/search?${new URLSearchParams({ q })}`);
            setMenuOn(undefined);
          }}
        >
          <input
            className="field"
            name="q"
            aria-label="Search everything"
            placeholder="Search everything"
            // Or the browser would offer one person's searches to the next.
            autoComplete="off"
            maxLength={200}
          />
        </form>
        <span className="text-soft ml-auto max-w-64 truncate text-xs max-md:hidden">
          {me.name} · {me.role}
        </span>
        <AskButton onClick={() => setMenuOn(undefined)} />
      </header>
      <div className="relative flex min-h-0 grow">
        <div
          className={`bg-panel z-20 flex w-44 shrink-0 flex-col overflow-y-auto border-r p-2 max-lg:absolute max-lg:inset-0 max-lg:w-full ${menu ? "" : "max-lg:hidden"}`}
          onClick={() => setMenuOn(undefined)}
        >
          <Sidebar />
          <div className="small-buttons mt-auto flex flex-wrap items-center gap-1.5 px-1 pt-3">
            <button className="button" onClick={() => askForSecrets()}>
              {me.visitor ? "Sign in" : "Settings"}
            </button>
            {me.person && (
              <Link className="button" href="/me">
                My things
              </Link>
            )}
            <SignOutButton />
            <span className="text-soft text-xs md:hidden">
              {me.name} · {me.role}
            </span>
          </div>
        </div>
        <div className="flex min-w-0 grow flex-col" inert={menu}>
          <Tabs />
          <main className="min-h-0 grow">{children}</main>
          <WaitingRuns />
          <Notice />
        </div>
        <AskPanel />
      </div>
      <OpenAction />
    </div>
  );
}
