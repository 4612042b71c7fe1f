import { parseArgs } from "node:util";
import { setUp } from "./checkout.ts";

const { values } = parseArgs({ options: { build: { type: "boolean", default: false } } });
try {
  await setUp(values);
} catch (error) {
  console.error(`Could not set up the checkout: ${(error as Error).message}`);
  process.exitCode = 1;
}
