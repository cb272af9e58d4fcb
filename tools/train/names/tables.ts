// Made-up records, written out as tables, forms, logs and data files.
import { between, chance, type Locale, oneOf, pick, shuffled, times } from './chance';
import { joined, type LabelledText, mapText, plain } from './labelled-text';
import { fillTemplate } from './slots';

type Column = [headings: string, template: string];

const PERSONAL: Column[][] = [
  [['Name|Full name|Customer|Employee|Patient|Contact|Kunde|Nom|Nombre|Owner|Assignee', '{name}']],
  [['Name|Manager|Author|Student|Mitarbeiter|Client|Cliente|Recipient', '{name}']],
  [['Name|Member|Guest', '{last}, {first}']],
  [
    ['First name|Given name|Vorname|Prénom|Nombre', '{first}'],
    ['Last name|Surname|Nachname|Nom|Apellidos', '{last}'],
  ],
  [['Address|Home address|Adresse|Anschrift|Dirección|Ship to', '{address}']],
  [['Street|Address line 1|Straße|Rue|Calle', '{street}']],
];

const OTHER: Column[] = [
  ['City|Location|Office|Ort|Ville|Ciudad', '{town}'],
  ['Country|Region|Land|Pays|País', '{place}'],
  ['Company|Supplier|Customer|Firma|Société|Empresa|Name', '{company}'],
  ['Title|Role|Position|Beruf|Poste|Puesto', '{job}'],
  ['Department|Category|Team|Abteilung|Service', '{department}'],
  ['Product|Item|Name|Artikel|Produit|Producto', '{product}'],
  ['Item|Order', '{n} {product}'],
  ['Project|Subject|Name|Description', '{title}'],
  ['Tag|Type|Label', '{word}'],
  ['Tool|Skill|System|Name', '{tool}'],
  ['Model|Reference', '{thing}'],
  ['Status|State|Sex|Active', '{status}'],
  ['Email|E-Mail|Correo', '{email}'],
  ['Phone|Mobile|Telefon|Tél.', '{phone}'],
  ['ID|No.|Account|Nr.|SKU', '{id}'],
  ['Age|Qty|Count|Menge', '{n}'],
  ['Amount|Salary|Price|Total|Betrag', '{price}'],
  ['Date|Born|Joined|Datum|Fecha', '{date}'],
  ['Time|Created at', '{stamp}'],
];

const wrapped = (before: string, inner: LabelledText, after: string) => [
  ...plain(before),
  ...inner,
  ...plain(after),
];
const keyOf = (heading: string) => heading.toLowerCase().replaceAll(' ', '_');

function delimited(headings: string[], rows: LabelledText[][]): LabelledText {
  const separator = pick([',', ',', ';', '\t', '\t', '\t', ' | ', ', ', '    ']);
  const quotesAll = separator.length === 1 && chance(0.15);
  const cellOf = (cell: LabelledText) =>
    quotesAll || cell.some(([text]) => text.includes(separator)) ? wrapped('"', cell, '"') : cell;
  const lines = [...(chance(0.5) ? [headings.map(plain)] : []), ...rows];
  return joined(
    lines.map((row) => joined(row.map(cellOf), separator)),
    '\n',
  );
}

/** Each gives what stands before and after a value, between values, and around a record. */
const KEYED: ((heading: string) => [string, string, string, string, string])[] = [
  (heading) => [`${heading}: `, '', '\n', '', '\n'],
  (heading) => [`${heading}\t`, '', '\n', '', '\n'],
  (heading) => [`${keyOf(heading)}: `, '', '\n  ', '- ', ''],
  (heading) => [`"${keyOf(heading)}":"`, '"', ',', '{', '}'],
  (heading) => [`"${keyOf(heading)}": "`, '"', ',\n  ', '{\n  ', '\n},'],
  (heading) => [`${keyOf(heading)}="`, '"', ' ', `INFO ${oneOf('updated|created|request')} `, ''],
  (heading) => [`<${keyOf(heading)}>`, `</${keyOf(heading)}>`, '\n', '<row>', '</row>'],
  () => ["'", "'", ', ', 'INSERT INTO records VALUES (', ');'],
];

function keyed(headings: string[], rows: LabelledText[][]): LabelledText {
  const syntax = pick(KEYED);
  const [, , separator, open, close] = syntax('');
  const records = rows.slice(0, 3).map((row) => {
    const fields = row.map((cell, at) => {
      const [before, after] = syntax(headings[at] as string);
      return wrapped(before, cell, after);
    });
    return wrapped(open, joined(fields, separator), close);
  });
  return joined(records, '\n');
}

export function table(locale: Locale): LabelledText {
  const groups = [
    ...shuffled(PERSONAL).slice(0, pick([0, 0, 1, 1, 2, 2])),
    ...shuffled(OTHER)
      .slice(0, between(1, 4))
      .map((column) => [column]),
  ];
  const columns = (chance(0.4) ? groups : shuffled(groups)).flat();
  const headings = columns.map(([choices]) => oneOf(choices));
  const rows = times(between(3, 7), () => columns.map(([, template]) => fillTemplate(template, locale)));
  const text = chance(0.65) ? delimited(headings, rows) : keyed(headings, rows);
  return chance(0.07) ? mapText(text, (part) => part.toUpperCase()) : text;
}
