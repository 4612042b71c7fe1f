import type { HookEdit, RequestRecord } from "@turnpike/contracts/request_record";

/** The edits that apply to a step, given those of the state in which it started. One without a patch is a removal. */
export function hookEditsOf(
  { edits, keepsEdits }: Pick<RequestRecord, "edits" | "keepsEdits">,
  earlier: readonly HookEdit[],
): HookEdit[] {
  const byMessage = new Map([...(keepsEdits ? earlier : []), ...edits].map((edit) => [edit.original, edit]));
  return [...byMessage.values()].filter(({ patch }) => patch.length > 0);
}
