import { setTimeout as sleep } from "node:timers/promises";
import { describeError } from "@turnpike/contracts/error";
import { type LocalServer, startPostgres } from "@turnpike/dev-servers";
import { note } from "../output.ts";

const RESTART_PAUSE_MS = 1000;

/** Starts Postgres, and restarts it at the same address if it exits. `up` keeps running, since turns do not need it. */
export async function keepPostgres(dir: string): Promise<Pick<LocalServer, "url" | "stop">> {
  let server = await startPostgres({ dir });
  const { url } = server;
  let isWanted = true;
  let restarted = Promise.resolve();

  async function restart(ending: string): Promise<void> {
    note(`${ending}\nTurns go on while Postgres starts again.`);
    await sleep(RESTART_PAUSE_MS);
    server = await startPostgres({ dir, port: Number(new URL(url).port) });
    void server.exited.then(onExit);
  }

  function onExit(ending: string): void {
    if (!isWanted) return;
    restarted = restart(ending).catch((error: unknown) =>
      note(`${describeError(error)}\nTurns go on without Postgres. Sessions can be read again after a restart.`),
    );
  }

  void server.exited.then(onExit);
  return {
    url,
    async stop() {
      isWanted = false;
      await restarted;
      await server.stop();
    },
  };
}
