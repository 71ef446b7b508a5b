import { QueryClientProvider } from "@tanstack/react-query";
import { startTransition } from "react";
import { createRoot, type Root } from "react-dom/client";
import { meQuery } from "./api/client";
import { queries } from "./api/queries";
import { changes } from "./api/secrets";
import { openPage, watchSignIn } from "./api/signIn";
import { finishSignOn } from "./api/signOn";
import { App } from "./App";
import { kindsQuery } from "./records/kinds";
import { isOwnPage, OwnPages, prefetchPage } from "./routes";
import { applyTheme } from "./shell/Settings";
import { prefetchRest } from "./ui/code";
import "./styles.css";

// The second click of a double click lands on whatever has moved under the pointer, so it does nothing.
addEventListener(
  "click",
  (event) => {
    const control = (event.target as Element).closest("button, a");
    if (event.detail < 2 || !control || control.closest("[data-repeats]")) return;
    event.preventDefault();
    event.stopPropagation();
  },
  true,
);

function start() {
  watchSignIn();
  const root = createRoot(document.getElementById("root")!);
  // In a task of its own and then in slices, so that a slow phone keeps responding.
  const drawing = setTimeout(() => startTransition(() => draw(root)));
  changes.addEventListener("leaving", () => {
    clearTimeout(drawing);
    root.unmount();
  });
  void queries.prefetchQuery(meQuery);
  if (isOwnPage(location.pathname)) void OwnPages.prefetch();
  else {
    void queries.prefetchQuery(kindsQuery);
    prefetchPage(location.pathname);
  }
  for (const use of ["pointermove", "pointerdown", "keydown"]) addEventListener(use, prefetchForIt, { once: true });
}

/** An employee's phone has no use for the code of IT's pages. */
async function prefetchForIt() {
  const me = await queries.ensureQueryData(meQuery).catch(() => undefined);
  if (!me?.isEmployee) await prefetchRest();
}

function draw(root: Root) {
  root.render(
    <QueryClientProvider client={queries}>
      <App />
    </QueryClientProvider>,
  );
}

openPage();
applyTheme();
// With a top-level await, the bundler would split the first download into many files.
void finishSignOn().then(start);
