import { useMutation } from "@tanstack/react-query";
import { describeError } from "@turnpike/contracts/error";
import JSON5 from "json5";
import { type ComponentType, type ReactNode, useState } from "react";
import { useProfile } from "../api/profile.ts";
import { isKind } from "../api/queries.ts";
import { type Settings, settingsOf } from "../plans/settings.ts";
import { Confirmed } from "../ui/confirmed.tsx";
import { Segmented } from "../ui/controls.tsx";
import { Card } from "../ui/page.tsx";
import { Notice, Problem } from "../ui/states.tsx";
import { PublishButton, Review } from "./publish.tsx";
import { unsavedKey, useUnsaved } from "./use-unsaved.ts";
import { isShared, serviceOf, type VersionedProps } from "./versioned.ts";

const EDITORS = [
  { value: "form", label: "Form" },
  { value: "source", label: "JSON5" },
];

/** Changes that are not saved yet. */
interface Edit {
  readonly settings: Settings;
  /** The revision when editing began. A save sends it, so that it cannot undo somebody else's later change. */
  readonly revision: string;
  /** The JSON5 text as it was typed and, in `fault`, why it cannot be parsed. */
  readonly source?: string;
  readonly fault?: string;
}

interface DraftEditorProps extends VersionedProps {
  Form: ComponentType<{ settings: Settings; onChange(settings: Settings): void }>;
  /** Notices to show above the form. */
  children?: ReactNode;
}

export function DraftEditor({ noun, info, Form, children }: DraftEditorProps) {
  const { name, draft, active } = info;
  const profile = useProfile();
  const { isAdmin } = profile;
  const [editor, setEditor] = useState("form");
  const [edit, setEdit] = useUnsaved<Edit>(unsavedKey(profile, noun, name));
  // If the config file's plan is stale, start from the active version. Starting from the file would undo what has been
  // published from the console since.
  const saved = draft?.source === "file" && draft.stale ? active : (draft ?? active);
  const { settings, revision, source, fault }: Edit = edit ?? {
    settings: saved?.settings ?? {},
    revision: info.revision,
  };
  const save = useMutation({
    async mutationFn(over: string) {
      await serviceOf(noun).saveDraft({ name, revision: over, settings });
    },
  });
  const saveOver = (over: string) => save.mutate(over, { onSuccess: () => setEdit(undefined) });

  function type(source: string): void {
    try {
      setEdit({ settings: settingsOf(JSON5.parse(source)), revision, source });
    } catch (error) {
      setEdit({ settings, revision, source, fault: describeError(error) });
    }
  }

  return (
    <div className="columns">
      <Card title="Settings" aside={<Segmented label="Editor" options={EDITORS} value={editor} onChange={setEditor} />}>
        {!isAdmin && <Notice>Changing a plan needs an admin key.</Notice>}
        {children}
        <fieldset className="stack" disabled={!isAdmin || save.isPending}>
          {editor === "form" ? (
            <Form settings={settings} onChange={(settings) => setEdit({ settings, revision })} />
          ) : (
            <textarea
              className="source"
              aria-label={`The ${noun}, as in the config file`}
              spellCheck={false}
              rows={18}
              value={source ?? JSON5.stringify(settings, { space: 2, quote: '"' })}
              onChange={({ target }) => type(target.value)}
            />
          )}
          <Problem error={fault ? { message: fault } : save.error} />
          {isAdmin && (
            <div className="row end wrap">
              <button
                type="button"
                className="button"
                disabled={!edit}
                onClick={() => {
                  setEdit(undefined);
                  save.reset();
                }}
              >
                Undo edits
              </button>
              {edit && isKind(save.error, "conflict") && revision !== info.revision && (
                <button type="button" className="button" onClick={() => saveOver(info.revision)}>
                  Replace the newer changes
                </button>
              )}
              <button
                type="button"
                className={edit ? "button main" : "button"}
                disabled={Boolean(fault) || !(edit || (draft?.stale && draft.source === "api"))}
                onClick={() => saveOver(revision)}
              >
                Save draft
              </button>
            </div>
          )}
        </fieldset>
      </Card>
      <Card title={active ? `Changes from version ${active.number}` : "The first version"}>
        {edit && <Notice>Save the draft to see your edits here. Saving changes nothing that runs.</Notice>}
        <Review info={info} />
        {isAdmin && (
          <div className="row end">
            {draft?.source === "api" && (
              <Confirmed
                label="Discard"
                title="Discard the saved draft?"
                verb="Discard"
                isDangerous
                run={() =>
                  serviceOf(noun)
                    .discardDraft({ name, revision: info.revision })
                    .then(() => setEdit(undefined))
                }
              >
                <p className="muted">
                  {isShared({ noun, info })
                    ? "The config file's plan, if there is one, becomes the draft again."
                    : "What is published stays as it is."}
                </p>
              </Confirmed>
            )}
            <PublishButton noun={noun} info={info} isBlocked={edit !== undefined} />
          </div>
        )}
      </Card>
    </div>
  );
}
