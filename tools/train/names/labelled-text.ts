import type { Tag } from '../../../inspect/engines/text/names/head';

/** A stretch of text and its tag. With `UNKNOWN` it is neither learnt from nor scored. */
export type Segment = readonly [text: string, tag: Tag | 'UNKNOWN'];
export type LabelledText = Segment[];

export const plain = (text: string): LabelledText => [[text, 'OTHER']];
export const textOf = (labelled: LabelledText): string => labelled.map(([text]) => text).join('');

export const joined = (parts: LabelledText[], separator: string): LabelledText =>
  parts.flatMap((part, at) => (at > 0 ? [...plain(separator), ...part] : part));

export const mapText = (labelled: LabelledText, change: (text: string) => string): LabelledText =>
  labelled.map(([text, tag]) => [change(text), tag]);

/** Plain text, in which each match of `pattern` is `UNKNOWN`. The pattern must be one group. */
export const masked = (text: string, pattern: RegExp): LabelledText =>
  text.split(pattern).map((part, at) => [part, at % 2 === 1 ? 'UNKNOWN' : 'OTHER']);

export function spansOf(labelled: LabelledText): { tag: Segment[1]; start: number; end: number }[] {
  let end = 0;
  return labelled.map(([text, tag]) => {
    end += text.length;
    return { tag, start: end - text.length, end };
  });
}
