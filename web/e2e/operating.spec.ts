import { expect } from "@playwright/test";
import encodeQR from "qr";
import {
  act,
  ADMIN,
  button,
  DEMO,
  dialog,
  elsewhere,
  expectFitted,
  expectSound,
  go,
  HOOK,
  link,
  loseReplies,
  nodes,
  PHONE,
  pick,
  region,
  signIn,
  SOURCE,
  SOURCE_SECRET,
  test,
  told,
} from "./checks";

test.use({ expectedStatuses: [0, 401] });

test("what-if keeps its scenario in the URL, names what is down, and survives an unknown name", async ({ page }) => {
  await page.goto(`${DEMO}/what-if?fail=asset:GONE&fail=App-Server-01`);
  await expect(page.getByText(/^Left out: .*GONE/)).toBeVisible();
  await expect(nodes(page, "degraded")).toHaveCount(2);
  await page.getByRole("searchbox").fill("app-server");
  await page.getByRole("checkbox", { name: "App-Server-02" }).check();
  await page.reload();
  await expect(nodes(page, "down").filter({ hasText: "Payroll" })).toContainText("app servers:0 up, needs 1");
  await button(page, "Weak points of Payroll").click();
  await expect(region(page, "Single points of failure")).toContainText("Rack-PDU-A");
  await expectFitted(page);
  await expectSound(page);

  await page.goto(`${DEMO}/what-if`);
  await page.getByRole("searchbox").fill("a");
  await button(page, "Show more matches").click();
  await expect(page.getByText("There are more than these 99")).toBeVisible();
  await page.getByRole("searchbox").fill("firewall");
  await expect(page.getByRole("checkbox")).toHaveCount(2);
  for (const box of await page.getByRole("checkbox").all()) await box.check();
  const down = page.getByRole("group", { name: "Services down" }).getByRole("link");
  await expect(down).toHaveCount(6);
  await expect(down.last()).toBeInViewport();
});

test("the resilience report leads to its nodes", async ({ page }) => {
  await page.goto(`${DEMO}/resilience`);
  await expect(region(page, /^Single points/)).toContainText("DB-Server takes down");
  await expectSound(page);
  await link(page, "What if?").first().click();
  await expect(nodes(page, "failed")).toHaveCount(1);
});

test("the calendar shows a clash, and a rolling plan avoids one", async ({ page }) => {
  await signIn(page, "/calendar?month=2027-02");
  await act(page, button(page, "Book maintenance"), { Assets: "App-Server-01", Work: "repair", Day: "2027-02-10" });
  await pick(page, "Assets", "App-Server-02");
  await button(page, "Review").click();
  await expect(region(page, "Preview")).toContainText("would go down");
  await button(page, "Book").click();
  await expect(region(page, "Clashes and outages")).toContainText("Payroll would go down");
  await expectSound(page);
  await button(told(page), "Undo").click();

  const plan = { Assets: "App-Server-01", Work: "firmware_update", Day: "2027-02-16", From: "22:00", Minutes: "30" };
  await act(page, button(page, "Plan rolling work"), plan);
  await pick(page, "Assets", "App-Server-02");
  await button(page, "Review").click();
  await expect(page.getByRole("list", { name: "Waves" }).getByRole("listitem")).toHaveCount(2);
  await button(page, "Book the waves").click();
  await page.getByRole("link", { name: /Firmware update, App-Server-0\d 10:30 PM/ }).click();
  await act(page, button(page, "Move"), { Day: "2027-02-18" }, "Review", "Move");
  await expect(region(page, "Details")).toContainText("2027-02-18");
  await act(page, button(page, "Cancel the task"), {}, "Cancel the task");
  await expect(page.getByRole("heading", { level: 1 })).toContainText("cancelled");
});

test("a stocktake on a phone, by keyboard and by camera", async ({ page }) => {
  await elsewhere(page, "/locations", { name: "Cupboard" });
  const records = ["C-1", "C-2", "C-3"].map((tag) => ({ tag, location: "Cupboard" }));
  const { id } = (await elsewhere(page, "/tools/create_records", { kind: "assets", records })).data.created.items[1];
  await page.addInitScript(
    (modules) => {
      navigator.mediaDevices.getUserMedia = async () => {
        const canvas = Object.assign(document.createElement("canvas"), { width: 400, height: 400 });
        const pen = canvas.getContext("2d")!;
        setInterval(() => {
          pen.fillStyle = "white";
          pen.fillRect(0, 0, 400, 400);
          pen.fillStyle = "black";
          modules.forEach((row, y) => row.forEach((dark, x) => dark && pen.fillRect(50 + 8 * x, 50 + 8 * y, 8, 8)));
        }, 100);
        return canvas.captureStream();
      };
    },
    encodeQR(`https://assets.example/inventory/${id}`, "raw"),
  );
  await page.setViewportSize(PHONE);
  await signIn(page, "/stocktake");
  await act(page, button(page, "Start a stocktake"), { Location: "Cupboard" }, "Start");
  await loseReplies(page, "/tools/take_stock", 1);
  for (const code of ["c-1", "STRAY"]) {
    await page.getByLabel("Tag or serial").fill(code);
    await page.keyboard.press("Enter");
  }
  await expect(button(page, "1 unknown")).toBeVisible();
  await button(page, "Camera").click();
  await expect(page.getByRole("list", { name: "Latest scans" })).toContainText(/not counted.*STRAY unknown/);
  await act(page, button(page, "Count labels for assets.example"), {}, "Yes, count them");
  await expect(button(page, "2 found")).toBeVisible();
  await expect(region(page, "Not found yet")).toContainText("C-3");
  await expectSound(page);
  await button(page, "Finish").click();
  await page.getByLabel("Mark what is missing as lost").check();
  await button(page, "Review").click();
  await expect(page.getByRole("dialog")).toContainText("1 asset will be marked as lost.");
  await page.getByRole("dialog").getByRole("button", { name: "Finish" }).click();
  await expect(told(page)).toContainText("Now lost: 1 asset.");
});

test("Enter starts no investigation, a lost reply starts one, and its metrics are charted", async ({ page }) => {
  const point = (node: string, minute: number) =>
    `${node},latency,${1793872800 - 60 * minute},${20 + (minute % 3) + 400 * Number(minute < 20)}`;
  const rows = ["Payroll", "DB-Server"].flatMap((node) =>
    Array.from({ length: 90 }, (_, minute) => point(node, minute)),
  );
  await signIn(page, "/investigate");
  await page.getByLabel("Payroll is alerting").check();
  await page.getByRole("searchbox").fill("wiki");
  await page.getByRole("searchbox").press("Enter");
  await page.getByLabel("Internal Wiki is healthy").check();
  await page.getByText("metrics from a file").click();
  await page.getByLabel("Metrics: node").setInputFiles({
    name: "m.csv",
    mimeType: "text/csv",
    buffer: Buffer.from(["node,metric,time,value", ...rows].join("\n")),
  });
  await expectSound(page);
  await loseReplies(page, "/investigations", 1);
  await button(page, "Investigate").click();
  await expect(region(page, "Likely causes")).toContainText("1. DB-Server");
  await expect(page.getByText("Marked healthy: Internal Wiki.")).toBeVisible();
  await expect(region(page, "Metrics").getByRole("img")).toHaveCount(2);
  await expectFitted(page);
  await expectSound(page);
  const { data: started } = await elsewhere(page, "/investigations?per_page=100");
  expect(started.filter((each: { healthy: unknown[] }) => each.healthy.length)).toHaveLength(1);
});

test("traces and logs come from several files, and a verdict that is not clear reads as a guess", async ({ page }) => {
  const csv = (name: string, ...rows: string[]) => ({
    name,
    mimeType: "text/csv",
    buffer: Buffer.from(rows.join("\n")),
  });
  const ago = (minutes: number) => 1793872800 - 60 * minutes;
  await signIn(page, "/investigate");
  await page.getByLabel("Payroll is alerting").check();
  await page.getByText("metrics from a file").click();
  await page
    .getByLabel("Traces:")
    .setInputFiles(
      csv(
        "t.csv",
        "trace,span,parent,node,operation,start,duration",
        `t1,a,,Payroll,pay,${ago(9)},0.1`,
        `t1,b,a,Ledger,get,${ago(9)},0.1`,
      ),
    );
  await page
    .getByLabel("Logs:")
    .setInputFiles([
      csv("calm.csv", "node,time,message", `DB-Server,${ago(70)},INFO checkpoint`, `Kiosk,${ago(70)},INFO up`),
      csv("bad.csv", "node,time,message", `DB-Server,${ago(10)},FATAL could not write block 7`),
    ]);
  await button(page, "Investigate").click();
  await expect(page.getByText("FATAL could not write block 7")).toBeVisible();
  await expect(page.getByText(/The traces have 1 name .* Ledger/)).toBeVisible();
  await expect(page.getByText(/The logs have 1 name .* Kiosk/)).toBeVisible();

  // The same report under each verdict, since only the wording is tested here.
  let verdict: string | null = null;
  await page.route("**/api/investigations/*", async (route) => {
    const json = await (await route.fetch()).json();
    const [cause] = json.data.report.causes;
    cause.evidence = [{ ...cause.evidence[0], source: "trace", id: "4bf92f3577b34da6" }];
    Object.assign(json.data.report, { verdict, summary: "In short.", next_checks: ["Look at the disk."] });
    await route.fulfill({ json });
  });
  for (verdict of [null, "weak"]) {
    await page.reload();
    await expect(region(page, "Verdict")).toContainText(`${verdict ?? "none recorded"} In short.`);
    await expect(region(page, "What would settle it")).toContainText("Look at the disk.");
    await expect(region(page, "Guesses at the cause")).toContainText(/1\. DB-Server.*id 4bf92f3577b34da6/);
    await expect(region(page, "Proposed plan")).toContainText("If it is DB-Server:");
    await expect(page.getByText("A guess. If it is DB-Server:")).toBeVisible();
  }
  await expectSound(page);
  verdict = "nothing_found";
  await page.reload();
  await expect(region(page, "Verdict")).toContainText("nothing found");
  await expect(page.getByText("No cause was found, so no impact is drawn.")).toBeVisible();
  await expect(page.getByRole("region", { name: /Guesses|Likely|Proposed plan/ })).toHaveCount(0);
  await expectSound(page);
});

test("an incident shows its timeline and finding, and is resolved with its cause", async ({ page }) => {
  await elsewhere(page, "/alerts", { node: "CRM", summary: "Slow pages" });
  await signIn(page, "/");
  await page.getByRole("link", { name: /^Open incidents 1/ }).click();
  await link(page, "CRM: Slow pages").click();
  await expect(region(page, "Timeline")).toContainText("An investigation began.");
  await expect(region(page, "Alerts")).toContainText("firing");
  await expectSound(page);
  await act(page, button(page, "Resolve"), { "The confirmed cause": "A full disk" }, "Resolve");
  await expect(region(page, "Details")).toContainText(/resolved.*A full disk/);
});

test("an incident is acknowledged from the list, graded, assigned, split and reviewed", async ({ page }) => {
  const alerts = (status: string) =>
    ["Disk <b>full</b>", "Fan stopped"].map((alertname) => ({ status, labels: { alertname, asset: "AP-00009" } }));
  await elsewhere(page, "/alerts", { alerts: alerts("firing") });
  await signIn(page, "/records/incidents?status=open");
  await act(page, button(page.getByRole("row", { name: /Disk/ }), "Acknowledge"), {}, "Acknowledge");
  await link(page, "AP-00009: Disk <b>full</b>").click();
  await act(page, button(page, "Severity"), { Severity: "critical" }, "Save");
  await act(page, button(page, "Assign"), { Assignee: "Kwame Mensah" }, "Assign");
  await expect(region(page, "Response")).toContainText(
    /critical Incident \d+ is assigned to Kwame Mensah. Acknowledged by/,
  );

  await button(page, "Draft a review").click();
  await expect(dialog(page)).toContainText("Nobody has confirmed a cause.");
  await expect(dialog(page).getByRole("heading", { name: /Review of incident.*Disk <b>full<\/b>/ })).toBeVisible();
  await expectSound(page);
  const [download] = await Promise.all([page.waitForEvent("download"), button(page, "Download").click()]);
  expect(download.suggestedFilename()).toMatch(/^incident-\d+-review\.md$/);
  await button(dialog(page), "Close").click();

  await page.getByRole("checkbox", { name: /Fan stopped/ }).check();
  await act(page, button(page, "Split off 1 alert"), {}, "Split");
  await expect(page.getByRole("heading", { level: 1 })).toContainText("AP-00009: Fan stopped");
  await expect(region(page, "Timeline")).toContainText(/split it from incident \d+/);
  await expect(region(page, "Alerts")).not.toContainText("Disk");
  await page.setViewportSize(PHONE);
  await expectSound(page);
  await elsewhere(page, "/alerts", { alerts: alerts("resolved") });
});

test("an admin sees why a webhook is off, and switches it on", async ({ page }) => {
  await signIn(page, "/admin/channels", ADMIN);
  await elsewhere(page, "/channels", { name: "old", type: "webhook", address: `${HOOK}/gone` });
  await elsewhere(page, "/channels/old/test", {});
  await expect(async () => {
    await page.reload();
    await expect(region(page, "Channels")).toContainText(/Switched off since .* answered 410/, { timeout: 2000 });
  }).toPass();
  await expectSound(page);
  await act(page, button(page, "Switch on"), {}, "Switch on");
  await expect(told(page)).toContainText("The channel is switched on.");
  await expect(region(page, "Channels")).not.toContainText("Switched off");
  await elsewhere(page, "/channels/old", undefined, "DELETE");
});

test("an admin sets up a source, a channel, a schedule and a token", async ({ page }) => {
  await signIn(page, "/admin", ADMIN);
  await act(
    page,
    button(page, "Add"),
    { Name: "snipe", Type: "snipe-it", Address: SOURCE, Token: SOURCE_SECRET },
    "Add",
  );
  await act(page, button(page, "Sync"), {}, "Review");
  await expect(dialog(page)).toContainText("1 to create");
  await button(dialog(page), "Sync").click();
  await expect(told(page)).toContainText("Synced.");
  await expectSound(page);

  await link(page, "Channels").click();
  await act(page, button(page, "Add"), { Name: "ops", Address: HOOK });
  await dialog(page).getByLabel("Incidents").check();
  await button(dialog(page), "Add").click();
  await expect(page.getByLabel("Copy this secret")).toHaveValue(/^whsec_/);
  await act(page, button(page, "Send a test"), {}, "Send a test");
  await expect(told(page)).toContainText("It was delivered.");
  await link(page, "Schedules").click();
  await act(page, button(page, "Add"), { Prompt: "What is overdue?", When: "Every Friday", Channel: "ops" }, "Add");
  await act(page, button(page, "Edit"), { At: "17:30" }, "Save");
  await expect(region(page, "Scheduled prompts")).toContainText("What is overdue?Every Friday at 17:30, to ops");
  await link(page, "Jobs").click();
  await expect(region(page, "Jobs")).toContainText("succeeded");
  await expectSound(page);

  await link(page, "Tokens").click();
  await act(page, button(page, "Add"), { Name: "temp" }, "Add");
  const secret = await page.getByLabel("Copy this secret").inputValue();
  await act(page, button(page, "Settings"), { "Access token": secret }, "Save");
  await expect(page.getByRole("banner")).toContainText("temp · viewer");
  await elsewhere(page, "/tokens/temp", undefined, "DELETE");
  await go(page, "Inventory");
  await expect(dialog(page)).toContainText("revoked");
  await expect(page.getByRole("banner")).not.toContainText("temp");
  await act(page, dialog(page).getByRole("heading"), { "Access token": ADMIN }, "Save");
  await button(page, "Sign out").click();
  await expect(page.getByText("You are not signed in")).toBeVisible();
  expect(await page.evaluate(() => sessionStorage.length)).toBe(0);
});
