import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";

/** A list that the API gives a page at a time. */
export function usePages<Page extends { nextPageToken: string }>(
  queryKey: readonly unknown[],
  read: (pageToken: string, signal: AbortSignal) => Promise<Page>,
  refetchInterval: number | false = false,
) {
  return useInfiniteQuery({
    queryKey,
    queryFn: ({ pageParam, signal }) => read(pageParam, signal),
    initialPageParam: "",
    getNextPageParam: ({ nextPageToken }) => nextPageToken || undefined,
    placeholderData: keepPreviousData,
    refetchInterval,
  });
}

export function More({ of, children }: { of: ReturnType<typeof usePages>; children: string }) {
  if (!of.hasNextPage) return null;
  return (
    <button
      type="button"
      className="button centred"
      disabled={of.isFetchingNextPage}
      onClick={() => of.fetchNextPage()}
    >
      {children}
    </button>
  );
}
