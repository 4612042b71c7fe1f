import { useMutation, useQuery } from "@tanstack/react-query";
import type { Media } from "@turnpike/contracts/message";
import { Paperclip } from "lucide-react";
import { useEffect, useId, useState } from "react";
import { api } from "../api/clients.ts";
import { Problem } from "../ui/states.tsx";
import { download } from "./download.ts";
import { ExternalLink } from "./markdown.tsx";

/** Media types that are previewed, because they cannot carry a script. Others, SVG included, can only be saved. */
const SHOWN = /^(image\/(png|jpeg|gif|webp|avif)|audio\/(mpeg|mp4|ogg|wav|webm))$/;

export function Attachment({ sessionId, media }: { sessionId: string; media: Media }) {
  const { mimeType, fileName, source } = media;
  const name = fileName || mimeType || "attachment";
  const read = async () => {
    const bytes =
      source?.$case === "blob" ? (await api().sessions.getBlob({ sessionId, name: source.value })).data : source?.value;
    return new Blob([bytes as BlobPart], { type: mimeType });
  };
  const save = useMutation({ mutationFn: async () => download(fileName || "attachment", [await read()]) });
  // Media at a URL is only linked, because loading it would tell the URL's host who is reading the session.
  if (source?.$case === "url") {
    return (
      <p className="text">
        <Paperclip /> {name}, not loaded: <ExternalLink href={source.value}>{source.value.slice(0, 200)}</ExternalLink>
      </p>
    );
  }
  return (
    <div className="attachment">
      {source && SHOWN.test(mimeType) && <Preview name={name} read={read} />}
      <button type="button" className="button" title="Save" disabled={!source} onClick={() => save.mutate()}>
        <Paperclip /> <span className="clip">{name}</span>
      </button>
      <Problem error={save.error} />
    </div>
  );
}

function Preview({ name, read }: { name: string; read(): Promise<Blob> }) {
  const { data: blob, error } = useQuery({
    queryKey: ["preview", useId()],
    queryFn: read,
    staleTime: "static",
    gcTime: 0,
  });
  const [url, setUrl] = useState<string>();
  useEffect(() => {
    if (!blob) return;
    const made = URL.createObjectURL(blob);
    setUrl(made);
    return () => URL.revokeObjectURL(made);
  }, [blob]);
  if (!url) return <Problem error={error} />;
  if (blob?.type.startsWith("image/")) return <img src={url} alt={name} />;
  // biome-ignore lint/a11y/useMediaCaption: a user's recording has no captions
  return <audio src={url} controls aria-label={name} />;
}
