import { readFileSync } from "node:fs";
import { expect, type Page } from "@playwright/test";
import { act, button, elsewhere, expectSound, link, PHONE, region, signIn, test, told } from "./checks";
import { BUCKET, UPLOADING, VIEWER } from "./checks";

test.use({ expectedStatuses: [401, 422] });

const NAME = "Rechnung <b>Müller 請求.html";
const files = (page: Page) => region(page, "Attachments");
const choose = (page: Page, name: string, buffer: Buffer) =>
  files(page).locator("input").setInputFiles({ name, mimeType: "text/html", buffer });

async function downloaded(page: Page, name: string) {
  const saving = page.waitForEvent("download");
  await button(page, `Download ${name}`).click();
  const saved = await saving;
  return { name: saved.suggestedFilename(), content: readFileSync(await saved.path()) };
}

test("an operator attaches, shares and removes a file, and a viewer only downloads it", async ({ page }) => {
  const { id } = (await elsewhere(page, "/services", { name: "Paper trail" })).data;
  const content = Buffer.from("<script>alert(1)</script>");
  await page.setViewportSize(PHONE);
  await signIn(page, `/records/services/${id}`);

  await choose(page, "empty.pdf", Buffer.alloc(0));
  await expect(files(page)).toContainText("The file is empty");
  await choose(page, NAME, content);
  await expect(told(page)).toContainText(`${NAME} was attached.`);
  const saved = await downloaded(page, NAME);
  expect(saved.name).toContain("Müller 請求.html");
  expect(saved.content).toEqual(content);

  await act(page, button(files(page), "Share"), {}, "Share");
  await expect(files(page)).toContainText("shared");
  await expectSound(page);
  await act(page, button(files(page), "Remove"), {}, "Remove");
  await expect(files(page)).toContainText("None.");
  await button(told(page), "Undo").click();
  await expect(link(files(page), NAME)).toBeVisible();

  await page.evaluate(() => sessionStorage.clear());
  await signIn(page, `/records/services/${id}`, VIEWER);
  await expect(files(page).getByRole("button")).toHaveText(["Download"]);
  await link(files(page), NAME).click();
  await expect(link(page, "Paper trail")).toHaveAttribute("href", `/records/services/${id}`);
  expect((await downloaded(page, NAME)).content).toEqual(content);
});

test("a photo that is too large for one request comes and goes by way of the bucket", async ({ page, request }) => {
  const made = await request.post(`${UPLOADING}/api/services`, { data: { name: "Photo booth" } });
  const photo = Buffer.alloc(7_000_000, "photo");
  await page.goto(`${UPLOADING}/records/services/${(await made.json()).data.id}`);

  await choose(page, "film.mov", Buffer.alloc(25_000_001));
  await expect(files(page)).toContainText("larger than 25 MB");
  const put = page.waitForRequest((each) => each.method() === "PUT" && each.url().startsWith(BUCKET!));
  await choose(page, "photo.jpg", photo);
  await put;
  await expect(files(page)).toContainText("7.0 MB");
  const saved = await downloaded(page, "photo.jpg");
  expect([saved.name, saved.content.equals(photo)]).toEqual(["photo.jpg", true]);
});
