// Word's fields, which DOC, DOCX and RTF share. An instruction can be cut anywhere, and built from other fields.
import type { TraitWriter } from './format';

const KEPT_CHARACTERS = 256;
const MAX_DEPTH = 10_000;

/** `QUOTE 68 68 69` gives the letters with these codes, whatever result the file has stored for it. */
function quoted(instruction: string): string | undefined {
  const items = /^QUOTE\s(.*)/is.exec(instruction)?.[1]?.match(/"[^"]*"|\S+/g);
  return items?.map((item) => (/^\d+$/.test(item) ? String.fromCharCode(Number(item)) : item)).join('');
}

export class Fields {
  private readonly open: { instruction: string; result?: string }[] = [];

  constructor(private readonly traits: TraitWriter) {}

  begin(): void {
    if (this.open.push({ instruction: '' }) > MAX_DEPTH) throw new Error('The fields nest too deeply.');
  }

  /** The instruction has ended, and its last result follows. */
  separate(): void {
    const field = this.open.at(-1);
    if (field) field.result ??= '';
  }

  text(text: string): void {
    const field = this.open.at(-1);
    if (!field) return;
    const key = field.result === undefined ? 'instruction' : 'result';
    const held = field[key] ?? '';
    if (held.length < KEPT_CHARACTERS) field[key] = (held + text).replace(/\s+/g, ' ').trimStart();
  }

  end(): void {
    const { instruction = '', result = '' } = this.open.pop() ?? {};
    const name = /^["\s]*([a-z]+)/i.exec(instruction)?.[1]?.toUpperCase();
    if (name === 'DDE' || name === 'DDEAUTO') this.traits.add('auto_action');
    if (/^(LINK|INCLUDE|INCLUDETEXT|DATABASE)$/.test(name ?? '')) this.traits.add('external_content');
    this.text(quoted(instruction) ?? result);
  }

  endAll(): void {
    while (this.open.length > 0) this.end();
  }
}
