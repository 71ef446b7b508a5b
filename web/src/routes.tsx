import type { ComponentType, ReactNode } from "react";
import { Link, Route, Switch } from "wouter";
import { meQuery } from "./api/client";
import { queries } from "./api/queries";
import { matchesQuery } from "./graph/nodes";
import { ChangePage, Changes } from "./history/History";
import { calendarQuery, monthIn } from "./maintenance/month";
import { Fleet, prefetchFleet } from "./pages/Fleet";
import { attentionQuery, Home } from "./pages/Home";
import { type Kind, kindsQuery, useKinds } from "./records/kinds";
import { ListPage } from "./records/ListPage";
import { recordQuery, recordsQuery } from "./records/queries";
import { RecordPage } from "./records/RecordPage";
import { viewOf } from "./records/view";
import { onDemand } from "./ui/code";
import { Page } from "./ui/parts";

// The pages that are imported above come with the first download, and bring the parts that most others share.
const Admin = onDemand("Admin", async () => (await import("./admin/Admin")).Admin);
const AllKinds = onDemand("AllKinds", async () => (await import("./records/AllKinds")).AllKinds);
const Approvals = onDemand("Approvals", async () => (await import("./pages/Approvals")).Approvals);
const Calendar = onDemand("Calendar", async () => (await import("./maintenance/Calendar")).Calendar);
const Chat = onDemand("Chat", async () => (await import("./pages/Chat")).Chat);
const Import = onDemand("Import", async () => (await import("./importing/Import")).Import);
const Investigate = onDemand("Investigate", async () => (await import("./incidents/Investigate")).Investigate);
const Investigation = onDemand("Investigation", async () => (await import("./incidents/Investigation")).Investigation);
const Resilience = onDemand("Resilience", async () => (await import("./pages/Resilience")).Resilience);
const Round = onDemand("Round", async () => (await import("./confirmations/Rounds")).Round);
const Rounds = onDemand("Rounds", async () => (await import("./confirmations/Rounds")).Rounds);
const Search = onDemand("Search", async () => (await import("./pages/Search")).Search);
const Stocktake = onDemand("Stocktake", async () => (await import("./stocktake/Stocktake")).Stocktake);
const Stocktakes = onDemand("Stocktakes", async () => (await import("./stocktake/Stocktake")).Stocktakes);
const WhatIf = onDemand("WhatIf", async () => (await import("./pages/WhatIf")).WhatIf);

export const OwnPages = onDemand("OwnPages", async () => (await import("./own/OwnPages")).OwnPages);
export const isOwnPage = (path: string) => /^\/me(\/|$)/.test(path);

type Params = Record<string, string | undefined>;
type Prefetch = (params: Params) => Promise<unknown>;
type Screen = [path: RegExp, draw: (params: Params) => ReactNode, ...needs: Prefetch[]];
type OnDemand<Props = object> = ComponentType<Props> & { prefetch: Prefetch };

const at = (path: string) => new RegExp(`^${path}/?$`, "i");
const plain = (path: string, Plain: OnDemand, ...needs: Prefetch[]): Screen => [
  at(path),
  () => <Plain />,
  Plain.prefetch,
  ...needs,
];
const withId = (path: string, One: OnDemand<{ id: string }>): Screen => [
  at(`${path}/(?<id>[^/]+)`),
  ({ id }) => <One key={id} id={id!} />,
  One.prefetch,
];
const RECORDS = "/(?:inventory|records/(?<name>\\w+))";

const SCREENS: Screen[] = [
  [at(""), () => <Home />, () => queries.prefetchQuery(attentionQuery)],
  [at("/conversations"), () => <Chat onEarlier />, Chat.prefetch],
  plain("/approvals", Approvals),
  plain("/search", Search),
  plain("/records", AllKinds),
  plain("/calendar", Calendar, prefetchMonth),
  plain("/what-if", WhatIf, () => queries.prefetchQuery(matchesQuery(""))),
  plain("/resilience", Resilience),
  plain("/investigate", Investigate),
  plain("/stocktake", Stocktakes),
  plain("/confirmations", Rounds),
  [at("/fleet"), () => <Fleet />, prefetchFleet],
  plain("/import", Import),
  [at("/changes"), () => <Changes />],
  withId("/investigate", Investigation),
  withId("/stocktake", Stocktake),
  withId("/confirmations", Round),
  [at("/changes/(?<id>[^/]+)"), ({ id }) => <ChangePage key={id} id={id!} />],
  [at("/(?:chat|runs/(?<runId>[^/]+))"), ({ runId }) => <Chat runId={runId} />, Chat.prefetch],
  [at("/admin(?:/(?<section>[^/]+))?"), ({ section }) => <Admin section={section} />, Admin.prefetch],
  [
    at(RECORDS),
    ({ name }) => <OfKind key={name} name={name} draw={(kind) => <ListPage kind={kind} />} />,
    prefetchList,
  ],
  [
    at(`${RECORDS}/(?<reference>.+)`),
    ({ name, reference }) => (
      <OfKind
        key={`${name}/${reference}`}
        name={name}
        draw={(kind) => <RecordPage kind={kind} reference={decoded(reference!)} />}
      />
    ),
    ({ name = "assets", reference }) => queries.prefetchQuery(recordQuery(name, decodeURIComponent(reference!))),
  ],
];

/** The router has decoded all but the characters that have a meaning in a URL. */
const decoded = (reference: string) => reference.replace(/%(2[346BCF]|3[ABDF]|40)/gi, decodeURIComponent);

async function prefetchList({ name = "assets" }: Params) {
  const kind = (await queries.ensureQueryData(kindsQuery))[name];
  if (kind) await queries.prefetchQuery(recordsQuery(name, viewOf(kind, new URLSearchParams(location.search)).asked));
}

async function prefetchMonth() {
  const { today } = await queries.ensureQueryData(meQuery);
  await queries.prefetchQuery(calendarQuery(monthIn(new URLSearchParams(location.search).get("month"), today)));
}

/** A page's code and first answer can travel before it is drawn. If they fail, the page asks again and says why. */
export function prefetchPage(address: string) {
  const [path, , ...needs] = SCREENS.find(([each]) => each.test(address)) ?? [];
  void Promise.allSettled(needs.map(async (need) => need(path!.exec(address)!.groups ?? {})));
}

export const Pages = () => (
  <Switch>
    {SCREENS.map(([path, draw]) => (
      <Route key={path.source} path={path}>
        {draw}
      </Route>
    ))}
    <Route component={NoSuchPage} />
  </Switch>
);

function OfKind({ name = "assets", draw }: { name?: string; draw(kind: Kind): ReactNode }) {
  const kind = useKinds()[name];
  return kind ? draw(kind) : <NoSuchPage />;
}

const NoSuchPage = () => (
  <Page title="There is no such page">
    <Link className="link" href="/">
      Go to the home page
    </Link>
  </Page>
);
