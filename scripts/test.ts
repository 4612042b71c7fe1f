// `npm test`. Arguments go to turbo: npm test -- --filter=@turnpike/config
import { globSync, readFileSync, rmSync } from "node:fs";
import { setUp } from "./checkout.ts";
import { pnpm, root } from "./pnpm.ts";
import { closingLine } from "./totals.ts";

const REPORT = ".turbo/test-report.json";
const reports = () => globSync([`*/${REPORT}`, `{packages,services}/*/${REPORT}`]);

const turbo = (...args: string[]) =>
  pnpm("exec", "turbo", "run", "--continue", "--concurrency=2", "--log-order=grouped", ...args).then(
    () => true,
    () => false,
  );

process.chdir(root);
await setUp({ build: true });

// Download any missing servers now, so that no test spends its time limit on a download.
const { startTestNats, startTestPostgres } = await import("../packages/testkit/src/index.ts");
await Promise.all([startTestNats, startTestPostgres].map(async (start) => (await start()).stop()));

for (const file of reports()) rmSync(file);
const checksPassed = await turbo("lint", "typecheck");
const vitestFlags = ["--passWithNoTests", "--reporter=default", "--reporter=json", `--outputFile.json=${REPORT}`];
const testsPassed = await turbo("test", ...process.argv.slice(2), "--", ...vitestFlags);

if (!checksPassed) console.log("Lint or the type check failed: see the top of this output.");
const results = reports().map((file) => JSON.parse(readFileSync(file, "utf8")));
console.log(closingLine(results, { checksPassed, testsPassed }));
process.exitCode = checksPassed && testsPassed ? 0 : 1;
