import { Layers } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Empty } from "../ui/states.tsx";

const STEP = 10;

/** Shows versions, the newest first and a few at a time. `children` renders one, with its key. */
export function VersionList<Version>({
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
