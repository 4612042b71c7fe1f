import type { Approval } from "@turnpike/contracts/approval_service";
import { Clock } from "lucide-react";
import { useDeferredValue } from "react";
import { words } from "../ui/format.ts";
import { Notice, Problem } from "../ui/states.tsx";
import { ApprovalCard } from "../work/approvals.tsx";
import { Markdown } from "./markdown.tsx";
import type { OpenSession } from "./use-session.ts";

/** Shows what follows the active leaf but is not in the tree: streaming text, waiting messages and remarks. */
export function LiveTail({
  session: { text, activity, waiting, remarks },
  approvals,
}: {
  session: OpenSession;
  approvals: readonly Approval[];
}) {
  // The whole answer is formatted again for each chunk. Defer that, so that a long answer does not block typing.
  const settled = useDeferredValue(text);
  return (
    <>
      {text && <Markdown text={settled} />}
      {approvals.map((approval) => (
        <ApprovalCard key={approval.id} {...approval} />
      ))}
      <div role="status" className="stack">
        {activity?.doing && <p className="working">{words(activity.doing)}</p>}
        {waiting.map(({ id, text }) => (
          <Notice key={id} icon={Clock}>
            Waiting: {text}
          </Notice>
        ))}
        {remarks.map(({ id, text, failed }) =>
          failed ? <Problem key={id} error={{ message: text }} /> : <Notice key={id}>{text}</Notice>,
        )}
      </div>
    </>
  );
}
