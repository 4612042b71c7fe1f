import type { UseQueryResult } from "@tanstack/react-query";
import { Layers } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Empty, Loaded } from "../ui/states.tsx";

const STEP = 10;

/** Shows the versions that a query loads. `children` renders one, with its key. */
export function VersionList<Version>({
  query,
  children,
}: {
  query: UseQueryResult<{ versions: Version[] }>;
  children(version: Version): ReactNode;
}) {
  return <Loaded query={query}>{({ versions }) => <NewestFirst versions={versions}>{children}</NewestFirst>}</Loaded>;
}

/** Shows the newest versions, and older ones a few at a time. */
function NewestFirst<Version>({
  versions,
  children,
}: {
  versions: readonly Version[];
  children(version: Version): ReactNode;
}) {
  const [shown, setShown] = useState(STEP);
  return (
    <>
      {versions.length === 0 && <Empty icon={Layers} title="Nothing has been published" />}
      {versions.slice(-shown).reverse().map(children)}
      {versions.length > shown && (
        <button type="button" className="button centred" onClick={() => setShown(shown + STEP)}>
          Show older versions
        </button>
      )}
    </>
  );
}
