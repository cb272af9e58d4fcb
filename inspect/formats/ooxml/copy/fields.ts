// Word's fields. An instruction can be cut into runs and hold other fields, so it is judged in a first pass.
import { isWebLink } from '../../links';
import { attributeOf, rewriteXml, type XmlElement, type XmlRules } from '../../text/rewrite-xml';
import { FIELDS } from './allowed';

const KEPT_CHARACTERS = 4096;
/** Stands in an instruction for a field within it, which could spell anything. */
const INNER_FIELD = '\0';
const INSTRUCTION = /^(instrText|delInstrText)$/;

export function isHarmlessField(instruction: string): boolean {
  const [, name = '', rest = ''] = /^\s*(=|[a-z]+(?=[\s\\]|$))(.*)/is.exec(instruction) ?? [];
  if (name.toUpperCase() !== 'HYPERLINK') return FIELDS.has(name.toUpperCase());
  // A place in the document, a tip and a frame each follow a switch.
  const targets = rest.replace(/\\[lot]\s*"[^"]*"|\\[hmnz*]|MERGEFORMAT/g, '').match(/"[^"]*"|\S+/g) ?? [];
  return !rest.includes(INNER_FIELD) && targets.every((target) => isWebLink(target.replaceAll('"', '')));
}

interface Field {
  index: number;
  hasResult: boolean;
}

/** Follows the fields that are open. Returns the one that this mark belongs to. */
class OpenFields {
  readonly all: Field[] = [];
  private count = 0;

  follow(mark: XmlElement): Field | undefined {
    const kind = attributeOf(mark, 'fldCharType');
    if (kind === 'begin') this.all.push({ index: this.count++, hasResult: false });
    const field = kind === 'end' ? this.all.pop() : this.all.at(-1);
    if (field && kind === 'separate') field.hasResult = true;
    return field;
  }
}

async function readInstructions(chunks: AsyncIterable<string>): Promise<string[]> {
  const [fields, instructions] = [new OpenFields(), [] as string[]];
  function add(text: string): string {
    const field = fields.all.at(-1);
    const held = (field && instructions[field.index]) ?? '';
    if (field && !field.hasResult && !held.endsWith(INNER_FIELD))
      instructions[field.index] = held + (held.length + text.length > KEPT_CHARACTERS ? INNER_FIELD : text);
    return '';
  }
  await rewriteXml(chunks, {
    open(element) {
      element.fate = 'unwrap';
    },
    visit(element) {
      if (element.name !== 'fldChar') return;
      if (attributeOf(element, 'fldCharType') === 'begin') add(INNER_FIELD);
      fields.follow(element);
    },
    text: ({ name }, text) => (INSTRUCTION.test(name) || name === 't' ? add(text) : ''),
  });
  return instructions;
}

/** Rules that leave only the stored result of each field that is not harmless. */
export async function fieldRules(
  chunks: AsyncIterable<string>,
): Promise<Required<Pick<XmlRules, 'visit' | 'text'>>> {
  const instructions = await readInstructions(chunks);
  const isHarmless = Array.from(instructions, (instruction = '') => isHarmlessField(instruction));
  const fields = new OpenFields();
  const isInDropped = () => fields.all.some(({ index, hasResult }) => !hasResult && !isHarmless[index]);
  const prompts = new WeakMap<XmlElement, string>();
  return {
    visit(element) {
      const { name } = element;
      if (name === 'fldChar') {
        const field = fields.follow(element);
        if (!field || !isHarmless[field.index] || isInDropped()) element.fate = 'drop';
      } else if (INSTRUCTION.test(name)) {
        const field = fields.all.at(-1);
        // A button has no result: it shows the end of its instruction.
        const prompt =
          field && /^\s*MACROBUTTON\s+\S+\s+([^\0]+)/i.exec(instructions[field.index] ?? '')?.[1];
        if (field && prompt && name === 'instrText') {
          prompts.set(element, prompt);
          instructions[field.index] = '';
          element.qualified = element.qualified.replace(name, 't');
        } else if (!field || field.hasResult || isInDropped()) element.fate = 'drop';
      } else if (name === 't' && isInDropped()) element.fate = 'drop';
    },
    text: (element, text) => prompts.get(element) ?? text,
  };
}
