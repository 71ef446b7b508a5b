import { readFileSync } from "node:fs";
import { expect, type Page } from "@playwright/test";
import { act, ADMIN, BUCKET, button, dialog, elsewhere, expectSound, signIn, test, told, UPLOADING } from "./checks";
import { more } from "./lists";

test.use({ expectedStatuses: [401] });

/** The server then makes a job even of a little work. */
const neverWait = (page: Page) =>
  page.route("**/api/**", (route) => {
    const headers = route.request().headers();
    return route.continue({ headers: headers.prefer ? { ...headers, prefer: `${headers.prefer}, wait=0` } : headers });
  });

async function downloaded(page: Page, pressing: () => Promise<void>) {
  const [saved] = await Promise.all([page.waitForEvent("download"), pressing()]);
  return { url: saved.url(), name: saved.suggestedFilename(), text: readFileSync(await saved.path(), "utf8") };
}

test("an export, an undo and an erasure that become jobs are followed to their ends", async ({ page }) => {
  const made = (await elsewhere(page, "/people", { name: "Ivo Longwait" })).data;
  const edited = (await elsewhere(page, `/people/${made.id}`, { department: "Patience", version: "*" }, "PATCH")).data;
  await neverWait(page);

  await signIn(page, "/records/people", ADMIN);
  const file = await downloaded(page, () => act(page, button(page, "Export"), {}, "CSV"));
  expect([file.name, file.text]).toEqual(["people.csv", expect.stringContaining("Ivo Longwait")]);
  await signIn(page, "/admin/jobs", ADMIN);
  const again = await downloaded(page, () => act(page, button(page, "Download").first(), {}, "Download"));
  expect(again.text).toBe(file.text);

  await signIn(page, `/changes/${made.change_id}`, ADMIN);
  await act(page, button(page, "Undo").first(), {}, "Undo");
  await expect(dialog(page)).toContainText("Nothing was undone: Ivo Longwait was changed later");

  await signIn(page, `/changes/${edited.change_id}`, ADMIN);
  const held = Promise.withResolvers<void>();
  await page.route("**/api/jobs/*", (route) => held.promise.then(() => route.continue()), { times: 1 });
  await act(page, button(page, "Undo").first(), {}, "Undo");
  await expect(page.getByText(`Undo of change ${edited.change_id} is taking a while`)).toBeVisible();
  await expect(page.getByText("Undone.")).toHaveCount(0);
  await expectSound(page);
  held.resolve();
  await expect(told(page)).toContainText("Undone.");

  await signIn(page, `/records/people/${made.id}`, ADMIN);
  await act(page, await more(page, "Erase"), {}, "Review", "Erase for good");
  await expect(told(page)).toContainText("Erased a person.");
  const jobs = (await elsewhere(page, "/jobs?per_page=5")).data;
  expect(jobs.map((job: { type: string }) => job.type)).toEqual(["erasure", "erasure", "undo", "undo", "export"]);
});

test("a deployment's file comes from its bucket, and the page stays", async ({ page }) => {
  await page.request.post(`${UPLOADING}/api/locations`, { data: { name: "Far shelf" } });
  await neverWait(page);
  await page.goto(`${UPLOADING}/records/locations`);
  const file = await downloaded(page, () => act(page, button(page, "Export"), {}, "CSV"));

  expect([new URL(file.url).origin, file.name]).toEqual([BUCKET, "locations.csv"]);
  expect(file.text).toContain("Far shelf");
  await expect(page).toHaveURL(`${UPLOADING}/records/locations`);
});
