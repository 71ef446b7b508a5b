import { QueryClient, QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import { ApiError } from "./api/client";
import { App } from "./App";
import "./styles.css";
import { applyTheme } from "./ui/Settings";

const queries = new QueryClient({
  defaultOptions: {
    queries: {
      // A paused database answers 503 for up to a minute.
      retry: (failures, error) => (error instanceof ApiError ? error.status === 503 && failures < 15 : failures < 2),
      retryDelay: (failures) => Math.min(500 * 2 ** failures, 5000),
      refetchOnWindowFocus: false,
    },
  },
});

applyTheme();
createRoot(document.getElementById("root")!).render(
  <QueryClientProvider client={queries}>
    <App />
  </QueryClientProvider>,
);
