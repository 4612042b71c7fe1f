import assert from "node:assert";
import { parseConfig } from "@turnpike/config";
import { Commit, type Event } from "@turnpike/contracts/event";
import { openProjections } from "@turnpike/projections";
import { CATCH_UP_SUBJECT, LIVE, openDatabase, readCursor, STAGING, sideSchemas } from "@turnpike/projections/store";
import { openContext, type ServiceContext } from "@turnpike/service-kit";
import { backfillLedger } from "@turnpike/tenancy";
import { startTestNats, startTestPostgres } from "@turnpike/testkit";
import { afterAll, vi } from "vitest";
import { startProjector } from "./projector.ts";

type Kind = NonNullable<Event["kind"]>;

/** An event, from as few of its fields as a test cares about. */
export function event($case: Kind["$case"], value: object = {}): Event {
  return { kind: { $case, value } as Kind };
}

/** NATS, Postgres, a projector and a reader, for the tests of one file. */
export async function startRig() {
  const [nats, postgres] = await Promise.all([startTestNats(), startTestPostgres()]);
  const config = parseConfig({});
  const databaseUrl = await postgres.createDatabase();
  const context = await openContext({ config: () => config, natsUrl: nats.url, databaseUrl, logLevel: "silent" });
  // Otherwise the projector could take the first commits of a test for those of an earlier release.
  await backfillLedger(context.bus);
  const rig = {
    ...{ nats, postgres, databaseUrl, context },
    projector: await startProjector(context),
    projections: openProjections(context),
    async append(sessionId: string, events: Event[], more: Partial<Commit> = {}) {
      const { log } = context.bus;
      const commit = Commit.create({ tenant: "default", sessionId, events, ...more });
      const sequence = await log.append({ ...commit, previous: (await log.head(commit))?.sequence ?? 0 });
      assert(sequence, `Another commit of ${sessionId} came first.`);
      return sequence;
    },
    /** Resolves once the live tables hold the whole log, with the default tenant's newest session. */
    async caughtUp() {
      const listed = await rig.projections.list(
        { tenant: "default" },
        {
          agent: "",
          name: "",
          limit: 1,
          pageToken: "",
          user: "",
          tags: {},
        },
      );
      const { log, nats } = context.bus;
      const head = await log.lastSequence();
      await using sql = openDatabase(databaseUrl, { max: 1 });
      await vi.waitUntil(
        async () => {
          nats.connection.publish(CATCH_UP_SUBJECT);
          if ((await sideSchemas(sql)).includes(STAGING)) return false;
          return ((await readCursor(sql, LIVE, log.generation))?.sequence ?? -1) >= head;
        },
        { timeout: 50_000 },
      );
      return listed;
    },
    /** Does the work with no projector running. */
    async paused(work: (context: ServiceContext) => Promise<unknown>) {
      await rig.projector.stop();
      try {
        await work(context);
      } finally {
        rig.projector = await startProjector(context);
      }
    },
  };
  afterAll(async () => {
    await Promise.all([rig.projector.stop(), rig.projections.close()]);
    await context.bus.close();
    await Promise.all([nats.stop(), postgres.stop()]);
  });
  return rig;
}
