/** A NATS or Postgres server that a test has started. */
export interface TestServer {
  /** The server's URL, including the credentials. */
  url: string;
  /** The folder that holds the server's files. It is absent if the server runs in a container. */
  dir?: string;
  /** Stops the server and keeps its data. */
  halt(): Promise<void>;
  /** Brings a halted server back on the same URL. */
  resume(): Promise<void>;
  /** Stops the server and removes its data. */
  stop(): Promise<void>;
}
