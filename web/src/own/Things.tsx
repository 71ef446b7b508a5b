import { useMe } from "../api/client";
import { is, type Row } from "../records/kinds";
import { Badge, Page } from "../ui/parts";
import { disputing, reporting } from "./actions";
import { Files, FilesAboutMe, useFiles } from "./Files";
import { Card, Cards, deviceName } from "./parts";
import { useOwn } from "./queries";

const DEVICE_FIELDS = ["tag", "name", "model", "category", "serial", "status", "due_on", "overdue"];
const WAITING: Record<string, string> = {
  repair: "A fault is reported.",
  lost: "Its loss is reported.",
  return: "Its return is reported.",
  dispute: "You said that this is wrong.",
};

export function Things() {
  const { today, isEmployee } = useMe();
  const devices = useOwn("assets", "custodian_id", DEVICE_FIELDS, [is("status", "retired", "ne")]);
  const seats = useOwn("licence_seats", "person_id", ["licence"]);
  const deviceSeats = useOwn("licence_seats", "asset.custodian_id", ["licence", "asset"]);
  const stay = ["asset", "asset.name", "starts_on", "ends_on"];
  const reservations = useOwn("reservations", "person_id", stay, [is("ends_on", today, "ge")], "starts_on");
  const handouts = useOwn("handouts", "person_id", ["stock", "quantity", "given_on"], [], "-given_on");
  const reports = useOwn("requests", "person_id", ["type", "asset"], [is("status", "open")]).rows ?? [];
  const disputes = useOwn("confirmations", "person_id", ["asset"], [is("open_dispute", true)]).rows ?? [];
  // An employee has no handovers or failed plans to leave out, nor the fields that tell them.
  const heldKit = isEmployee ? [] : ["successor", "problem"].map((field) => is(field, undefined, "empty"));
  const held = useOwn("plans", "person_id", ["asset", "asset.name", "licence", "stock", "planned_on"], heldKit);
  const waitingOn = (tag: unknown) => [
    ...reports.filter((each) => each.asset === tag).map((each) => `${each.type}`),
    ...(disputes.some((each) => each.asset === tag) ? ["dispute"] : []),
  ];
  const filesOf = useFiles("assets", devices.rows);
  return (
    <Page title="My things">
      <Cards
        title="Equipment"
        list={devices}
        none={`IT has no equipment recorded as yours${held.total ? " yet" : ""}.`}
      >
        {(device) => <Device device={device} files={filesOf(device)} waiting={waitingOn(device.tag)} />}
      </Cards>
      <Cards title="Held for you" list={held}>
        {(plan) => (
          <Card
            title={plan.asset ? deviceName(plan.asset, null, plan["asset.name"]) : `${plan.licence ?? plan.stock}`}
            facts={[`Planned for ${plan.planned_on}`]}
          />
        )}
      </Cards>
      <Cards title="Licences" list={seats}>
        {(seat) => <Card title={`${seat.licence}`} />}
      </Cards>
      <Cards title="Licences on your devices" list={deviceSeats}>
        {(seat) => <Card title={`${seat.licence}`} facts={[seat.asset]} />}
      </Cards>
      <Cards title="Reserved for you" list={reservations}>
        {(each) => (
          <Card
            title={deviceName(each.asset, null, each["asset.name"])}
            facts={[`${each.starts_on} to ${each.ends_on}`]}
          />
        )}
      </Cards>
      <Cards title="Handed out to you" list={handouts}>
        {(each) => <Card title={`${each.quantity} × ${each.stock}`} facts={[each.given_on]} />}
      </Cards>
      <FilesAboutMe />
    </Page>
  );
}

function Device({ device, files, waiting }: { device: Row; files: Row[]; waiting: string[] }) {
  const { tag, status, due_on } = device;
  const name = deviceName(tag, device.model, device.name);
  const reports = (["repair", "return", "lost"] as const).map((type) => reporting(type, tag, name));
  return (
    <Card
      title={name}
      badge={<State device={device} />}
      facts={[device.category, device.serial && `Serial ${device.serial}`, due_on && `Due back on ${due_on}`]}
      actions={status === "lost" ? [] : [...reports, disputing(tag, name)]}
    >
      {waiting
        .filter((each) => each in WAITING)
        .map((each) => (
          <p key={each} className="text-accent text-sm">
            {WAITING[each]} It waits for IT.
          </p>
        ))}
      {status === "lost" && <p className="text-sm">If it turns up, tell IT.</p>}
      <Files files={files} />
    </Card>
  );
}

function State({ device }: { device: Row }) {
  if (device.status === "lost") return <Badge tone="bad">lost</Badge>;
  if (device.status === "maintenance") return <Badge tone="warn">in maintenance</Badge>;
  return device.overdue ? <Badge tone="bad">overdue</Badge> : null;
}
