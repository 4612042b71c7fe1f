/** For a service's process. They were measured on Node 24's V8, and another may not know them. */
export const V8_FLAGS = process.versions.v8.startsWith("13.")
  ? [
      // Most of a turn's functions run once in it. By default a new replica is at full speed only after 12,000 turns.
      "--invocation-count-for-turbofan=400",
      // V8 otherwise marks the whole heap after every 64 MB of buffers, however short their lives. With long
      // requests that is a third of all CPU.
      "--external-memory-accounted-in-global-limit",
    ]
  : [];
