// Files whose right results are known. docs/accuracy.md describes `expected.tsv`.

import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parsePolicy } from '../../core/policy/parse';
import { projectRoot } from '../build/bundle';
import { listed, type Outcome, outcomeOf } from './decisions';
import type { Subject } from './subject';
import type { Figure } from './tally';

type Check = (outcome: Outcome, words: string) => boolean;

const quotedIn = (words: string) => [...words.matchAll(/`(\w+)`/g)].map(([, name]) => name);
const hasTrait = ({ traits }: Outcome, name?: string) => traits.some((trait) => trait.name === name);
const hasFinding = ({ findings }: Outcome, name: string) => findings.some((each) => each.name === name);

/** A result is right if it is any of those that its sentence names. */
const RESULTS: [words: RegExp, check: Check][] = [
  [/\binfected\b/i, ({ verdict }) => verdict === 'infected'],
  [/\bblocked\b/i, ({ action }) => action === 'block'],
  [/^not allowed/i, ({ action }) => action !== 'allow'],
  [/\bfailed as `\w+`/i, ({ reason }, words) => quotedIn(words)[0] === reason],
  [/\bfailed\b(?! as `)/i, ({ verdict }) => verdict === 'failed'],
  [/\ba gap\b/, ({ gaps, action }) => gaps.length > 0 && action !== 'allow'],
  [/\ba virus gap\b/i, ({ gaps }) => gaps.some(({ analysis }) => analysis === 'virus')],
  [/\bthe gap `\w+`/i, ({ gaps }, words) => gaps.some(({ reason }) => reason === quotedIn(words)[0])],
  [
    /\bthe trait `\w+`( or `\w+`)?/i,
    (outcome, words) => quotedIn(words).some((name) => hasTrait(outcome, name)),
  ],
  [
    /\bthe traits `\w+` and `\w+`/i,
    (outcome, words) => quotedIn(words).every((name) => hasTrait(outcome, name)),
  ],
  [/\bprogram seen\b/, (outcome) => hasTrait(outcome, 'executable')],
  [/\bhas a trait\b/, ({ traits }) => traits.length > 0],
  [/\bcard\b.* is found/, (outcome) => hasFinding(outcome, 'CREDIT_DEBIT_NUMBER')],
  [/\baddress\b.* is found/, (outcome) => hasFinding(outcome, 'EMAIL')],
  [/\bis a mail\b/, ({ type }) => type === 'eml' || type === 'mbox'],
  [/\b(is|and) allowed\b|\bhas no (formula|script)\b|\bis local\b/, ({ action }) => action === 'allow'],
  [/\bmakes? no gap\b/, ({ gaps }) => gaps.length === 0],
  [/\bhas no \w+ gap\b/, ({ gaps }, words) => gaps.every(({ reason }) => !words.includes(reason))],
  [/\bis no archive\b/, (outcome) => !hasTrait(outcome, 'archive')],
];

function isRight(outcome: Outcome, sentence: string): boolean {
  // After the colon comes the reason, which names no result.
  const claim = sentence.replace(/: .*?(\. (?=The )|$)/, '. ');
  const checks = RESULTS.flatMap(([words, check]) => {
    const [match] = words.exec(claim) ?? [];
    return match ? check(outcome, match) : [];
  });
  if (checks.length === 0) throw new Error(`No result is named in "${sentence}"`);
  return checks.includes(true);
}

const policyOf = (cell: string) =>
  parsePolicy(
    JSON.parse(
      cell.startsWith('{') ? cell : readFileSync(join(projectRoot, `examples/policies/${cell}.json`), 'utf8'),
    ),
  );

const summaryOf = ({ type, verdict, action, traits, gaps, findings }: Outcome) =>
  [
    ...new Set([type, verdict, action, ...[...traits, ...findings].map(({ name }) => name)]),
    ...new Set(gaps.map(({ analysis, reason }) => `gap:${analysis}:${reason}`)),
  ].join(' ');

export async function* expectedFigures(subject: Subject, folder: string): AsyncIterable<Figure> {
  const table = join(folder, 'expected.tsv');
  if (!existsSync(table)) {
    yield { name: 'Files with known results', value: `not measured, as there is no ${table}` };
    return;
  }
  const rows = readFileSync(table, 'utf8').trim().split(/\r?\n/).slice(1);
  const wrong: string[] = [];
  for (const [name = '', policy = '', scanTypes = '', right = ''] of rows.map((row) => row.split('\t'))) {
    const readsContent = scanTypes === '' || scanTypes.includes('nsfw');
    const outcome = await outcomeOf(subject, join(folder, name), policyOf(policy), readsContent);
    if (!isRight(outcome, right)) wrong.push(`${name}: ${summaryOf(outcome)}`);
  }
  yield {
    name: `Wrong of ${rows.length} known results`,
    value: listed(String(wrong.length), wrong),
    isMet: wrong.length === 0,
  };
}
