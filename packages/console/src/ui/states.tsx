import { CircleAlert, Info, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";

interface Query<Data> {
  readonly data: Data | undefined;
  readonly error: Error | null;
  refetch(): unknown;
}

/** Renders a query's loading state, error and data. Data that was loaded earlier stays visible if a refetch fails. */
export function Loaded<Data>({ query, children }: { query: Query<Data>; children: (data: Data) => ReactNode }) {
  const { data, error, refetch } = query;
  return (
    <>
      <Problem error={error} retry={refetch} />
      {data === undefined ? !error && <Loading /> : children(data)}
    </>
  );
}

export function Loading() {
  return (
    <div className="loading" role="status" aria-label="Loading">
      <i />
      <i />
      <i />
    </div>
  );
}

export function Problem({ error, retry }: { error: { message: string } | null | undefined; retry?: () => unknown }) {
  if (!error) return null;
  return (
    <div className="notice bad" role="alert">
      <CircleAlert />
      <p>{error.message}</p>
      {retry && (
        <button type="button" className="button" onClick={() => retry()}>
          Try again
        </button>
      )}
    </div>
  );
}

interface NoticeProps {
  tone?: "plain" | "good" | "warn";
  icon?: LucideIcon;
  actions?: ReactNode;
  children: ReactNode;
}

export function Notice({ tone = "plain", icon: Icon = Info, actions, children }: NoticeProps) {
  return (
    <div className={`notice ${tone}`}>
      <Icon />
      <p>{children}</p>
      {actions}
    </div>
  );
}

export function Empty({ icon: Icon, title, children }: { icon: LucideIcon; title: string; children?: ReactNode }) {
  return (
    <div className="empty">
      <Icon />
      <strong>{title}</strong>
      {children && <p>{children}</p>}
    </div>
  );
}
