import { expect } from "@playwright/test";
import { act, button, dialog, elsewhere, expectSound, region, signIn, test, told } from "./checks";
import { more } from "./lists";

const inDays = (today: string, days: number) => new Date(Date.parse(today) + days * 864e5).toISOString().slice(0, 10);

test("a joiner's kit is held, a broken laptop is swapped, and a leaving is planned and called off", async ({
  page,
}) => {
  const day = inDays((await elsewhere(page, "/me")).data.today, 20);
  const add = async (path: string, record: object) => (await elsewhere(page, path, record)).data.id;
  const [joiner, leaver] = [
    await add("/people", { name: "Noa Joiner" }),
    await add("/people", { name: "Vera Leaver" }),
  ];
  const assets = [];
  for (const tag of ["KIT-1", "KIT-2", "KIT-3"]) assets.push(await add("/assets", { tag, name: tag, model: "Kit 14" }));
  await elsewhere(page, "/tools/checkout_asset", { asset: "KIT-1", person: "Vera Leaver", permanent: true });

  await signIn(page, `/inventory/${assets[0]}`);
  await act(page, await more(page, "Swap"), { Replacement: "KIT-2", "What is wrong": "No power" }, "Swap");
  await expect(told(page)).toContainText("This one is in repair.");

  await signIn(page, `/records/people/${joiner}`);
  await act(page, button(page, "Edit"), { "First day": day }, "Save");
  await expect(page.getByText("joining").first()).toBeVisible();
  await act(page, button(page, "Set up"), { Like: "Vera Leaver" }, "Review", "Set up");
  await expect(told(page)).toContainText(`held for Noa Joiner until ${day}`);
  await expect(region(page, /^Plans/)).toContainText("KIT-3");

  await signIn(page, `/records/people/${leaver}`);
  await act(page, button(page, "Offboard"), { "Last day": day }, "Review");
  await expect(dialog(page)).toContainText(`KIT-2, due on ${day}`);
  await expectSound(page);
  await button(dialog(page), "Offboard").click();
  await expect(told(page)).toContainText(`Vera Leaver leaves on ${day}.`);

  await signIn(page, "/records/people");
  await page.getByLabel("Status").selectOption("leaving");
  await expect(page.getByRole("row")).toHaveCount(2);
  await page.getByRole("link", { name: "Vera Leaver" }).click();
  await act(page, await more(page, "Call off leaving"), {}, "Call it off");
  await expect(page.getByText("Call off leaving", { exact: true })).toHaveCount(0);
});
