import type { PiiMatch } from '../../inspect/engines/text/detector';
import { type LabelledText, spansOf, textOf } from '../train/names/labelled-text';

type Span = { start: number; end: number };
const overlap = (one: Span, other: Span) => one.start < other.end && other.start < one.end;

/** Counts the entities of one type that matches touch, and those of which they leave no letter or digit. */
export class SpanTally {
  private entities = 0;
  private found = 0;
  private covered = 0;
  private right = 0;
  private wrong = 0;

  constructor(private readonly type: 'NAME' | 'ADDRESS') {}

  add(labelled: LabelledText, all: PiiMatch[]): void {
    const [text, spans] = [textOf(labelled), spansOf(labelled)];
    const matches = all.filter(({ type }) => type === this.type);
    const entities = spans.filter(({ tag }) => tag === this.type);
    for (const entity of entities) {
      const own = matches.filter((match) => overlap(match, entity));
      const letters = [...text.slice(entity.start, entity.end).matchAll(/[\p{L}\p{N}]/gu)];
      const isHidden = (at: number) => own.some(({ start, end }) => start <= at && at < end);
      this.entities++;
      if (own.length > 0) this.found++;
      if (letters.every(({ index }) => isHidden(entity.start + index))) this.covered++;
    }
    for (const match of matches)
      if (entities.some((entity) => overlap(match, entity))) this.right++;
      else if (!spans.some((span) => span.tag === 'UNKNOWN' && overlap(match, span))) this.wrong++;
  }

  get precision(): number {
    return this.right / (this.right + this.wrong);
  }

  get recall(): number {
    return this.found / this.entities;
  }

  get coverage(): number {
    return this.covered / this.entities;
  }

  toString(): string {
    const [precision, recall, coverage] = [this.precision, this.recall, this.coverage].map((share) =>
      share.toFixed(3),
    );
    return `precision ${precision}, recall ${recall}, wholly covered ${coverage} (of ${this.entities})`;
  }
}
