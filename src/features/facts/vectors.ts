/** No part of a sentence's unit vector comes near 127 / 400, so a byte holds each. */
const SCALE = 400;

export function pack(vector: Float32Array): string {
  const bytes = Int8Array.from(vector, (part) => Math.max(-127, Math.min(127, Math.round(part * SCALE))));
  return Buffer.from(bytes.buffer).toString('base64');
}

export function unpack(packed: string): Int8Array {
  const { buffer, byteOffset, length } = Buffer.from(packed, 'base64');
  return new Int8Array(buffer, byteOffset, length);
}

/** Zero when either is missing, or when they come from encoders of different sizes. */
export function cosine(one: Int8Array | undefined, other: Int8Array | undefined): number {
  if (!one || one.length !== other?.length) return 0;
  let sum = 0;
  for (let at = 0; at < one.length; at++) sum += (one[at] as number) * (other[at] as number);
  return sum / SCALE ** 2;
}

/** Imagined vectors of zeros, without which the mean of a few would be those few themselves. */
const PRIOR_VECTORS = 20;

export function meanOf(vectors: Int8Array[]): Int8Array {
  const sums = new Float32Array(vectors[0]?.length ?? 0);
  for (const vector of vectors)
    for (let at = 0; at < sums.length; at++) sums[at] = (sums[at] as number) + (vector[at] ?? 0);
  return Int8Array.from(sums, (sum) => Math.round(sum / (vectors.length + PRIOR_VECTORS)));
}
