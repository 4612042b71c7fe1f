import type { Caller } from "@turnpike/tenancy";

export interface ApiCall {
  readonly caller: Caller;
  /** Aborts when the caller leaves. */
  readonly signal: AbortSignal;
}

export interface MessageType<Value> {
  encode(value: Value): { finish(): Uint8Array };
  decode(bytes: Uint8Array): Value;
  fromJSON(json: unknown): Value;
  toJSON(value: Value): unknown;
}

/** A service as ts-proto generates it. */
export interface ApiDefinition {
  readonly fullName: string;
  readonly methods: Record<
    string,
    { name: string; requestType: MessageType<unknown>; responseType: MessageType<unknown>; responseStream: boolean }
  >;
}

type ValueOf<Type> = Type extends MessageType<infer Value> ? Value : never;

/** One function per method. gRPC and `/api/` both call it. */
export type Handlers<Definition extends ApiDefinition> = {
  [Name in keyof Definition["methods"]]: (
    request: ValueOf<Definition["methods"][Name]["requestType"]>,
    call: ApiCall,
  ) => Definition["methods"][Name]["responseStream"] extends true
    ? AsyncIterable<ValueOf<Definition["methods"][Name]["responseType"]>>
    : Promise<ValueOf<Definition["methods"][Name]["responseType"]>>;
};
