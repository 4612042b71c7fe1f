export { Backoff, type BackoffOptions, backoffDelayMs } from "./backoff.ts";
export { KeyedMutex } from "./keyed-mutex.ts";
export { type Lazy, lazy } from "./lazy.ts";
export { type RetryOptions, retry } from "./retry.ts";
export { takeToken } from "./token-bucket.ts";
