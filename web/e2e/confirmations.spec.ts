import { readFile } from "node:fs/promises";
import { expect } from "@playwright/test";
import { act, button, dialog, elsewhere, expectSound, link, LIVE, region, signIn, test, told } from "./checks";

test("IT asks a department, sees a dispute and an acceptance, and exports the result", async ({ page }) => {
  const people = ["Rita Remote", "Sol Silent"].map((name) => ({ name, department: "Field work" }));
  await elsewhere(page, "/tools/create_records", { kind: "people", records: people });
  const assets = ["FW-1", "FW-2", "FW-3"].map((tag) => ({ tag, name: `Laptop ${tag}` }));
  await elsewhere(page, "/tools/create_records", { kind: "assets", records: assets });
  for (const [place, person] of ["Rita Remote", "Rita Remote", "Sol Silent"].entries())
    await elsewhere(page, "/tools/checkout_asset", { asset: assets[place]!.tag, person, permanent: true });
  const { secret } = (await elsewhere(page, "/tokens", { name: "rita", role: "employee", person: "Rita Remote" })).data;

  await signIn(page, "/confirmations");
  await act(page, button(page, "Ask people"), { Department: "Field work", Name: "Field audit" }, "Review");
  await expect(dialog(page)).toContainText("This asks 2 people about 3 assets. No message can be sent to 2 of them.");
  await button(dialog(page), "Ask them").click();
  await expect(region(page, "Not reached")).toContainText(/Sol Silent.*no email/);

  for (const data of [
    { asset: "FW-1", answer: "accept" },
    { asset: "FW-2", answer: "dispute", notes: "It never came" },
  ]) {
    const headers = { Authorization: `Bearer ${secret}` };
    expect((await page.request.post(`${LIVE}/api/tools/confirm_holding`, { data, headers })).ok()).toBe(true);
  }
  await act(page, button(page, "Remind"), {}, "Remind");
  await expect(told(page)).toContainText("Nobody was reminded.");
  await expect(region(page, "Disputed")).toContainText(/Rita Remote.*FW-2.*It never came/);
  await expect(button(page, "1 Confirmed")).toBeVisible();
  await expectSound(page);

  await act(page, button(page, "Close the round"), {}, "Close the round");
  await expect(button(page, "Remind")).toBeHidden();
  await button(page, "Export").click();
  const [download] = await Promise.all([page.waitForEvent("download"), button(dialog(page), "CSV").click()]);
  expect(await readFile(await download.path(), "utf8")).toMatch(/FW-1.*have.*dispute.*It never came.*no_answer/s);

  await button(page, "1 Confirmed").click();
  await link(region(page, "Confirmed"), "FW-1").click();
  await expect(region(page, "Loans").getByRole("columnheader", { name: "Accepted" })).toBeVisible();
});
