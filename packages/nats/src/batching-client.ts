import { type ApiError, JetStreamApiCodes, JetStreamApiError } from "@nats-io/jetstream";
import {
  ClosedConnectionError,
  createInbox,
  headers,
  type Msg,
  type MsgHdrs,
  type NatsConnection,
  NoRespondersError,
  TimeoutError,
} from "@nats-io/transport-node";
import { GroupCommit, type StoreReply, type Transport } from "./group-commit.ts";
import { InFlight } from "./in-flight.ts";
import { SyncTime } from "./sync-time.ts";

export interface StoreOptions {
  /** The write is refused unless this is the subject's newest sequence. */
  readonly expect?: { readonly lastSubjectSequence: number };
  /** Within two minutes, a stream stores one message with this id. */
  readonly msgID?: string;
  readonly headers?: MsgHdrs;
}

/** A message as a stream holds it. */
export interface StoredMessage {
  readonly subject: string;
  readonly sequence: number;
  readonly data: Uint8Array;
  readonly headers: MsgHdrs | undefined;
}

interface Request {
  readonly subject: string;
  readonly body: Uint8Array | string | undefined;
  readonly headers?: MsgHdrs | undefined;
}

interface PendingRequest {
  onReply(reply: Msg): void;
  onTimeout?(): void;
  /** How many timeout sweeps had run when the request was made. */
  readonly sweep: number;
}

const NO_RESPONDERS = 503;
const SWEEP_MS = 1000;
const SWEEPS_TO_WAIT = 3;

/**
 * A client for the NATS requests that every turn makes. The NATS library's own helpers write to the socket, and create
 * a timer and an error, once per request, which together cost more than the rest of the NATS work. This client sends
 * all the requests of one event loop iteration in one write, and uses one timer for all their timeouts.
 */
export class BatchingClient {
  readonly #connection: NatsConnection;
  readonly #inbox = createInbox();
  readonly #waiting = new InFlight<string, PendingRequest>();
  #outgoing: (() => void)[] = [];
  readonly #beforeFlush: (() => void)[] = [];
  readonly #groupsByStream = new Map<string, GroupCommit>();
  /** The groups that this process writes through, by `prefixOf` their subjects. */
  readonly #groupsByPrefix = new Map<string, GroupCommit>();
  readonly #transport: Transport = {
    syncTime: new SyncTime(),
    publish: ({ subject, body, headers: fields }) => this.#connection.publish(subject, body, { headers: fields }),
    request: (message, resolve, reject) => this.#request(message, resolve, reject),
    read: (stream, query) => this.read(stream, query),
    requestFlush: () => this.soon(() => {}),
  };
  #replies = 0;
  #sweeps = 0;

  constructor(connection: NatsConnection) {
    this.#connection = connection;
    connection.subscribe(`${this.#inbox}.*`, {
      callback: (error, reply) => {
        if (!error) this.#waiting.get(reply.subject)?.onReply(reply);
      },
    });
    const sweeping = setInterval(() => this.#expire(++this.#sweeps - SWEEPS_TO_WAIT), SWEEP_MS).unref();
    void connection.closed().then(() => {
      clearInterval(sweeping);
      this.#expire(Infinity);
    });
  }

  /** Runs `use` at the end of this event loop iteration, in the order of the calls, so that writes are batched. */
  soon(use: () => void): void {
    if (this.#outgoing.push(use) === 1) setImmediate(() => this.flush());
  }

  /** Runs just before the next socket write, so that the requests it makes are the last in that write. */
  beforeFlush(prepare: () => void): void {
    this.#beforeFlush.push(prepare);
    this.soon(() => {});
  }

  flush(): void {
    for (const prepare of this.#beforeFlush.splice(0)) prepare();
    const outgoing = this.#outgoing;
    this.#outgoing = [];
    if (!this.#connection.isClosed()) for (const use of outgoing) use();
    for (const group of this.#groupsByPrefix.values()) group.flush();
  }

  /** Like `flush`, but it also sends the writes that wait for their disk. Call it before closing the connection. */
  drain(): void {
    this.flush();
    for (const group of this.#groupsByPrefix.values()) group.drain();
  }

  /** Returns a new reply subject. Its messages go to `onReply` until `forget` is called with it. */
  listen(onReply: (reply: Msg) => void, onTimeout?: () => void): string {
    const subject = `${this.#inbox}.${this.#replies++}`;
    this.#waiting.set(subject, { onReply, onTimeout, sweep: this.#sweeps });
    return subject;
  }

  forget(subject: string): void {
    this.#waiting.delete(subject);
  }

  /**
   * Has the writes to a stream share their syncs from now on. All of its subjects must start with the same two tokens,
   * and whoever is sent its messages must ask `whenSynced` before acting on them.
   */
  groupWrites(stream: string, subjects: string): void {
    this.#groupsByPrefix.set(prefixOf(subjects), this.#groupOf(stream));
  }

  /** See `GroupCommit.whenSynced`. */
  whenSynced(stream: string, sequence: number, fields: MsgHdrs | undefined): Promise<void> | undefined {
    return fields && this.#groupOf(stream).whenSynced(sequence, fields);
  }

  /** Resolves with the message's sequence once its stream has stored it. */
  store(subject: string, body: Uint8Array | undefined, options: StoreOptions): Promise<number> {
    return new Promise((resolve, reject) => {
      const { expect, msgID } = options;
      const expected = expect?.lastSubjectSequence;
      const fields = options.headers ?? (expect || msgID ? headers() : undefined);
      if (expect) fields?.append("Nats-Expected-Last-Subject-Sequence", String(expected));
      if (msgID) fields?.append("Nats-Msg-Id", msgID);
      const write = { subject, body, headers: fields, expected, queuedAt: performance.now(), resolve, reject };
      const group = this.#groupsByPrefix.get(prefixOf(subject));
      if (group) group.add(write);
      else this.#requestSoon<StoreReply>(write, ({ seq }) => resolve(seq), reject);
    });
  }

  /** Reads a message from the stream's leader. */
  async read(stream: string, query: object): Promise<StoredMessage | undefined> {
    type Answer = { message: { subject: string; seq: number; data?: string; hdrs?: string } };
    const request = { subject: `$JS.API.STREAM.MSG.GET.${stream}`, body: JSON.stringify(query) };
    const answer = await new Promise<Answer | undefined>((resolve, reject) => {
      const onError = (error: ApiError) =>
        error.err_code === JetStreamApiCodes.NoMessageFound ? resolve(undefined) : reject(new JetStreamApiError(error));
      this.#requestSoon(request, resolve, reject, onError);
    });
    if (!answer) return undefined;
    const { subject, seq, data = "", hdrs } = answer.message;
    const fields = hdrs ? parseHeaders(Buffer.from(hdrs, "base64").toString()) : undefined;
    return { subject, sequence: seq, data: Buffer.from(data, "base64"), headers: fields };
  }

  #groupOf(stream: string): GroupCommit {
    let group = this.#groupsByStream.get(stream);
    if (!group) {
      group = new GroupCommit(stream, this.#transport);
      this.#groupsByStream.set(stream, group);
    }
    return group;
  }

  #requestSoon<Answer>(
    request: Request,
    resolve: (answer: Answer) => void,
    reject: (error: unknown) => void,
    onApiError?: (error: ApiError) => void,
  ): void {
    if (this.#connection.isClosed()) reject(new ClosedConnectionError());
    else this.soon(() => this.#request(request, resolve, reject, onApiError));
  }

  #request<Answer>(
    { subject, body, headers: fields }: Request,
    resolve: (answer: Answer) => void,
    reject: (error: unknown) => void,
    onApiError = (error: ApiError) => reject(new JetStreamApiError(error)),
  ): void {
    const onReply = (message: Msg) => {
      this.forget(reply);
      if (isUnanswered(message)) return reject(new NoRespondersError(subject));
      const answer = message.json<Answer & { error?: ApiError }>();
      if (answer.error) onApiError(answer.error);
      else resolve(answer);
    };
    const reply = this.listen(onReply, () => reject(new TimeoutError()));
    try {
      this.#connection.publish(subject, body, { reply, headers: fields });
    } catch (error) {
      this.forget(reply);
      reject(error);
    }
  }

  #expire(beforeSweep: number): void {
    for (const [subject, { sweep, onTimeout }] of this.#waiting) {
      if (sweep >= beforeSweep) return;
      if (!onTimeout) continue;
      this.forget(subject);
      onTimeout();
    }
  }
}

/** The first two tokens of a subject, such as "tp.log". */
function prefixOf(subject: string): string {
  return subject.slice(0, subject.indexOf(".", subject.indexOf(".") + 1));
}

/** The first line names the protocol, and each later one is `Name: value`. */
function parseHeaders(text: string): MsgHdrs {
  const fields = headers();
  for (const line of text.split("\r\n").slice(1)) {
    const colon = line.indexOf(":");
    if (colon > 0) fields.append(line.slice(0, colon), line.slice(colon + 1).trim());
  }
  return fields;
}

/** Whether this is the "no responders" reply that the server sends when nobody is subscribed to the subject. */
export function isUnanswered(reply: Msg): boolean {
  return reply.data.length === 0 && reply.headers?.code === NO_RESPONDERS;
}
