/** A NATS or Postgres server that a test has started. */
export interface TestServer {
  /** Carries the credentials. */
  url: string;
  /** Where its files are, unless it runs in a container. */
  dir?: string;
  /** Stops the server and keeps its data. */
  halt(): Promise<void>;
  /** Brings a halted server back on the same URL. */
  resume(): Promise<void>;
  /** Stops the server and removes its data. */
  stop(): Promise<void>;
}
