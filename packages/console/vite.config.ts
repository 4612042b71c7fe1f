import { defineConfig } from "vite";

export default defineConfig({
  build: {
    // Never inline assets, because the Content-Security-Policy forbids data: URLs.
    assetsInlineLimit: 0,
    // The first browser versions that support light-dark(), on which the themes depend.
    target: ["chrome123", "firefox120", "safari17.5"],
    license: { fileName: "assets/licenses.txt" },
    chunkSizeWarningLimit: 1000,
    rolldownOptions: { checks: { moduleLevelDirective: false } },
  },
  server: { proxy: { "^/(api|auth)/": process.env.TURNPIKE_URL || "http://127.0.0.1:7400" } },
});
