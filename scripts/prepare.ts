// npm runs this before it packs the checkout, and before it installs from a git URL.
import { setUp } from "./checkout.ts";

// A `pnpm install` runs it too, and has no use for a bundle.
if (!process.env.npm_config_user_agent?.startsWith("pnpm/")) {
  await setUp({ build: true });
  await import("./bundle.ts");
  await import("./bundle-client.ts");
}
