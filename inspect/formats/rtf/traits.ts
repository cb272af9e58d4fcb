import type { TraitWriter } from '../format';
import { isRemote } from '../links';
import { Fields } from '../word-fields';
import { Groups } from './groups';
import { tokenize } from './tokens';

const LINKED_OBJECT = /^(obj(aut)?link|mmdatasource|mmconnectstr)$/;
const LONGEST_PATH = 4096;

interface GroupState {
  /** Where its text goes. */
  target?: 'field' | 'template';
  /** The depth of the field that it lies in. */
  fieldDepth?: number;
  /** How many characters follow each `\u`, for readers that do not know it. */
  fallbackLength: number;
}

export function findRtfTraits(rtf: Buffer, traits: TraitWriter): void {
  const groups = new Groups<GroupState>({ fallbackLength: 1 });
  const fields = new Fields(traits);
  let [template, fallbackLeft, isAfterStar] = ['', 0, false];

  function write(text: string): void {
    if (groups.state.target === 'field') fields.text(text);
    else if (template.length < LONGEST_PATH) template += text;
  }

  function readWord(word: string, value = 1): void {
    if (word === 'field' || (word === 'fldinst' && groups.state.fieldDepth === undefined)) {
      if (groups.state.fieldDepth === groups.depth) fields.end();
      fields.begin();
      groups.set({ fieldDepth: groups.depth });
    }
    if (word === 'fldrslt') fields.separate();
    if (word === 'fldinst' || word === 'fldrslt') groups.set({ target: 'field' });
    else if (word === 'template') groups.set({ target: 'template' });
    else if (word === 'uc') groups.set({ fallbackLength: Math.max(0, value) });
    else if (LINKED_OBJECT.test(word)) traits.add('external_content');
    else if (word === 'u' && groups.state.target) {
      write(String.fromCharCode(value));
      fallbackLeft = groups.state.fallbackLength;
    } else if (isAfterStar && groups.state.target) groups.set({ target: undefined });
    isAfterStar = word === '*';
  }

  for (const token of tokenize(rtf)) {
    // A brace ends the characters that stand in for a `\u`, and a control word is one of them.
    if (token.kind === 'open' || token.kind === 'close') fallbackLeft = 0;
    if (token.kind === 'word' && fallbackLeft > 0) fallbackLeft--;
    if (token.kind === 'word') readWord(token.word, token.value);
    else if (token.kind === 'open') groups.open();
    else if (token.kind === 'close') {
      if (groups.state.fieldDepth === groups.depth) fields.end();
      groups.close();
    } else if (groups.state.target) {
      const text = token.bytes.toString('latin1').replace(/[\r\n\0]/g, '');
      write(text.slice(fallbackLeft));
      fallbackLeft = Math.max(0, fallbackLeft - text.length);
    }
  }
  fields.endAll();
  if (isRemote(template)) traits.add('external_content');
}
