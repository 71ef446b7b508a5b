import { Redirect } from "wouter";
import { useMe } from "../api/client";
import { Blank, Page } from "../ui/parts";
import { capital } from "../ui/words";
import { Channels } from "./Channels";
import { Erasure } from "./Erasure";
import { Jobs } from "./Jobs";
import { Schedules } from "./Schedules";
import { Sources } from "./Sources";
import { Tokens } from "./Tokens";

const SECTIONS = new Map(
  Object.entries({
    sources: Sources,
    channels: Channels,
    schedules: Schedules,
    jobs: Jobs,
    tokens: Tokens,
    erasure: Erasure,
  }),
);
const FOR_ADMINS = ["channels", "tokens", "erasure"];

export function Admin({ section = "" }: { section?: string }) {
  const me = useMe();
  const found = [...SECTIONS].find(([name]) => name === section);
  if (!found) return <Redirect to="/admin/sources" replace />;
  const [, Shown] = found;
  return (
    <Page title={capital(section)}>
      {FOR_ADMINS.includes(section) && !me.isAdmin ? <Blank>Only an admin can see these.</Blank> : <Shown />}
    </Page>
  );
}
