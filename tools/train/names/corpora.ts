// Reads corpora in the CoNLL formats: a token and its label on each line, and a blank line after each sentence.
import { readFileSync } from 'node:fs';
import type { LabelledText, Segment } from './labelled-text';

const TAG_OF: Record<string, Segment[1]> = {
  PER: 'NAME',
  LOC: 'PLACE',
  ORG: 'ORGANIZATION',
  // GermEval's words that are made from a name, such as "Merkel-Regierung".
  PERpart: 'UNKNOWN',
  PERderiv: 'UNKNOWN',
};

const CLINGS_LEFT = /^(?:[.,;:!?%)\]…»”]+|['’](?:s|m|d|re|ve|ll)|n['’]t)$/i;
const CLINGS_RIGHT = /^[([$#@¿¡«„]$/;

/** Puts back the spaces as people write them. */
function sentenceOf(tokens: { word: string; label: string }[]): LabelledText {
  const sentence: [string, Segment[1]][] = [];
  let [clings, isQuoted] = [true, false];
  for (const [at, { word, label }] of tokens.entries()) {
    // Corpora disagree on whether a handle is a name.
    const isHandle = /^[@#]\w|^@$/.test(word) || tokens[at - 1]?.word === '@';
    const tag = isHandle && label !== 'O' ? 'UNKNOWN' : (TAG_OF[label.slice(2)] ?? 'OTHER');
    const isInnerHyphen = word === '-' && label.startsWith('I-');
    if (word === '"') isQuoted = !isQuoted;
    const space = clings || isInnerHyphen || CLINGS_LEFT.test(word) || (word === '"' && !isQuoted) ? '' : ' ';
    clings = isInnerHyphen || CLINGS_RIGHT.test(word) || (word === '"' && isQuoted);
    const last = sentence.at(-1);
    if (last?.[1] === tag && !label.startsWith('B-')) last[0] += space + word;
    else sentence.push([space, 'OTHER'], [word, tag]);
  }
  return sentence;
}

export function readCorpus(path: string): LabelledText[] {
  // GermEval and Universal NER number their tokens, and have comments.
  const isNumbered = /\.(?:tsv|iob2)$/.test(path);
  return readFileSync(path, 'utf8')
    .split(/\n\s*\n/)
    .map((block) =>
      block.split('\n').flatMap((line) => {
        if (isNumbered && line.startsWith('#')) return [];
        const columns = line.trim().split(/[\t ]/);
        const [word, label] = isNumbered ? columns.slice(1) : [columns[0], columns.at(-1)];
        return word && label && columns.length > 1 ? { word, label } : [];
      }),
    )
    .filter((tokens) => tokens.length > 0)
    .map(sentenceOf);
}
