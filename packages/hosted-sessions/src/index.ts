// Storing a message for a hosted agent's session, and following the session until the message has its outcome.

export { declaredTools } from "./caller-tools.ts";
export { formatCursor, parseCursor } from "./cursor.ts";
export { type Destination, existingSession, namedSession, unknownSession } from "./destination.ts";
export { errorOf, outcomeOf } from "./outcome.ts";
export { type Action, checkMedia, converse, sayAction, send } from "./send.ts";
export { store } from "./store.ts";
export { SessionSubscription } from "./subscription.ts";
export { transcribe } from "./transcribe.ts";
export { UpdateBuilder } from "./update-builder.ts";
export { buildUpdates, watch } from "./watch.ts";
