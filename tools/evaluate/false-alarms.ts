// National numbers and secrets in text that should hold none.

import { readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { MB } from '../../core/contract/limits';
import { isNationalNumber, isSecretType } from '../../core/contract/vocabulary';
import { Folded } from '../../inspect/engines/text/fold/fold';
import { findPii } from '../../inspect/engines/text/pii';
import { projectRoot } from '../build/bundle';
import { seededRandom } from '../train/regression';
import type { Subject } from './subject';
import type { Figure } from './tally';

const isNational = (type: string) => isNationalNumber(type) || type === 'PASSPORT_NUMBER';

/** Its numbers have the lengths and groupings of national numbers, and some of its words are labels' look-alikes. */
function businessRecords(bytes: number): string {
  const random = seededRandom(2027);
  const pick = (choices: string | string[]) => choices[Math.floor(random() * choices.length)] as string;
  const [DIGITS, LETTERS] = ['0123456789', 'ABCDEFGHIJKLMNOPQRSTUVWXYZ'];
  const ALPHABETS: Record<string, string> = {
    '#': DIGITS,
    '@': LETTERS,
    '*': DIGITS + LETTERS,
    '%': `${DIGITS}abcdef`,
    '?': DIGITS + LETTERS + LETTERS.toLowerCase(),
  };
  const fill = (form: string) => form.replace(/[#@*%?]/g, (mark) => pick(ALPHABETS[mark] as string));
  const ids = [
    ...[8, 9, 10, 11, 12, 13, 15].map((length) => '#'.repeat(length)),
    ...['### ### ###', '###-###-####', '#### #### ####', '## ### ### ###', '###-#######-#######'],
    ...['########@', '########-@', '@#######@', '@@######@', '@@@#######', '@@@@@####@', '*'.repeat(16)],
  ];
  const prices = ['$#,###.##', '###.###.###,## €', 'R$ ##.###,##', '# ### ###,## zł', '₹##,##,###', '###.##'];
  const id = () => fill(pick(ids));
  const price = () => fill(pick(prices));
  const time = () => new Date(Date.UTC(2026, 0, 1) + random() * 3e10).toISOString();
  const item = () =>
    pick(['frying pan', 'tin of paint', 'NAS drive', 'pan sin gluten', 'epic poster', 'ID card case']);
  const lines = [
    () => `${time()} INFO order_id=${id()} total=${price()} tax=${price()} trace=${fill('%'.repeat(32))}`,
    () => `${fill('10.#.1#.1##')} - - [${time()}] "GET /orders/${id()}?session=${fill('?'.repeat(40))}" 200`,
    () => JSON.stringify({ at: time(), item: item(), id: id(), tax: price(), tracking: id() }),
    () => `${id()};${item()};${price()};${id()}`,
    () => `${pick(['Order', 'Rechnung Nr.', 'Commande n°', 'Pedido', 'Nie wysłano'])} ${id()}: ${price()}`,
    () => `${time()} WARN health check ${id()} failed, social login for account ${id()} is off`,
  ];
  let text = '';
  for (let line = 0; text.length < bytes; line++)
    text += `${lines[Math.floor(line / 500) % lines.length]?.()}\n`;
  return text;
}

function* textFiles(folder: string): Iterable<[path: string, text: string]> {
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) yield* textFiles(path);
    if (!entry.isFile()) continue;
    const bytes = readFileSync(path);
    if (!bytes.includes(0)) yield [path, bytes.toString()];
  }
}

export async function* falseAlarmFigures(subject: Subject): AsyncIterable<Figure> {
  const records = await subject.readText(businessRecords(10 * MB));
  if (!records?.findings) throw new Error('The records were not analysed.');
  const wrong = records.findings.filter(({ kind, name }) => kind === 'secret' || isNational(name));
  yield {
    name: 'National numbers and secrets in 10 MB of logs, prices and order numbers',
    value: wrong.map(({ name, count }) => `${count} ${name}`).join(', ') || 'none',
    isMet: wrong.length === 0,
  };

  // These go straight to the patterns, since a result does not say where a secret is.
  const hits: { type: string; place: string }[] = [];
  let [files, characters] = [0, 0];
  const root = join(projectRoot, 'node_modules');
  for (const [path, text] of textFiles(root)) {
    files++;
    characters += text.length;
    const { text: folded } = new Folded(text);
    for (const { type, start } of findPii(folded))
      if (isNational(type) || isSecretType(type))
        hits.push({ type, place: `${relative(root, path)}:${folded.slice(0, start).split('\n').length}` });
  }
  const listed = (some: typeof hits) =>
    [some.length, ...some.map(({ type, place }) => `${type} ${place}`)].join('\n         ');
  const numbers = hits.filter(({ type }) => isNational(type));
  const others = numbers.filter(({ place }) => !place.startsWith('stdnum'));
  yield { name: 'Read in node_modules', value: `${files} text files, ${(characters / MB).toFixed(0)} MB` };
  yield { name: 'Sample numbers in stdnum, which checks them', value: `${numbers.length - others.length}` };
  yield { name: 'National numbers in all other packages', value: listed(others), isMet: others.length === 0 };
  yield {
    name: 'Secrets, to be read one by one',
    value: listed(hits.filter(({ type }) => isSecretType(type))),
  };
}
