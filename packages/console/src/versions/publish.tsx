import { Undo2 } from "lucide-react";
import { Confirmed } from "../ui/confirmed.tsx";
import { counted } from "../ui/format.ts";
import { Badge } from "../ui/marks.tsx";
import { Notice, Problem } from "../ui/states.tsx";
import { Changes, VersionChanges } from "./changes.tsx";
import { isShared, serviceOf, type Versioned, type VersionedProps } from "./versioned.ts";

/** Shows what publishing the draft would change, or why the draft cannot be published. */
export function Review({ info: { draft, active } }: { info: Versioned }) {
  if (!draft) return <p className="muted">There is no draft.</p>;
  if (draft.problems.length > 0) return draft.problems.map((message) => <Problem key={message} error={{ message }} />);
  return (
    <>
      {draft.stale && (
        <Notice tone="warn">
          {draft.source === "file" ? "The config file's plan" : "This draft"} is older than version {active?.number},
          and would undo it.
          {draft.source === "api" && " Save it again to go ahead."}
        </Notice>
      )}
      <Changes changes={draft.changes} />
    </>
  );
}

export function PublishButton({
  noun,
  info,
  isBlocked = false,
  onPublished,
}: VersionedProps & {
  isBlocked?: boolean;
  onPublished?(): void;
}) {
  const { name, revision, draft } = info;
  const isReady = draft?.changes.length && draft.problems.length === 0 && !(draft.stale && draft.source === "api");
  return (
    <Confirmed
      label="Publish"
      button={{ className: "button main", disabled: isBlocked || !isReady }}
      title={`Publish ${name}?`}
      verb="Publish"
      run={() => serviceOf(noun).publish({ name, revision }).then(onPublished)}
    >
      <p className="muted">
        New turns {isShared({ noun, info }) && "of every tenant "}use it at once. You can roll it back.
      </p>
      <Review info={info} />
    </Confirmed>
  );
}

export function RollbackButton({ noun, info, number }: VersionedProps & { number: number }) {
  const { name, revision, active } = info;
  return (
    <Confirmed
      label={
        <>
          <Undo2 /> Roll back to {number}
        </>
      }
      title={`Roll ${name} back to version ${number}?`}
      verb="Roll back"
      run={() => serviceOf(noun).rollback({ name, revision, toVersion: number })}
    >
      <p className="muted">
        A copy of it becomes the next version{isShared({ noun, info }) && ", for every tenant"}. Running turns keep
        theirs.
      </p>
      <VersionChanges noun={noun} name={name} fromVersion={active?.number ?? 0} toVersion={number} />
    </Confirmed>
  );
}

export function RetireButton({ noun, info: { name, revision } }: VersionedProps) {
  return (
    <Confirmed
      label="Retire"
      title={`Retire ${name}?`}
      verb="Retire"
      isDangerous
      run={() => serviceOf(noun).retire({ name, revision })}
    >
      <p className="muted">
        It takes no new turns, and its draft is dropped. Its versions stay, and a rollback brings it back.
      </p>
    </Confirmed>
  );
}

export function DraftBadge({ draft }: Pick<Versioned, "draft">) {
  if (draft?.problems.length) return <Badge tone="bad">{counted(draft.problems.length, "problem")} in the draft</Badge>;
  if (draft?.stale) return <Badge>Older draft</Badge>;
  if (draft?.changes.length) return <Badge tone="warn">{counted(draft.changes.length, "unpublished change")}</Badge>;
  return <span className="muted">No changes</span>;
}
