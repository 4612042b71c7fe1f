import { z } from "zod";
import { type ConfigProblem, httpUrl, name, named, repeats, section } from "../shapes.ts";
import { platformId } from "./bindings.ts";
import { modelProblem, type Providers } from "./providers.ts";

const secret = z.string().trim().min(1);
const apiRoot = (url: string) => httpUrl.transform((root) => root.replace(/\/+$/, "")).default(url);
/** User ids, or "*" for anyone. */
const people = z.array(platformId.refine((id) => !id.startsWith("@"), "expected a user's id; a name can change hands"));

const access = {
  tenant: name.default("default"),
  /** Who may write in a direct chat without pairing. */
  allowFrom: people.default([]),
  /** Whether anyone else is sent a pairing code. If false, they are ignored. */
  pairing: z.boolean().default(true),
  /** The groups to listen to, keyed by the group's id, its Discord server's id, or "*". */
  groups: z
    .record(z.string(), section({ requireMention: z.boolean().default(true), allowFrom: people.default(["*"]) }))
    .transform((groups) => new Map(Object.entries(groups)))
    .prefault({}),
  /** Whether an answer is shown while it is being written. */
  stream: z.boolean().default(true),
};

const telegram = {
  ...access,
  token: secret,
  apiRoot: apiRoot("https://api.telegram.org"),
  webhook: section({
    url: z.url({ protocol: /^https$/, error: "Telegram calls only https addresses" }),
    secret: secret.regex(/^[\w-]{1,256}$/, "Telegram takes up to 256 letters, digits, hyphens and underscores"),
  }).optional(),
};

const slack = {
  ...access,
  token: secret,
  apiRoot: apiRoot("https://slack.com/api"),
  /** For Socket Mode. */
  appToken: secret.optional(),
  /** For the Events API. */
  signingSecret: secret.optional(),
};

const discord = { ...access, token: secret, apiRoot: apiRoot("https://discord.com/api") };

/**
 * The schema of one platform. Its top-level keys configure the default account, and `accounts` holds any others, which
 * inherit nothing from the default.
 */
function platform<Shape extends z.ZodRawShape>(shape: Shape) {
  type Accounts = Record<string, z.output<z.ZodObject<Shape>>>;
  const accounts = named(section(shape));
  return z
    .looseObject({})
    .transform((written, context): Accounts => {
      const hasDefault = Object.keys(written).some((key) => key !== "accounts");
      const { data, error } = section(hasDefault ? { ...shape, accounts } : { accounts }).safeParse(written);
      for (const { path, message } of error?.issues ?? []) context.addIssue({ code: "custom", path, message });
      const { accounts: others = {}, ...own } = (data ?? {}) as { accounts?: Accounts };
      if (hasDefault && "default" in others) {
        context.addIssue({ code: "custom", path: ["accounts", "default"], message: "the keys above are that account" });
      }
      return Object.assign(others, hasDefault && { default: own });
    })
    .prefault({});
}

export const channels = section({
  telegram: platform(telegram),
  slack: platform(slack),
  discord: platform(discord),
}).prefault({});

/** Turns recordings into text, through a provider's `/audio/transcriptions`. */
export const transcription = section({ model: z.string(), language: z.string().min(2).optional() }).optional();

export type ChannelsConfig = z.output<typeof channels>;
export type Platform = keyof ChannelsConfig;
export type ChatAccount<Name extends Platform = Platform> = ChannelsConfig[Name][string];

/** The names of the accounts of each platform that has any. */
export function accountsOf(channels: ChannelsConfig): Record<string, string[]> {
  const names = Object.entries(channels).map(([channel, accounts]) => [channel, Object.keys(accounts)] as const);
  return Object.fromEntries(names.filter(([, ids]) => ids.length > 0));
}

export function* checkChannels(config: {
  channels: ChannelsConfig;
  transcription?: z.output<typeof transcription>;
  providers: Providers;
}): Iterable<ConfigProblem> {
  const pathOf = (channel: string, id: string) => ["channels", channel, ...(id === "default" ? [] : ["accounts", id])];
  for (const [channel, accounts] of Object.entries(config.channels)) {
    for (const [[id], [owner]] of repeats(Object.entries<ChatAccount>(accounts), ([, { token }]) => token)) {
      yield { path: [...pathOf(channel, id), "token"], message: `is also the token of "${owner}"` };
    }
  }
  for (const [id, { appToken, signingSecret }] of Object.entries(config.channels.slack)) {
    if ((appToken === undefined) !== (signingSecret === undefined)) continue;
    const message = 'give either "appToken", for Socket Mode, or "signingSecret", for the Events API';
    yield { path: pathOf("slack", id), message };
  }
  const message = config.transcription && modelProblem(config, config.transcription.model);
  if (message) yield { path: ["transcription", "model"], message };
}
