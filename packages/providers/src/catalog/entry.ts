/** USD per million tokens. Cached tokens cost the input price unless they have their own. */
export interface Price {
  readonly input: number;
  readonly output: number;
  readonly cacheRead?: number | undefined;
  readonly cacheWrite?: number | undefined;
  /** Price tiers, smallest first. A tier prices the whole request once its input exceeds `above` tokens. */
  readonly tiers?: readonly (Price & { readonly above: number })[] | undefined;
}

/** What the catalog knows of one model. */
export interface CatalogEntry {
  readonly window: number;
  readonly output: number;
  readonly price?: Price | undefined;
  readonly images: boolean;
  /** The reasoning efforts that the model accepts, separated by spaces. Empty if it does not reason. */
  readonly efforts: string;
  /** True if the model rejects a temperature setting. */
  readonly fixedSampling?: boolean | undefined;
  /** True if the model rejects a system message within the conversation. Known only for Anthropic's models. */
  readonly systemFirst?: boolean | undefined;
}

/** Reasoning efforts, least first. */
export const efforts = ["none", "minimal", "low", "medium", "high", "xhigh", "max"];
