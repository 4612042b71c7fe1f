import type { Reading } from "../reading.ts";
import { clamp, mean } from "../statistics.ts";
import { SHAPE_SIZE, shapeOf } from "./shape.ts";

/** Words and word pairs are hashed, so a model has a fixed size and holds none of its examples' text. */
export const BUCKETS = 2 ** 17;
/** The length of a feature vector: the term buckets, followed by the measures from `shapeOf`. */
export const DIMENSIONS = BUCKETS + SHAPE_SIZE;

/** The size of one standard deviation of a shape measure in the vector, whose terms together have length 1. */
const SHAPE_LENGTH = 0.05;
/** Shape measures are clamped to this, so that an unusual message cannot get an extreme score from its size alone. */
const MAX_DEVIATIONS = 4;

export interface Features {
  /** The distinct hash buckets of the message's words and word pairs. */
  readonly terms: Int32Array;
  readonly shape: readonly number[];
}

/** Statistics of the whole training set, by which features are scaled. */
export interface Scales {
  /** Each bucket's inverse document frequency: higher for rarer terms, and 0 for those in fewer than two examples. */
  readonly rarity: Uint8Array;
  readonly means: readonly number[];
  readonly deviations: readonly number[];
}

export interface SparseVector {
  readonly indexes: Int32Array;
  readonly values: Float32Array;
}

export function featuresOf(message: Reading): Features {
  const terms = new Set<number>();
  let previous = 0;
  for (const word of message.words) {
    const current = hash(word);
    terms.add(bucket(current)).add(bucket(Math.imul(previous, 31) + current + 1));
    previous = current;
  }
  return { terms: new Int32Array([...terms]), shape: shapeOf(message) };
}

export function scalesOf(examples: readonly Features[]): Scales {
  const holders = new Uint32Array(BUCKETS);
  for (const { terms } of examples) for (const term of terms) holders[term] = (holders[term] ?? 0) + 1;
  const rarity = new Uint8Array(holders.map((count) => (count < 2 ? 0 : 16 * (1 + Math.log(examples.length / count)))));
  const columns = Array.from({ length: SHAPE_SIZE }, (_, index) => examples.map(({ shape }) => shape[index] ?? 0));
  const means = columns.map(mean);
  const deviations = columns.map((column, index) => Math.sqrt(mean(column.map((x) => (x - (means[index] ?? 0)) ** 2))));
  return { rarity, means, deviations };
}

/** Builds a feature vector: the terms' TF-IDF, scaled to unit length, followed by the standardised shape measures. */
export function vectorOf({ terms, shape }: Features, { rarity, means, deviations }: Scales): SparseVector {
  const known = terms.filter((term) => rarity[term] !== 0);
  const length = Math.sqrt(known.reduce((total, term) => total + (rarity[term] ?? 0) ** 2, 0));
  const indexes = new Int32Array(known.length + SHAPE_SIZE);
  const values = new Float32Array(indexes.length);
  known.forEach((term, at) => {
    indexes[at] = term;
    values[at] = (rarity[term] ?? 0) / length;
  });
  shape.forEach((value, at) => {
    const deviation = deviations[at] ?? 0;
    const standard = deviation > 1e-6 ? (value - (means[at] ?? 0)) / deviation : 0;
    indexes[known.length + at] = BUCKETS + at;
    values[known.length + at] = SHAPE_LENGTH * clamp(standard, -MAX_DEVIATIONS, MAX_DEVIATIONS);
  });
  return { indexes, values };
}

export function dot({ indexes, values }: SparseVector, weights: Float64Array): number {
  let total = 0;
  for (let at = 0; at < indexes.length; at++) total += (values[at] ?? 0) * (weights[indexes[at] ?? 0] ?? 0);
  return total;
}

/** Returns the share of a message's words that are known from the training examples. */
export function familiarity({ words }: Reading, { rarity }: Scales): number {
  return words.filter((word) => rarity[bucket(hash(word))] !== 0).length / Math.max(1, words.length);
}

/** FNV-1a. */
function hash(word: string): number {
  let state = 0x811c9dc5;
  for (let at = 0; at < word.length; at++) state = Math.imul(state ^ word.charCodeAt(at), 0x01000193);
  return state;
}

function bucket(hashed: number): number {
  return Math.imul(hashed, 0x9e3779b1) >>> Math.clz32(BUCKETS - 1);
}
