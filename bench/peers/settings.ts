export type AppSettings = {
  port: number;
  modelOrigin: string;
  /** Whether the agent has the `clock` tool. */
  tool: boolean;
};

/** The settings that the harness started this app with. */
export const readSettings = <More = unknown>(): AppSettings & More => JSON.parse(process.argv[2] ?? "");
