export { amountOf, dayOf } from "./ledger/amount.ts";
export { backfillLedger } from "./ledger/backfill.ts";
export { Ledger, type OpenCharge } from "./ledger/ledger.ts";
