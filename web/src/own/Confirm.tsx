import { Blank, Page } from "../ui/parts";
import { accepting, confirming, confirmingAll, disputing } from "./actions";
import { Card, Cards, deviceName } from "./parts";
import { useToAccept, useToConfirm } from "./queries";

export function Confirm() {
  const [toAccept, toConfirm] = [useToAccept(), useToConfirm()];
  return (
    <Page title="Confirm">
      {toAccept.rows?.length === 0 && toConfirm.rows?.length === 0 && <Blank>Nothing waits for you.</Blank>}
      <Cards
        title="IT asks whether you have these"
        list={toConfirm}
        action={toConfirm.total > 1 && confirmingAll(toConfirm.rows!, toConfirm.total)}
      >
        {({ tag, serial, ...asked }) => {
          // Two rounds may ask about one device, and one answer does for both.
          if (toConfirm.rows!.find((each) => each.tag === tag)!.id !== asked.id) return null;
          const name = deviceName(tag, asked["asset.model"], asked.asset_name);
          const actions = [confirming(tag, name), disputing(tag, name)];
          return <Card title={name} facts={[serial && `Serial ${serial}`]} actions={actions} />;
        }}
      </Cards>
      <Cards title="Lent to you, and not yet accepted" list={toAccept}>
        {(loan) => {
          const [name, serial] = [
            deviceName(loan.asset, loan["asset.model"], loan["asset.name"]),
            loan["asset.serial"],
          ];
          return (
            <Card
              title={name}
              facts={[serial && `Serial ${serial}`, loan.due_on && `Due back on ${loan.due_on}`]}
              actions={[accepting(loan, name), disputing(loan.asset, name)]}
            >
              {loan.terms && <p className="bg-sunken rounded-md p-2 text-sm whitespace-pre-wrap">{loan.terms}</p>}
            </Card>
          );
        }}
      </Cards>
    </Page>
  );
}
