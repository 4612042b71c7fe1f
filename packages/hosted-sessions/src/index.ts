// Storing a message for a hosted agent's session, and following the session until the message has its outcome.

export { declaredTools } from "./caller-tools.ts";
export { formatCursor, parseCursor } from "./cursor.ts";
export { type Destination, existingSession, namedSession, unknownSession } from "./destination.ts";
export { Feed } from "./feed.ts";
export { Narrator } from "./narrator.ts";
export { errorOf, outcomeOf } from "./outcome.ts";
export { type Action, checkMedia, converse, sayAction, send } from "./send.ts";
export { store } from "./store.ts";
export { transcribe } from "./transcribe.ts";
export { narrate, watch } from "./watch.ts";
