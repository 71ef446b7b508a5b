import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { api, type Bounded, data, type Schemas } from "../api/client";
import { referenceTo, whatIfHref } from "../graph/model";
import { NodeLink } from "../graph/nodes";
import { Some } from "../graph/Some";
import { Warnings } from "../graph/Warnings";
import { hrefOf, is, listHref } from "../records/kinds";
import { PagedList } from "../ui/PagedList";
import { Choice, Page, Problem, Section } from "../ui/parts";
import { useAddress } from "../ui/useAddress";
import { count, figure, some } from "../ui/words";

type Report = Schemas["Resilience"];
type Part = Exclude<keyof Report, "services" | "warnings" | "more">;
type Item<Name extends Part> = Report[Name]["items"][number];

const PER_PAGE = 10;
const NAMED = 1000;
const LEVELS = [
  ["critical", "Critical services"],
  ["high", "High and above"],
  ["medium", "Medium and above"],
  ["low", "All services"],
] as const;
const TITLES: Record<Part, string> = {
  single_points: "Single points of failure",
  short_groups: "Groups that are short",
  groups_without_spare: "Groups with no spare",
  shared: "Alternatives that share something",
  without_owner: "Services with no owner",
  without_dependencies: "Services with no recorded dependency",
};

function reportOn(criticality: string, page: number) {
  const query = { criticality: criticality as never, limit: PER_PAGE, offset: (page - 1) * PER_PAGE, named: NAMED };
  return data(api.GET("/api/resilience", { params: { query } }));
}

const service = (name: string) => (
  <Link className="link" href={hrefOf("services", name)}>
    {name}
  </Link>
);

const weakPoint = (node: Item<"single_points">) => (
  <>
    <NodeLink node={node} /> takes down <Some list={node.takes_down} />.{" "}
    <Link className="link text-xs" href={whatIfHref(referenceTo(node))}>
      What if?
    </Link>
    <p className="text-soft text-xs">{node.why}</p>
  </>
);

function Group({ of, children }: { of: Item<"shared" | "short_groups">; children: ReactNode }) {
  const isOnlyItself = of.source.type === "service" && of.serves.total === 1 && of.serves.items[0] === of.node;
  return (
    <>
      <NodeLink node={{ ...of.source, name: of.node }} />, “{of.group}”: {children}
      {!isOnlyItself && (
        <p className="text-soft text-xs">
          It serves <Some list={of.serves} />.
        </p>
      )}
    </>
  );
}

const thinGroup = (group: Item<"short_groups">) => (
  <Group of={group}>
    {group.up} up, and it needs {group.min_up}.{" "}
    {group.unavailable.length > 0 && (
      <>
        <Some list={{ total: group.unavailable.length, items: group.unavailable }} />.
      </>
    )}
  </Group>
);

function sharedFate(fate: Item<"shared">) {
  const { total, items } = fate.shares;
  function links(defeats: boolean) {
    const found = items
      .filter((each) => each.defeats === defeats)
      .map(({ reference, name, members }) => (
        <Link className="link" href={whatIfHref(reference)} title={`It takes ${some(members)}`}>
          {name}
        </Link>
      ));
    return { total: found.length, items: found };
  }
  const [fatal, lesser] = [links(true), links(false)];
  return (
    <Group of={fate}>
      {fatal.total > 0 && (
        <>
          too few are left if <Some list={fatal} joint="or" /> fails.{" "}
        </>
      )}
      {lesser.total > 0 && (
        <>
          {fatal.total ? "Several" : "several"} members need <Some list={lesser} />, but enough would be left.
        </>
      )}
      {total > items.length && ` They share ${figure(total - items.length)} more.`}
    </Group>
  );
}

export function Resilience() {
  const address = useAddress();
  const criticality = address.get("criticality") || "critical";
  const { data: report, error } = useQuery({
    queryKey: ["resilience", criticality],
    queryFn: () => reportOn(criticality, 1),
  });

  function part<Name extends Part>(name: Name, show: (item: Item<Name>) => ReactNode) {
    async function load({ page }: { page: number }) {
      const list = (page === 1 ? report! : await reportOn(criticality, page))[name] as Bounded<Item<Name>>;
      return { data: list.items, meta: list };
    }
    const [title, first] = [TITLES[name], report![name]];
    return (
      first.total > 0 && (
        <Section title={`${title} (${figure(first.total)})`}>
          <PagedList of={title} about={[criticality, first]} size={PER_PAGE} none="There are none now." load={load}>
            {(items) => (
              <ul className="space-y-2 wrap-anywhere">
                {items.map((item) => (
                  <li key={JSON.stringify(item)}>{show(item)}</li>
                ))}
              </ul>
            )}
          </PagedList>
        </Section>
      )
    );
  }
  return (
    <Page
      title="Resilience"
      actions={
        <Choice
          label="Services"
          value={criticality}
          options={[...LEVELS]}
          onChange={(next) => address.set({ criticality: next })}
        />
      }
    >
      <Problem error={error} />
      {report && (
        <>
          {report.services.total > 0 && <Coverage {...{ report, criticality }} />}
          <Warnings warnings={report.warnings} />
          <div className="gap-4 *:mb-4 *:break-inside-avoid @2xl:columns-2">
            {part("single_points", weakPoint)}
            {part("short_groups", thinGroup)}
            {part("groups_without_spare", thinGroup)}
            {part("shared", sharedFate)}
            {part("without_owner", service)}
            {part("without_dependencies", service)}
          </div>
        </>
      )}
    </Page>
  );
}

function Coverage({ report, criticality }: { report: Report; criticality: string }) {
  const levels = LEVELS.map(([level]): string => level);
  const covered = is("criticality", levels.slice(0, levels.indexOf(criticality) + 1), "in");
  const clear = Object.entries(TITLES).filter(([name]) => report[name as Part].total === 0);
  return (
    <p className="text-soft wrap-anywhere">
      This covers{" "}
      <Link className="link" href={listHref("services", [covered])}>
        {count(report.services.total, "service")}
      </Link>
      : {some(report.services)}.{" "}
      {clear.length > 0 &&
        `The records show none of these: ${clear.map(([, title]) => title.toLowerCase()).join("; ")}.`}
    </p>
  );
}
