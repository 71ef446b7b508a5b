import { expect } from "@playwright/test";
import { act, button, create, dialog, expectSound, link, nodes, PHONE, pick } from "./checks";
import { region, signIn, test, told } from "./checks";

test.use({ expectedStatuses: [409] });

const assets = (names: string[], more = {}) => names.map((name) => ({ tag: name, name, ...more }));
const numbered = (name: string, many: number) => Array.from({ length: many }, (_, place) => `${name}-${place + 1}`);

test("a group is read and changed as one thing, and keeps its quorum", async ({ page }) => {
  await create(page, "assets", assets(numbered("Quorum", 4)));
  await create(page, "services", [{ name: "Ballot" }]);
  await create(page, "dependencies", [{ source: "Ballot", target: "Quorum-1" }]);
  await signIn(page, "/records/services/Ballot");
  const needs = region(page, "It needs");

  await act(page, button(needs, "Add"), { "Assets and services": "Quorum-1", "Redundancy group": "voters" });
  await pick(page, "Assets and services", "Quorum-2");
  await dialog(page).getByLabel("Least").fill("3");
  await button(dialog(page), "Add").click();
  await expect(dialog(page)).toContainText("too few members: 3 must be up, of 2");
  await dialog(page).getByLabel("Least").fill("2");
  await button(dialog(page), "Add").click();
  await expect(told(page)).toContainText("Ballot no longer needs Quorum-1 outright");
  await expect(needs).toContainText(/2 of these 2 in “voters”.*It has no spare/);
  await expect(region(page, "And each of these")).toHaveCount(0);

  await act(page, button(needs, "Add"), { "Assets and services": "Quorum-3", "Redundancy group": "voters" }, "Add");
  await expect(needs).toContainText("2 of these 3");
  await expect(needs).not.toContainText("no spare");

  await act(page, button(needs, "Change"), { Least: "3" });
  await dialog(page).getByRole("checkbox", { name: "Quorum-1" }).uncheck();
  await button(dialog(page), "Save").click();
  await expect(dialog(page)).toContainText("too few members");
  await pick(page, "More members", "Quorum-4");
  await expectSound(page);
  await button(dialog(page), "Save").click();
  await expect(needs).toContainText("3 of these 3 in “voters”Quorum-2, Quorum-3 and Quorum-4");
  await button(told(page), "Undo").click();
  await expect(needs).toContainText("2 of these 3 in “voters”Quorum-1, Quorum-2 and Quorum-3");
});

test("what-if finds a rack, every figure opens its list, and a weak point says why", async ({ page }) => {
  const services = numbered("Tenant", 14);
  await create(page, "locations", [
    { name: "Tromso Hall" },
    { name: "Rack T9", parent: "Tromso Hall" },
    { name: "Top shelf T9", parent: "Rack T9" },
  ]);
  const filler = assets(numbered("Blank", 110), { location: "Top shelf T9" });
  const feed = { tag: "AUTO-0123456789AB", name: "Feed T9", location: "Top shelf T9" };
  await create(page, "assets", [...filler, feed, ...assets(["Twin-1", "Twin-2"])]);
  await create(
    page,
    "services",
    services.map((name) => ({ name, criticality: "critical" })),
  );
  await create(page, "dependencies", [
    ...["Twin-1", "Twin-2"].map((source) => ({ source, target: "Feed T9" })),
    ...services.flatMap((source) => ["Twin-1", "Twin-2"].map((target) => ({ source, target, group: "twins" }))),
  ]);

  await signIn(page, "/what-if?weak=Tenant-1");
  const why = 'Tenant-1 needs 1 of the 2 in its group "twins", and Twin-1 and Twin-2 fail with Feed T9.';
  await expect(region(page, "Single points of failure")).toContainText(why);
  await page.getByRole("searchbox").fill("tromso / rack");
  await page.getByRole("checkbox", { name: "Rack T9 111 assets" }).check();
  await expect(nodes(page, "down")).toHaveCount(16);
  await expect(page.getByRole("main")).not.toContainText("AUTO-");

  await button(page, "14 services").click();
  await expect(dialog(page).getByRole("row")).toHaveCount(15);
  for (const name of services) await expect(dialog(page).getByLabel("Notes")).toContainText(`${name} (critical)`);
  await dialog(page).getByLabel("Show").selectOption({ label: "Failed (111)" });
  await expect(dialog(page)).toContainText("1–25 of 111");

  await page.setViewportSize(PHONE);
  await page.goto(page.url().replace(/what-if.*/, "resilience"));
  const point = region(page, /^Single points/)
    .getByRole("listitem")
    .filter({ has: link(page, "Feed T9") });
  await expect(point).toContainText(why);
  await button(point, "9 more").click();
  await expect(point).toContainText("Tenant-9");
  await expectSound(page);
});
