// Manuals and source code from node_modules, as text that names nobody.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileStarts } from '../technical-text';
import { chance, fakerOf, pick, shuffled, times } from './chance';
import { type LabelledText, masked, plain } from './labelled-text';

const PACKAGES = join(__dirname, '../../../node_modules');
/** These hold people's names, or lists of words. */
const LEFT_OUT =
  '(?!.*(?:faker|cuss|obscenity|sentiment|eld/|licen[sc]e|notice|authors|change|history|\\.min\\.))';
const CREDITS =
  /copyright|\(c\)|©|author|contribut|maintain|thank|credit|sponsor|(?:ed|written|made) by|licen[sc]e|\w@\w+\.|et al|street/i;

const EXCERPT = /(?:[^\n]{0,300}\n){1,12}/g;
const MAX_EXCERPT_CHARACTERS = 500;

/** A sample's "John Doe" is a name, and nobody has labelled it. */
function likelyNames(): RegExp {
  const firsts = Object.values(fakerOf('en').definitions.person.first_name ?? {}).flat();
  const known = firsts.filter((name) => /^\w+$/.test(name)).join('|');
  const samples = 'john|jane|alice|bob|doe|smith|tobi|joe|fred|barney|mary|tom';
  const titled = samples.replace(/\b\w/g, (letter) => letter.toUpperCase());
  return new RegExp(`(\\b(?:(?:${known})(?: [A-Z]\\.)?(?: \\p{Lu}\\p{Ll}+)+|${samples}|${titled})\\b)`, 'u');
}

/** As a manual page shows it: without markup, so that nothing marks a command as one. */
const rendered = (text: string) =>
  text
    .replace(/\[([^\]\n]*)\]\([^)\n]*\)/g, '$1')
    .replace(/^[ \t]*(?:#+|\/?\*+\/?|\/\/) ?|<\/?\w+>|[`*]/gm, '')
    .replace(/^/gm, pick(['', '', '       ', '# ', '// ']));

/** Packages repeat each other, so an excerpt is kept only for words that no earlier one had. */
function novelExcerpts(extensions: string, count: number): string[] {
  const files = fileStarts(PACKAGES, new RegExp(`^${LEFT_OUT}.*\\.(?:${extensions})$`, 'i'), 20_000);
  const excerpts = [...files].flatMap((text) => text.match(EXCERPT) ?? []);
  const [seen, kept] = [new Set<string>(), [] as string[]];
  for (const whole of shuffled(excerpts)) {
    const excerpt = whole.slice(0, whole.lastIndexOf('\n', MAX_EXCERPT_CHARACTERS));
    const fresh = new Set(
      excerpt.match(/\b[A-Za-z][a-z]{2,}\b|\b[A-Z]{3,}\b/g)?.filter((word) => !seen.has(word)),
    );
    if (fresh.size < 2 || CREDITS.test(excerpt)) continue;
    for (const word of fresh) seen.add(word);
    if (kept.push(excerpt) === count) break;
  }
  return kept;
}

function compilerMessages(language: string): LabelledText[] {
  const path = join(PACKAGES, 'typescript/lib', language, 'diagnosticMessages.generated.json');
  const messages: string[] = Object.values(JSON.parse(readFileSync(path, 'utf8')));
  return times(40, () => plain(times(4, () => pick(messages)).join(pick([' ', '\n']))));
}

export function technicalTexts(): LabelledText[] {
  const names = likelyNames();
  const excerpts = [
    ...novelExcerpts('md', 1600),
    ...novelExcerpts('js|ts', 1800),
    ...novelExcerpts('cc?|hh?|py|sh|yml', 700),
  ];
  return [
    ...excerpts.map((excerpt) => masked(chance(0.5) ? rendered(excerpt) : excerpt, names)),
    ...['de', 'es', 'fr', 'it', 'pl', 'pt-br', 'cs', 'ru', 'tr'].flatMap(compilerMessages),
  ];
}
