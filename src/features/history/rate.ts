/** `count` out of `of`. */
export interface Rate {
  count: number;
  of: number;
  /** The sample is too small for the share to mean much. */
  tooFew: boolean;
}

/** Under this many cases, one more would move a share by a sixth or more. */
export const SMALLEST_SAMPLE = 5;

export const rate = (count: number, of: number): Rate => ({ count, of, tooFew: of < SMALLEST_SAMPLE });
