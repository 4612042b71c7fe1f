import { DBOS } from "@dbos-inc/dbos-sdk";
import pg from "pg";
import { type Message, runTurn } from "../agent.ts";
import { serveTurns, type Turn } from "../front.ts";
import { readSettings } from "../settings.ts";

const { databaseUrl } = readSettings<{ databaseUrl: string }>();
const pool = new pg.Pool({ connectionString: databaseUrl });
await pool.query(`
  create table turns (id bigserial, key text primary key, session text not null, messages json not null);
  create index on turns (session, id)`);

async function history(session: string): Promise<Message[]> {
  const text = "select messages from turns where session = $1 order by id";
  const { rows } = await pool.query<{ messages: Message[] }>({ name: "history", text, values: [session] });
  return rows.flatMap((row) => row.messages);
}

async function save({ key, session }: Turn, messages: Message[]): Promise<void> {
  const text = "insert into turns (key, session, messages) values ($1, $2, $3) on conflict do nothing";
  await pool.query({ name: "save", text, values: [key, session, JSON.stringify(messages)] });
}

/** Tells a caller that its turn is saved. Waiting on the workflow's handle would poll the database instead. */
const onSaved = new Map<string, () => void>();

const step = <Result>(name: string, work: () => Promise<Result>) => DBOS.runStep(work, { name });

const workflow = DBOS.registerWorkflow(
  async (turn: Turn) => {
    const added = await runTurn(turn, () => history(turn.session), step);
    await step("save", () => save(turn, added));
    onSaved.get(turn.key)?.();
    return added.at(-1)?.content;
  },
  { name: "turn" },
);

DBOS.setConfig({ name: "bench", systemDatabaseUrl: databaseUrl, enableOTLP: false, logLevel: "warn" });
await DBOS.launch();
await DBOS.registerQueue("turns", { partitionConcurrency: 1, minPollingIntervalMs: 10 });

serveTurns(async (turn) => {
  const saved = new Promise<void>((resolve) => onSaved.set(turn.key, resolve));
  const enqueueOptions = { queuePartitionKey: turn.session };
  await DBOS.startWorkflow(workflow, { workflowID: turn.key, queueName: "turns", enqueueOptions })(turn);
  await saved;
  onSaved.delete(turn.key);
});
