export { amountOf, dayOf } from "./ledger/amount.ts";
export { backfillLedger } from "./ledger/backfill.ts";
export { Ledger } from "./ledger/ledger.ts";
