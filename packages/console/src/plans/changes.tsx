import { useQuery } from "@tanstack/react-query";
import type { Change, DiffRequest } from "@turnpike/contracts/plan_service";
import { api } from "../api/clients.ts";
import { Loaded } from "../ui/states.tsx";

export function Changes({ changes }: { changes: readonly Change[] }) {
  if (changes.length === 0) return <p className="muted">Nothing differs.</p>;
  return (
    <ul className="changes" aria-label="Changes">
      {changes.map(({ path, before, after }) => (
        <li key={path}>
          <code>{path}</code>
          {before && <del>{before}</del>}
          {after && <ins>{after}</ins>}
        </li>
      ))}
    </ul>
  );
}

/** Shows the differences between two published versions of a plan. */
export function VersionChanges(request: DiffRequest) {
  const diff = useQuery({ queryKey: ["diff", request], queryFn: () => api().plans.diff(request), staleTime: "static" });
  return <Loaded query={diff}>{({ changes }) => <Changes changes={changes} />}</Loaded>;
}
