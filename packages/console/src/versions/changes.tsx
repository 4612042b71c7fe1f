import { useQuery } from "@tanstack/react-query";
import { changedLines } from "@turnpike/contracts/changed-lines";
import type { Change, DiffRequest } from "@turnpike/contracts/plan_service";
import { Loaded } from "../ui/states.tsx";
import { type Noun, serviceOf } from "./versioned.ts";

export function Changes({ changes }: { changes: readonly Change[] }) {
  if (changes.length === 0) return <p className="muted">Nothing differs.</p>;
  return (
    <ul className="changes" aria-label="Changes">
      {changes.map(({ path, before, after }) => {
        const { line, removed, added } = changedLines(before, after);
        return (
          <li key={path}>
            <code>{line > 1 ? `${path}, from line ${line}` : path}</code>
            {removed.length > 0 && <del>{removed.join("\n")}</del>}
            {added.length > 0 && <ins>{added.join("\n")}</ins>}
          </li>
        );
      })}
    </ul>
  );
}

/** Shows the differences between two published versions. */
export function VersionChanges({ noun, ...request }: DiffRequest & { noun: Noun }) {
  const diff = useQuery({
    queryKey: ["diff", noun, request],
    queryFn: () => serviceOf(noun).diff(request),
    staleTime: "static",
  });
  return <Loaded query={diff}>{({ changes }) => <Changes changes={changes} />}</Loaded>;
}
