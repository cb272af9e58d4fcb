// One seeded generator lies behind every choice, Faker's too, so that each run makes the same examples.
import { allLocales, Faker, generateMersenne53Randomizer } from '@faker-js/faker';

const SEED = 1;
const randomizer = generateMersenne53Randomizer(SEED);

export type Locale = keyof typeof allLocales;
const fakers = new Map<Locale, Faker>();

export function fakerOf(locale: Locale): Faker {
  const language = locale.slice(0, 2) as Locale;
  const chain = [allLocales[locale], allLocales[language], allLocales.en, allLocales.base];
  const faker = fakers.get(locale) ?? new Faker({ locale: chain.filter(Boolean), randomizer });
  fakers.set(locale, faker);
  return faker;
}

export const random = (): number => randomizer.next();
export const chance = (probability: number): boolean => random() < probability;
export const between = (min: number, max: number): number => min + Math.floor(random() * (max - min + 1));
export const pick = <Item>(items: readonly Item[]): Item => items[between(0, items.length - 1)] as Item;
/** One of the choices that `|` parts. */
export const oneOf = (choices: string): string => pick(choices.split('|'));
export const times = <Item>(count: number, make: () => Item): Item[] => Array.from({ length: count }, make);
/** The start of one word and the end of another: a word that the encoder has never seen. */
export const blend = (one: string, other: string): string =>
  (one.match(/^.[^aeiouy ]*(?:[aeiouy]+[^aeiouy ]+)?/u)?.[0] ?? '') +
  (other.match(/[aeiouy]+[^aeiouy ]*[aeiouy]*$/u)?.[0] ?? '');
export const shuffled = <Item>(items: readonly Item[]): Item[] => fakerOf('en').helpers.shuffle([...items]);
