import { invalid } from "@turnpike/service-kit";

/** Parses an id of the form `<session id>.<number>`. `whose` begins the error message, as in "A reply's". */
export function parseNumberedId(id: string, whose: string): { sessionId: string; number: number } {
  const [, sessionId, number] = /^(.+)\.(\d{1,9})$/.exec(id.trim()) ?? [];
  if (!sessionId) throw invalid(`${whose} id is its session's id, a dot and its number.`);
  return { sessionId, number: Number(number) };
}
