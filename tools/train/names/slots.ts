// What fills a template's slots and a table's columns.
import type { Faker } from '@faker-js/faker';
import { address, streetOf, townOf } from './addresses';
import { between, blend, chance, fakerOf, type Locale, oneOf, pick } from './chance';
import type { LabelledText, Segment } from './labelled-text';
import { fullName, personOf } from './people';

type Fill = (locale: Locale, faker: Faker) => string;

const DAY_MS = 86_400_000;
const someDay = () => new Date(Date.UTC(1960, 0, 1) + between(0, 24_000 * DAY_MS));
const titled = (text: string) => text.replace(/(?<=^| )\p{Ll}/gu, (letter) => letter.toUpperCase());

const TOOLS = `Python|Java|Excel|Kubernetes|Docker|Jenkins|Jira|Salesforce|Photoshop|Ruby on Rails|Django|Kafka|Oracle|Linux|Ubuntu|Debian|Perl|Rust|Swift|Kotlin|Tableau|Figma|Slack|Git|Maven|Ansible|Redis|Cassandra|Angular|Scrum|Outlook|Android|Firefox|Emacs|Vim|Bash|Solaris|Darwin|Kerberos|Samba|Apache|Unicode`;
const THINGS = `Windows 11|iPhone 15 Pro|Galaxy S24|Boeing 737|Formula 1|Chapter 4|Room 212|Platform 9|Section 3.2|Version 2|Terminal 5|Article 17|Table 3|Audi A4|Covid-19|Euro 2024|Level 3|Gate B12|ISO 9001|Figure 7`;
const EPONYMS = `Fourier|Gauss|Euler|Huffman|Bessel|Markov|Levenshtein|Diffie-Hellman|Fibonacci|Poisson|Hamming|Newton|Taylor|Bloom|Merkle|Dijkstra|Montgomery|Bayes|Monte Carlo|Boyer-Moore|Lempel-Ziv|Bernoulli|Hilbert|Laplace|Jacobi|Weierstrass|Edwards|Kahan|Turing`;

const FILLS = {
  name: ['NAME', fullName],
  first: ['NAME', (locale) => personOf(locale).first],
  last: ['NAME', (locale) => personOf(locale).last],
  address: ['ADDRESS', (locale) => address(locale, oneOf(', |, |, |, |, | | | - '))],
  lines: ['ADDRESS', (locale) => address(locale, oneOf('\n|\n|\n|\n|,\n'))],
  street: ['ADDRESS', streetOf],
  town: ['PLACE', townOf],
  region: ['PLACE', (_, { location }) => location.state()],
  country: ['PLACE', (_, { location }) => location.country()],
  company: [
    'ORGANIZATION',
    (locale, { airline }) =>
      pick([
        () =>
          `${personOf(locale).last} ${oneOf('GmbH|Ltd|Inc.|LLC|S.A.|AG|Group|& Co|Bank|Consulting|Systems')}`,
        () => `${titled(fakerOf('en').word.noun())}${oneOf('tech|soft|ia|ex| Labs| Media| Solutions| Corp')}`,
        () =>
          `${oneOf('University of|Bank of|FC|Hotel|Universität|Université de|Real|Banco de')} ${townOf(locale)}`,
        () => titled(blend(fakerOf('en').word.noun(), oneOf('ia|ex|on|um|is|ica|ix'))),
        () => fakerOf('en').string.alpha({ length: { min: 3, max: 5 }, casing: 'upper' }),
        () => airline.airline().name,
        () =>
          oneOf(
            'Google|Siemens|Renault|Amazon|Telefónica|Bosch|Deloitte|Airbus|Nestlé|Ikea|Sony|Dell|Ford|Lidl',
          ),
      ])(),
  ],
  job: [
    'OTHER',
    (_, { person }) => (chance(0.5) ? person.jobTitle() : `${person.jobArea()} ${person.jobType()}`),
  ],
  department: ['OTHER', (_, { commerce }) => commerce.department()],
  product: [
    'OTHER',
    (_, { commerce, food, vehicle, animal, science, music, color }) =>
      titled(
        pick([
          commerce.productName,
          commerce.productName,
          food.dish,
          food.ingredient,
          food.fruit,
          vehicle.vehicle,
          animal.dog,
          music.genre,
          color.human,
          () => science.chemicalElement().name,
        ])(),
      ),
  ],
  title: ['OTHER', (_, { word }) => titled(`${word.adjective()} ${word.noun()}`)],
  word: ['OTHER', (_, { word }) => titled(word.sample())],
  tool: ['OTHER', () => oneOf(TOOLS)],
  thing: ['OTHER', () => oneOf(THINGS)],
  amount: [
    'OTHER',
    (locale, { word }) =>
      `${between(2, 900)} ${pick([titled(word.noun()), `${word.noun()} ${townOf(locale)}`])}`,
  ],
  event: [
    'OTHER',
    (locale) =>
      pick([
        () => `${townOf(locale)} ${between(1, 9)}${oneOf(', | - | ')}${townOf(locale)} ${between(0, 4)}`,
        () =>
          `${between(1, 40)}${oneOf('.|th')} ${townOf(locale)} ${oneOf('Cup|Marathon|Festival|Open|Forum')}`,
        () => `${oneOf('Radio|Expo|Route|Linie|Canal|Studio|Apollo')} ${between(1, 110)}`,
        () => `${townOf(locale)}, ${between(1, 28)} ${fakerOf(locale).date.month()} ${between(1900, 2026)}`,
      ])(),
  ],
  // An algorithm's namesake is nobody's personal data.
  eponym: ['OTHER', () => oneOf(EPONYMS)],
  status: [
    'OTHER',
    () => oneOf('Active|Paid|Pending|Closed|yes|No|OK|N/A|Male|Female|F|M|Shipped|Open|High|null'),
  ],
  email: ['OTHER', (_, { internet }) => internet.email().toLowerCase()],
  url: ['OTHER', (_, { internet }) => internet.url()],
  file: ['OTHER', (_, { system }) => system.filePath()],
  phone: ['OTHER', (_, { phone }) => phone.number()],
  ip: ['OTHER', (_, { internet }) => internet.ipv4()],
  id: ['OTHER', (_, { helpers }) => helpers.replaceSymbols(oneOf('####|#####|??-####|?######|###-##-####'))],
  n: ['OTHER', () => `${between(1, pick([9, 99, 999]))}`],
  year: ['OTHER', () => `${between(1960, 2026)}`],
  price: ['OTHER', (_, { commerce }) => oneOf('$#|# €|#|£#|EUR #').replace('#', commerce.price())],
  time: ['OTHER', () => someDay().toISOString().slice(11, 16)],
  stamp: ['OTHER', () => someDay().toISOString().replace('T', oneOf('T| ')).slice(0, 19)],
  date: [
    'OTHER',
    (locale) =>
      someDay().toLocaleDateString(locale.replace('_', '-'), {
        dateStyle: pick(['short', 'medium', 'long', 'full']),
        timeZone: 'UTC',
      }),
  ],
} satisfies Record<string, [Segment[1], Fill]>;

/** These stand for any of several, so that a sentence alone does not give its slot away. */
const CHOICES = {
  person: ['name', 'name', 'name', 'first', 'last'],
  who: ['name', 'name', 'last', 'first', 'company', 'company'],
  where: ['address', 'address', 'address', 'town', 'company'],
  numbered: ['thing', 'date', 'amount', 'amount', 'event', 'event'],
  place: ['town', 'town', 'region', 'country'],
} as const;

export type Slot = keyof typeof FILLS | keyof typeof CHOICES;

export function fill(slot: Slot, locale: Locale): Segment {
  if (slot in CHOICES) return fill(pick(CHOICES[slot as keyof typeof CHOICES]), locale);
  if (!(slot in FILLS)) throw new Error(`A template has the unknown slot {${slot}}.`);
  const [tag, make]: [Segment[1], Fill] = FILLS[slot as keyof typeof FILLS];
  return [make(locale, fakerOf(locale)), tag];
}

/** `{slot}` is filled, and `{one|other}` is a choice of words. */
export const fillTemplate = (template: string, locale: Locale): LabelledText =>
  template.split(/\{(\w+|[^{}]*\|[^{}]*)\}/).map((part, at) => {
    if (at % 2 === 0) return [part, 'OTHER'];
    return part.includes('|') ? [oneOf(part), 'OTHER'] : fill(part as Slot, locale);
  });
