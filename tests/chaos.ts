// npm run test:chaos -- [--seed N] [--turns N].  TURNPIKE_NATS_SERVER chooses the nats-server to run.
import { parseArgs } from "node:util";
import { chaos } from "./src/cluster/chaos.ts";

const { values } = parseArgs({
  options: { seed: { type: "string", default: "1" }, turns: { type: "string", default: "10000" } },
});
const { turns, faults } = await chaos({ seed: Number(values.seed), turns: Number(values.turns), report: console.log });
console.log(`Seed ${values.seed}: ${turns} turns under ${faults} faults, and the checker found nothing.`);
