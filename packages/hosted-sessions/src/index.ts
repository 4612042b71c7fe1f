// Storing a message for a hosted agent's session, and following the session until the message has its outcome.

export { ask, chat } from "./ask.ts";
export { declaredTools } from "./caller-tools.ts";
export { formatCursor, parseCursor } from "./cursor.ts";
export { AnswerDelivery, recordDelivery } from "./delivery.ts";
export { type Destination, existingSession, keyOfCaller, namedSession, requireAgentOf } from "./destination.ts";
export { fitMessage, fitUpdates } from "./fit-message.ts";
export type { Branch, PreviousAnswer } from "./history.ts";
export { checkedLabels, labelsFor, tagFault } from "./labels.ts";
export { BYTES_PER_NODE, checkMessageSize } from "./message-size.ts";
export { errorOf, outcomeOf } from "./outcome.ts";
export { orEarlierSession, reachesSession, requireOwnSession, sessionFor, unknownSession } from "./ownership.ts";
export { checkMedia, sayAction, type UserMessage } from "./say.ts";
export { type Action, converse, converseWith, inbound, send } from "./send.ts";
export { store } from "./store.ts";
export { SessionSubscription } from "./subscription.ts";
export { transcribe } from "./transcribe.ts";
export { UpdateBuilder, withoutRequestRecord } from "./update-builder.ts";
export { buildUpdates, watch } from "./watch.ts";
