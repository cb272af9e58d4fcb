// A logo on every page, or a photo at two sizes, is one picture to Rekognition's budget.

/** Of 255, in any cell and colour. Scaling and compressing stay below it; a small inset or other words do not. */
const MAX_DIFFERENCE = 10;

/** Compares thumbnails cell by cell. A perceptual hash would let a small part of the picture differ freely. */
export const looksTheSame = (one: Uint8Array, other: Uint8Array): boolean =>
  one.every((value, at) => Math.abs(value - (other[at] as number)) <= MAX_DIFFERENCE);
