import { expect, type Page } from "@playwright/test";
import { act, button, csv, dialog, elsewhere, region, signIn, test, told } from "./checks";

test.use({ expectedStatuses: [404, 409] });

const open = async (page: Page, title: string): Promise<number> =>
  (await elsewhere(page, "/incidents", { title })).data.id;

test("an incident's page refreshes as one, and alerts meanwhile do not stop a response", async ({ page }) => {
  await elsewhere(page, "/services", { name: "Beacon" });
  const alert = (summary: string, severity: string) =>
    elsewhere(page, "/alerts", { node: "Beacon", summary, severity });
  const [id] = (await alert("Slow", "info")).data.incidents;
  await signIn(page, `/records/incidents/${id}`);

  const primary = page.locator("main .button.primary");
  await expect(primary).toHaveText("Acknowledge");
  await primary.click();
  await alert("Errors", "warning");
  await button(dialog(page), "Acknowledge").click();
  await expect(region(page, "Response")).toContainText("Acknowledged by");
  await expect(primary).toHaveText("Resolve");

  await act(page, button(page, "Resolve"), { "The confirmed cause": "A loose cable" });
  await expect(dialog(page)).toContainText("2 alerts have not cleared.");
  await alert("Down", "critical");
  // Behind the dialog, which keeps the record as it was.
  await expect(page.locator('[aria-label="Details"]')).toContainText(/critical.*Alerts firing3/);
  await expect(page.locator('[aria-label="Response"]')).toContainText("critical");
  await button(dialog(page), "Resolve").click();
  await expect(region(page, "Details")).toContainText(/resolved.*A loose cable/);
  await expect(told(page)).toContainText("The incident is resolved.");
});

test("an incident that is merged away leads to the other, with the cause that was typed", async ({ page }) => {
  const [kept, dropped] = [await open(page, "Lighthouse is dark"), await open(page, "Lamp is out")];
  await signIn(page, `/records/incidents/${dropped}`);
  await act(page, button(page, "Resolve"), { "The confirmed cause": "A blown fuse" });
  await elsewhere(page, "/tools/merge_records", { kind: "incidents", keep: `id:${kept}`, drop: `id:${dropped}` });

  await button(dialog(page), "Resolve").click();
  await expect(dialog(page)).toContainText("has been merged into “Lighthouse is dark”");
  await button(dialog(page), "Resolve").click();
  await expect(page).toHaveURL(new RegExp(`/records/incidents/${kept}$`));
  await expect(region(page, "Details")).toContainText(/resolved.*A blown fuse/);

  await signIn(page, `/records/incidents/${dropped}`);
  await expect(page.getByRole("heading", { level: 1 })).toContainText("Lighthouse is dark");
});

test("a report leads to the same investigation with traces, and tells what they showed", async ({ page }) => {
  await elsewhere(page, "/tools/create_records", { kind: "services", records: [{ name: "Till" }, { name: "Vault" }] });
  await elsewhere(page, "/dependencies", { source: "Till", target: "Vault" });
  const { id, window } = (await elsewhere(page, "/investigations", { nodes: ["Till"], mode: "no_model" })).data;
  const spans = Array.from({ length: 240 }, (_, trace) => {
    const [start, took] = [
      Date.parse(window.end) / 1000 - 30 * trace - 5,
      (trace < 60 ? 0.9 : 0.01) + (trace % 5) / 1e3,
    ];
    return `t${trace},a,,Till,pay,${start},${took + 0.004}\nt${trace},b,a,Vault,open,${start + 0.002},${took}`;
  });
  await signIn(page, `/investigate/${id}`);
  await page.getByRole("link", { name: /^Investigate again/ }).click();
  await expect(page.getByLabel("Till is alerting")).toBeChecked();
  await page
    .getByLabel("Traces:")
    .setInputFiles(csv(["trace,span,parent,node,operation,start,duration", ...spans].join("\n")));
  await button(page, "Investigate").click();
  await expect(region(page, /causes?$/)).toContainText(/1\. Vault.*trace of Vault.*Vault spent about 90\d ms/);
});
