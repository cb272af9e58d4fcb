// Names and addresses under a heading or after a key. The model reads sentences, and misses many of these.
import type { PiiMatch } from './detector';

const SCORE = 0.85;
const DELIMITERS = ['\t', ';', ',', '|'];

const WHOSE =
  'full|first|last|given|family|middle|maiden|sur|fore|display|real|legal|vor|nach|familien|geburts|voor|achter';
const PEOPLE =
  'customer|client|employee|patient|student|person|contact|owner|holder|member|guest|author|applicant|candidate|recipient|sender|manager|kunden?|mitarbeiter|ansprechpartner';
/** By a label's letters alone, without accents. An `unsure` one also heads lists of products, hosts and memory. */
const LABELS: [pattern: RegExp, type: 'NAME' | 'ADDRESS', isSure: boolean][] = [
  [
    new RegExp(
      `(?:${WHOSE}|${PEOPLE})(?:name|naam)n?$|^(?:[fl]name|prenom|nomdefamille|nomcomplet|apellidos?|nombrecompleto|cognome|sobrenome|nazwisko|imie)$`,
    ),
    'NAME',
    true,
  ],
  [
    new RegExp(`^(?:names?|nom|nombre|nome|naam|${PEOPLE}|assignee|assignedto|createdby|user)$`),
    'NAME',
    false,
  ],
  [
    /(?:street|home|postal|mailing|billing|shipping|delivery|customer|liefer|rechnungs)(?:addr|address|adresse)(?:line)?\d?$|^(?:addressline\d?|street\d?|strasse|straße|anschrift|domicilio)$/,
    'ADDRESS',
    true,
  ],
  [/^(?:address\d?|addr|adresse|adres|direccion|indirizzo|endereco|morada)$/, 'ADDRESS', false],
];
const PERSONAL_LABEL =
  /mail|phone|telefon|mobile|birth|^dob$|ssn|salary|gender|^age$|address|adresse|^city$|iban/;

const PARTICLE = "(?:van|von|de[nrl]?|da|d[io]s?|du|l[ae]|te[nr]|zu|bin|ibn|al|el|y|e|d'|al-|el-)";
const WORD = String.raw`\p{Lu}[\p{L}\p{M}'’-]{0,30}\.?`;
const SHAPES = {
  NAME: new RegExp(
    String.raw`^(?:${PARTICLE} ?)*${WORD}(?:,? (?:${PARTICLE} ?)*${WORD}){0,4}$|^\p{Lo}[\p{Lo}\p{M} ]{1,40}$`,
    'u',
  ),
  // A number beside a word of its own, which a host, a hash and a mailbox lack.
  ADDRESS: /^(?!.*(?:@|:\/\/|0x))(?=.*\d)(?=.*\p{L}{3})\S+(?:[ ,]+\S+){1,16}$/u,
};
const NO_VALUE = /^(?:n\/?a|none|null|unknown|total|string|tbd|true|false|name)$/i;

const FIELD =
  /["']([\p{L}\d_. -]{2,40})["'][ \t]?:[ \t]*["']([^"\r\n]{2,200}?)["'](?=\s*[,}\]]|$)|<([\w:-]{2,40})>([^<\r\n]{2,200})<\/|^[ \t-]*([\p{L}\d_ ]{2,30})[:=][ \t]*(\S[^\r\n]{1,200})/dgmu;

interface Value {
  start: number;
  end: number;
}

/** The values of one label, and whether the labels beside it are about people. */
interface Group {
  label: string;
  values: Value[];
  isAboutPeople: boolean;
}

const keyOf = (label: string) =>
  label
    .normalize('NFD')
    .toLowerCase()
    .replace(/^\w+:|[^a-zß\d]/g, '');
const meaningOf = (label: string) => LABELS.find(([pattern]) => pattern.test(label));

function cellsOf(line: string, at: number, delimiter: string): Value[] {
  const mark = delimiter === '|' ? '\\|' : delimiter;
  const cells = line.matchAll(new RegExp(`(?:^|${mark}) *(?:"((?:[^"]|"")*)"|([^${mark}]*))`, 'dg'));
  return [...cells].map((cell) => {
    const [start] = cell.indices?.[1] ?? cell.indices?.[2] ?? [0];
    return { start: at + start, end: at + start + (cell[1] ?? cell[2] ?? '').trimEnd().length };
  });
}

function columnsIn(text: string): Group[] {
  const groups: Group[] = [];
  let table: { delimiter: string; columns: Group[] } | undefined;
  for (const { 0: line, index } of text.matchAll(/[^\r\n]+/g)) {
    const delimiter = DELIMITERS.find((each) => line.includes(each)) ?? '\t';
    const labels = /\d{3}|@/.test(line)
      ? []
      : cellsOf(line, index, delimiter).map(({ start, end }) => keyOf(text.slice(start, end)));
    if (
      labels.some(meaningOf) &&
      labels.every((label) => label.length <= 30) &&
      (labels.length > 1 || !table)
    ) {
      const isAboutPeople = labels.some((label) => PERSONAL_LABEL.test(label));
      table = { delimiter, columns: labels.map((label) => ({ label, values: [], isAboutPeople })) };
      groups.push(...table.columns);
      continue;
    }
    const cells = table ? cellsOf(line, index, table.delimiter) : [];
    // A spreadsheet leaves out the empty cells at a row's end.
    const width = table?.columns.length ?? 0;
    if (cells.length > width || cells.length < Math.min(2, width)) table = undefined;
    for (const [at, cell] of cells.entries())
      if (cell.end > cell.start) table?.columns[at]?.values.push(cell);
  }
  return groups;
}

function fieldsIn(text: string): Group[] {
  const groups = new Map<string, Value[]>();
  for (const field of text.matchAll(FIELD)) {
    const at = [1, 3, 5].find((group) => field[group]) as number;
    const [label, [start]] = [keyOf(field[at] as string), field.indices?.[at + 1] ?? [0]];
    const value = { start, end: start + (field[at + 1] as string).trimEnd().length };
    if (!groups.get(label)?.push(value)) groups.set(label, [value]);
  }
  const isAboutPeople = [...groups.keys()].some((label) => PERSONAL_LABEL.test(label));
  return [...groups].map(([label, values]) => ({ label, values, isAboutPeople }));
}

/** What the model `found` in the text, joined with whole cells and fields. Under an unsure label, the model has a vote. */
export function withLabelledNames(text: string, found: PiiMatch[]): PiiMatch[] {
  const marked = new Array<string | undefined>(text.length);
  for (const { type, start, end } of found) marked.fill(type, start, end);

  const labelled = [...columnsIn(text), ...fieldsIn(text)].flatMap(({ label, values, isAboutPeople }) => {
    const [, type, isSure] = meaningOf(label) ?? [];
    if (!type) return [];
    const votes =
      values.filter(({ start, end }) => marked.slice(start, end).includes(type)).length / values.length;
    const shaped = values.filter(({ start, end }) => {
      const value = text.slice(start, end);
      return value.length <= 200 && SHAPES[type].test(value) && !NO_VALUE.test(value);
    });
    const isMostlyShaped = shaped.length >= values.length / 2;
    const isTaken =
      isSure ||
      (isMostlyShaped && (votes >= (isAboutPeople ? 0.1 : 0.3) || (isAboutPeople && type === 'ADDRESS')));
    return isTaken ? shaped.map((value) => ({ type, score: SCORE, ...value })) : [];
  });

  const joined: PiiMatch[] = [];
  for (const match of [...labelled, ...found].sort((a, b) => a.start - b.start)) {
    const last = joined.at(-1);
    if (last && match.start < last.end) last.end = Math.max(last.end, match.end);
    else joined.push({ ...match });
  }
  return joined;
}
