export { type Bus, connectBus } from "./bus.ts";
export { Control, type ControlSubscription, type Topic } from "./control.ts";
export { followTenant } from "./follow.ts";
export { appendLedgerEntry, LEDGER_ID, ledgerSubject } from "./ledger.ts";
export { isTombstone, LOG_STREAM, type StoredCommit } from "./log.ts";
export { countIn, lastSequenceIn, nextIn, type Scope, scopeKey } from "./scope.ts";
export { sendToInbox } from "./send-to-inbox.ts";
export { SessionStore, type SessionType, type StoredSession } from "./session-store.ts";
export { storeMedia } from "./store-media.ts";
