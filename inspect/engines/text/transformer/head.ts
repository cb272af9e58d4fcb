// The small network on top of the encoder. tools/train/train-head.ts writes its weights.
import type { ToxicLabel } from '../../../../core/contract/vocabulary';
import type { Features } from './features';

export const HEAD_LABELS = [
  'HATE_SPEECH',
  'INSULT',
  'PROFANITY',
  'SEXUAL',
  'VIOLENCE_OR_THREAT',
] as const satisfies ToxicLabel[];

/** A weight for each input, and then the bias. */
export type Unit = Float32Array;

export interface Head {
  /** Each fires on the token that suits it best, so that harmless words around an insult do not dilute it. */
  token: Unit[];
  sentence: Unit[];
  /** One, which weighs the two kinds above and the fast model's evidence. */
  output: Unit[];
  /** In the order of `HEAD_LABELS`. */
  label: Unit[];
}

/** Four units at a time, so that each input is fetched once for them and no sum waits for another. */
export function activations(units: Unit[], inputs: Float32Array): number[] {
  const sums: number[] = [];
  for (let first = 0; first < units.length; first += 4) {
    const [a, b = a, c = a, d = a] = units.slice(first, first + 4) as [Unit, ...Unit[]];
    let [sumA, sumB, sumC, sumD] = [0, 0, 0, 0];
    for (let at = 0; at < inputs.length; at++) {
      const input = inputs[at] as number;
      sumA += (a[at] as number) * input;
      sumB += (b[at] as number) * input;
      sumC += (c[at] as number) * input;
      sumD += (d[at] as number) * input;
    }
    sums.push(sumA, sumB, sumC, sumD);
  }
  return units.map((unit, at) => (sums[at] as number) + (unit[inputs.length] as number));
}

const indexOfMax = (values: number[]) => values.indexOf(Math.max(...values));

/** `hidden` and `bestTokens` are for training. */
export function runHead(head: Head, { tokens, sentence, words }: Features) {
  const byUnit = tokens.map((token) => activations(head.token, token));
  const byToken = head.token.map((_, unit) => byUnit.map((values) => values[unit] as number));
  const hidden = Float32Array.from([
    ...byToken.map((values) => Math.max(0, ...values)),
    ...activations(head.sentence, sentence).map((value) => Math.max(0, value)),
    words,
  ]);
  return {
    logOdds: activations(head.output, hidden)[0] as number,
    hidden,
    bestTokens: byToken.map(indexOfMax),
  };
}

export const likeliestLabel = (head: Head, { sentence }: Features): ToxicLabel =>
  HEAD_LABELS[indexOfMax(activations(head.label, sentence))] as ToxicLabel;

/** Each unit as base64 of little-endian float32. */
export type StoredHead = Record<keyof Head, string[]>;

function mapUnits<From, To>(head: Record<keyof Head, From[]>, convert: (unit: From) => To) {
  const { token, sentence, output, label } = head;
  return {
    token: token.map(convert),
    sentence: sentence.map(convert),
    output: output.map(convert),
    label: label.map(convert),
  };
}

export const readHead = (stored: StoredHead): Head =>
  mapUnits(stored, (text) => new Float32Array(Uint8Array.from(Buffer.from(text, 'base64')).buffer));

export const storeHead = (head: Head): StoredHead =>
  mapUnits(head, (unit) => Buffer.from(unit.buffer).toString('base64'));
