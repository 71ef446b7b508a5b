import tailwind from "@tailwindcss/vite";
import react from "@vitejs/plugin-react";
import { defineConfig } from "vitest/config";

export default defineConfig({
  plugins: [react(), tailwind()],
  build: {
    assetsDir: "static",
    assetsInlineLimit: 0,
    rolldownOptions: { checks: { moduleLevelDirective: false } },
  },
  // `npm run dev`, beside `assetpilot serve`.
  server: { proxy: { "/api": { target: "http://127.0.0.1:3000", changeOrigin: false } } },
  test: { include: ["src/**/*.test.ts"] },
});
