import { retry } from "@turnpike/concurrency";
import { describeError, TurnpikeError } from "@turnpike/contracts/error";
import type { Inbound } from "@turnpike/contracts/inbound";
import { textOf } from "@turnpike/contracts/parts";
import { storeMedia } from "@turnpike/event-store";
import { formatOfMessage } from "@turnpike/event-store/format";
import { type Address, isFull } from "@turnpike/nats";
import { faultPoint, forCaller, type ServiceContext } from "@turnpike/service-kit";
import { isCommand } from "@turnpike/session";
import { allowedNames } from "@turnpike/tenancy";
import type { Destination } from "./destination.ts";
import { transcribe } from "./transcribe.ts";

/** Long enough for a NATS cluster to elect a leader. */
const STORE_TIMEOUT_MS = 10_000;

/**
 * Stores a message for a hosted agent in the inbox, and returns its sequence there. Throws if the tenant or the caller is past a limit.
 * If NATS stored a try but its confirmation was lost, the message is stored twice, and the session ignores the repeat.
 * `alongside` runs at the same time as each try, once the limits have let the message in.
 */
export async function store(
  context: ServiceContext,
  { address, session }: Destination,
  given: Inbound,
  alongside?: () => Promise<void>,
): Promise<number> {
  const { bus, limits } = context;
  const received = withPlainTextMarked(withTenantsPlans(context, address, given));
  let message = received;
  let isLetIn = endsWork(message);

  async function tryToStore(): Promise<number> {
    if (!isLetIn) {
      if (!isOverheard(message)) await limits.admit(address.tenant, message.sender?.isKey ? message.sender.id : "");
      await limits.reserve(address.tenant);
      isLetIn = true;
      if (context.config().transcription) message = await withTranscripts(context, { address, session }, received);
    }
    const value = await withStoredMedia(bus, address, message);
    const item = { format: formatOfMessage(value, session), session, input: { $case: "message", value } } as const;
    const [, sequence] = await Promise.all([alongside?.(), bus.inbox.push(address, item)]);
    faultPoint("ingress.after-store");
    limits.stored(sequence);
    // A runner that is at capacity pulls nothing from the inbox, so it has to be told of a stop.
    if (isStop(message)) bus.live.notify("runners", { ...address, cancelled: [] });
    return sequence;
  }

  faultPoint("ingress.before-store");
  try {
    return await retry(tryToStore, { timeoutMs: STORE_TIMEOUT_MS, shouldRetry: isTransient });
  } catch (cause) {
    if (!isTransient(cause)) throw forCaller(cause, context);
    const text = `NATS did not confirm the message (${describeError(cause)}). Send it again with the same idempotency key.`;
    throw new TurnpikeError("unavailable", "not_stored", text, { cause });
  }
}

/** Narrows the plans that the sender may choose to those of its tenant, which hold in chats too. */
function withTenantsPlans({ config }: ServiceContext, { tenant }: Address, message: Inbound): Inbound {
  const own = message.plans?.names;
  const names = allowedNames(config(), { tenant, limits: { plans: own } }, "plans");
  return !names || names === own ? message : { ...message, plans: { names } };
}

/** Marks text that is not wholly a command, such as "/stop charging my card", so that it goes to the model. */
function withPlainTextMarked(message: Inbound): Inbound {
  const { action } = message;
  if (action?.$case !== "say" || action.value.literal || isCommand(action.value.parts)) return message;
  return { ...message, action: { ...action, value: { ...action.value, literal: true } } };
}

function isTransient(error: unknown): boolean {
  return !(error instanceof TurnpikeError || isFull(error));
}

/** Whether the message is a stop, or an approval or tool result that a turn waits for. Limits do not apply to those. */
function endsWork({ action }: Inbound): boolean {
  if (action?.$case !== "say") return ["stop", "approval", "result"].includes(action?.$case ?? "");
  // With a file, the text is a caption and not a command.
  if (action.value.attachments) return false;
  return !action.value.literal && /^\s{0,8}\/(stop|approve|deny)\b.{0,1000}$/is.test(textOf(action.value.parts));
}

/**
 * Whether this is a group message that was not addressed to the agent. It starts no turn, so it does not count as a
 * request and is stored even when the budget is spent. The agent then has it as context once the budget renews.
 */
function isOverheard({ action }: Inbound): boolean {
  return action?.$case === "say" && action.value.overheard === true;
}

function isStop({ action }: Inbound): boolean {
  if (action?.$case !== "say") return action?.$case === "stop";
  return !action.value.literal && /^\s{0,8}\/stop/i.test(textOf(action.value.parts));
}

async function withTranscripts(context: ServiceContext, to: Destination, message: Inbound): Promise<Inbound> {
  const { action } = message;
  if (action?.$case !== "say") return message;
  const parts = await Promise.all(
    action.value.parts.map((part) => transcribe(context, to, message.sender, part, action.value.labels)),
  );
  return { ...message, action: { ...action, value: { ...action.value, parts } } };
}

/** The media of a waiting call's result stay in the message. turn-runner stores them once the hooks have passed it. */
async function withStoredMedia(bus: ServiceContext["bus"], address: Address, message: Inbound): Promise<Inbound> {
  const { action } = message;
  if (action?.$case !== "say") return message;
  const say = { ...action.value, parts: await storeMedia(bus, address, action.value.parts) };
  if (say.history) {
    const nodes = [];
    for (const node of say.history.nodes) {
      const parts = await storeMedia(bus, address, node.message?.parts ?? []);
      nodes.push({ ...node, message: node.message && { ...node.message, parts } });
    }
    say.history = { ...say.history, nodes };
  }
  return { ...message, action: { ...action, value: say } };
}
