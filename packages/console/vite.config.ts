import { defineConfig } from "vite";

export default defineConfig({
  build: {
    // The Content-Security-Policy allows no data: URL.
    assetsInlineLimit: 0,
    // The first versions with light-dark(), which the themes are made of.
    target: ["chrome123", "firefox120", "safari17.5"],
    license: { fileName: "assets/licenses.txt" },
    chunkSizeWarningLimit: 1000,
    rolldownOptions: { checks: { moduleLevelDirective: false } },
  },
  server: { proxy: { "/api": process.env.TURNPIKE_URL || "http://127.0.0.1:7400" } },
});
