/** "ok", or the code of the error that the call ended in. */
export function codeOf(call: Promise<unknown>): Promise<string> {
  return call.then(
    () => "ok",
    ({ code }) => code,
  );
}
