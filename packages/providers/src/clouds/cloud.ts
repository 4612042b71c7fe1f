import type { Environment, ProtocolName, Providers } from "@turnpike/config";

/** What a cloud needs in order to say where a model is. */
export interface CloudSettings {
  /** The provider's name, for messages. */
  readonly name: string;
  readonly entry: Providers[string];
  readonly env: Environment;
  /** The name that is sent, and the name that says which model it is. They differ for a deployment or an ARN. */
  readonly model: string;
  readonly baseModel: string;
}

export interface CloudRoute {
  readonly baseUrl: string;
  readonly protocol: ProtocolName;
  /** Set if the model has another well-known provider's rules. */
  readonly vendor?: string;
  /** Whether the cloud charges what the model's maker does. */
  readonly hasListPrice?: boolean;
  readonly form?: CloudForm;
  /** Used when there is no API key. */
  readonly login: Login;
}

/** How a cloud's requests differ from their protocol's. It is plain data, because a step's record stores it. */
export interface CloudForm {
  /** The fields to set in the body. Null removes one. */
  readonly fields: Readonly<Record<string, string | null>>;
  /** The paths of a streamed and an unstreamed request, if they are not the protocol's own. */
  readonly paths?: { readonly streamed: string; readonly whole: string };
}

/** Changes a body into the form that its cloud wants. Returns the path, if it is not the protocol's own. */
export function adaptToCloud(body: Record<string, unknown>, form: CloudForm | undefined): string | undefined {
  if (!form) return undefined;
  for (const [name, value] of Object.entries(form.fields)) body[name] = value ?? undefined;
  return body.stream ? form.paths?.streamed : form.paths?.whole;
}

export interface Login {
  /** Logins with the same id share their credentials. */
  readonly id: string;
  /** Loads the cloud's library. */
  open(): Promise<Authorize>;
}

export interface UnsignedRequest {
  readonly url: URL;
  readonly method: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly body: unknown;
}

/** Returns the headers to send. The library behind it keeps its credentials, and renews them before they expire. */
export type Authorize = (request: UnsignedRequest) => Promise<Record<string, string>>;

/** Returns a model's route, or a message that says which setting is missing. */
export type Cloud = (settings: CloudSettings) => CloudRoute | string;

export const isClaude = (model: string) => /claude/i.test(model);

/** The first of these variables that is set. */
export const firstOf = (env: Environment, ...names: string[]) => names.map((name) => env[name]?.trim()).find(Boolean);

/** A cloud's address without the part that selects a protocol, which its portal often includes. */
export const rootOf = (address: string) => address.replace(/(\/(openai|anthropic))?(\/v1)?\/*$/, "");

/** A region or a project becomes part of a host or a path, so it must be a plain name. */
export const isPlainName = (text: string) => /^[a-z\d][a-z\d.:-]*$/.test(text);
