// Made-up postal addresses. Faker's own streets are too alike, so most are built here from its names and words.
import { between, blend, chance, fakerOf, type Locale, oneOf, pick } from './chance';

const capitalized = (word: string) => word.charAt(0).toUpperCase() + word.slice(1);
const sometimes = (probability: number, text: string) => (chance(probability) ? text : '');
const houseNumber = () => `${between(1, pick([9, 60, 250]))}${sometimes(0.1, oneOf('a|b|A|B| a|-3|-12|/2'))}`;

function namesake(locale: Locale): string {
  const { person, location, word } = fakerOf(locale);
  return pick([
    () => person.lastName(),
    () => person.lastName(),
    () => `${person.firstName()} ${person.lastName()}`,
    () => `${person.firstName().charAt(0)}. ${person.lastName()}`,
    () => `${person.firstName()} ${person.lastName()}`,
    () => location.city(),
    () => blend(location.city(), person.lastName()),
    () => capitalized(locale.startsWith('en') || locale.startsWith('de') ? word.noun() : person.firstName()),
  ])();
}

function englishStreet(locale: Locale): string {
  const isAmerican = locale === 'en_US' || locale === 'en_CA';
  const nature =
    'Oak|Maple|Main|High|Church|Park|Mill|Lake|Station|Market|Spring|King|Queen|River|Cedar|Elm|Old|Green|Sunset|Technology|Industrial|University|Victoria';
  const name = pick([
    () => namesake(locale),
    () => namesake(locale),
    () => oneOf(nature),
    () => `${oneOf(nature)} ${oneOf('Hill|View|Creek|Ridge|Valley|Farm|Bridge|Grove|Point')}`,
    () =>
      isAmerican
        ? `${sometimes(0.6, `${between(2, 18)}`)}${oneOf('1st|2nd|3rd|4th|5th|8th')}`
        : oneOf(nature),
  ])();
  const kind = oneOf(
    chance(0.7)
      ? 'Street|Street|St|St.|Road|Road|Rd|Rd.|Avenue|Ave|Ave.|Drive|Dr|Dr.|Lane|Ln|Way|Court|Place'
      : 'Boulevard|Blvd|Blvd.|Ct|Pl|Circle|Cir|Terrace|Parkway|Pkwy|Highway|Hwy|Close|Crescent|Gardens|Square|Trail|Row|Loop|Plaza|Mews|Walk|Pike',
  );
  const side = oneOf('N|S|E|W|N.|S.|E.|W.|NW|SE|NE|SW|N.W.|S.E.|North|South|East|West');
  if (!isAmerican) return `${houseNumber()}${sometimes(0.05, ',')} ${name} ${kind}`;
  const street = `${sometimes(0.25, `${side} `)}${name}${sometimes(0.95, ` ${kind}`)}${sometimes(0.06, ` ${side}`)}`;
  return `${between(1, pick([99, 999, 9999, 9999, 30_000]))} ${street}`;
}

function germanStreet(locale: Locale): string {
  const kind = oneOf('straße|straße|strasse|str.|str.|weg|platz|allee|gasse|ring|damm|ufer');
  const name = namesake(locale);
  return pick([
    () => fakerOf(locale).location.street(),
    () => (name.includes(' ') ? `${name.replaceAll(' ', '-')}-${capitalized(kind)}` : name + kind),
    () => `${oneOf('Am|Im|An der|Auf dem|Zum|In den')} ${blend(name, oneOf('acker|eld|erg|amp|iese'))}`,
    () => `${fakerOf(locale).location.city()}er ${capitalized(kind)}`,
  ])();
}

const STREETS: Record<string, (locale: Locale) => string> = {
  en: englishStreet,
  de: (locale) => `${germanStreet(locale)} ${houseNumber()}`,
  fr(locale) {
    const kind = oneOf('rue|rue|rue|avenue|av.|boulevard|bd|place|chemin|impasse|allée|route|quai|cours');
    const name = chance(0.5)
      ? oneOf('||de |du |Saint-|du Général ') + namesake(locale)
      : fakerOf(locale).location.street().replace(/^\S+ /, '');
    const number = `${between(1, 180)}${sometimes(0.08, oneOf(' bis| ter|B|-14|/31'))}${sometimes(0.3, ',')}`;
    return `${number} ${chance(0.3) ? capitalized(kind) : kind} ${name}`;
  },
  es(locale) {
    const kind = oneOf(
      'Calle|Calle|calle|C/|Avenida|avenida|Avda.|Av.|Plaza|Paseo|Carrera|Camino|Ronda|Carrer',
    );
    const name = oneOf('||de |del |de la |San ') + namesake(locale);
    return `${kind}${kind === 'C/' && chance(0.5) ? '' : ' '}${name}${oneOf(', |, | | | nº |, número | No. | #')}${chance(0.05) ? 's/n' : houseNumber()}`;
  },
  it: (locale) =>
    `${oneOf('Via|Via|via|Viale|Piazza|Corso|Largo|Via della|Via San')} ${namesake(locale)}${oneOf(', | ')}${houseNumber()}`,
  pt: (locale) =>
    `${oneOf('Rua|Rua|rua|R.|Avenida|Av.|Praça|Travessa|Rua da|Rua Dr.')} ${namesake(locale)}${oneOf(', | |, nº ')}${between(1, 2500)}`,
  pl: (locale) => `${oneOf('ul.|ul.|al.|pl.|os.')} ${namesake(locale)} ${houseNumber()}`,
};

const POST_BOXES: Record<string, string> = {
  en: 'PO Box|P.O. Box|Box',
  de: 'Postfach',
  fr: 'BP|CS|Case postale',
  es: 'Apartado de Correos',
  nl: 'Postbus',
};

const COUNTRIES: Partial<Record<Locale, string>> = {
  en_US: 'USA|United States|US',
  en_GB: 'UK|United Kingdom|England',
  en_CA: 'Canada',
  en_AU: 'Australia',
  en_IN: 'India',
  en_IE: 'Ireland',
  de: 'Germany|Deutschland',
  de_AT: 'Austria|Österreich',
  de_CH: 'Switzerland|Schweiz',
  fr: 'France',
  es: 'Spain|España',
  es_MX: 'México|Mexico',
  it: 'Italy|Italia',
  nl: 'The Netherlands|Nederland',
  pt_BR: 'Brasil|Brazil',
};

/** Faker's invented English towns are easy to spot, and its lists of real ones are short. */
export function townOf(locale: Locale): string {
  const { location } = fakerOf(locale);
  const town =
    locale.startsWith('en') && chance(0.7)
      ? pick(fakerOf('en').definitions.location.city_name)
      : location.city();
  if (chance(0.15)) return blend(town, location.city());
  return chance(0.06) ? `${town}${oneOf(' |-| de |-sur-| am | upon ')}${namesake(locale)}` : town;
}

function townLines(locale: Locale): string[] {
  const { location } = fakerOf(locale);
  const [town, code] = [townOf(locale), location.zipCode()];
  if (chance(0.15)) return [town];
  if (locale === 'en_GB' || locale === 'en_IE')
    return pick([[`${town} ${code}`], [town, code], [town, location.county(), code]]);
  if (locale.startsWith('en')) {
    const state = location
      .state({ abbreviated: chance(0.75) })
      .replace(/^(.)(.)$/, chance(0.06) ? '$1.$2.' : '$&');
    return [`${town}${oneOf(', |, | ')}${state}${sometimes(0.85, `${oneOf(' | | |, ')}${code}`)}`];
  }
  if (chance(0.1)) return [`${town}${oneOf(' |, ')}${code}`];
  if (locale === 'fr') return [`${code} ${town}${sometimes(0.15, oneOf(' Cedex| CEDEX 3| cedex 08'))}`];
  if (locale === 'it')
    return [`${code} ${town}${sometimes(0.5, ` (${location.state({ abbreviated: true })})`)}`];
  const hasRegion = /^(?:es|pt)/.test(locale) && chance(0.35);
  return [`${sometimes(0.04, oneOf('D-|CH-|A-'))}${code} ${town}`, ...(hasRegion ? [location.state()] : [])];
}

function flatOf(locale: Locale): string {
  if (!locale.startsWith('en')) return fakerOf(locale).location.secondaryAddress();
  return chance(0.15)
    ? `${oneOf('2nd|3rd|4th|12th|Ground')} Floor`
    : `${oneOf('Apt |Apt. |Suite |Ste |Unit |Flat |#|Apartment |Building |Level ')}${between(1, pick([20, 900]))}${sometimes(0.2, oneOf('A|B|C'))}`;
}

export function streetOf(locale: Locale): string {
  const street = STREETS[locale.slice(0, 2)];
  return street && chance(0.88) ? street(locale) : fakerOf(locale).location.streetAddress();
}

/** The lines of an address, from the street alone up to the country. */
export function addressLines(locale: Locale): string[] {
  const box = POST_BOXES[locale.slice(0, 2)];
  const isBox = box && chance(0.05);
  const lines = [isBox ? `${oneOf(box)} ${between(10, 9000)}` : streetOf(locale)];
  if (!isBox && chance(0.22)) {
    const flat = flatOf(locale);
    if (chance(0.4)) lines[0] += ` ${flat}`;
    else lines.splice(/^en_(?!US)/.test(locale) ? 0 : 1, 0, flat);
  }
  if (!isBox && chance(0.15)) return lines;
  if (chance(0.1)) {
    const site = `${namesake(locale)} ${oneOf('House|Business Park|Industrial Estate|Tower|Centre|District')}`;
    lines.splice(between(0, 1), 0, locale.startsWith('en') ? site : namesake(locale));
  }
  const country = oneOf(COUNTRIES[locale] ?? fakerOf('en').location.country());
  return [...lines, ...townLines(locale), ...(chance(0.2) ? [country] : [])];
}

const ABROAD =
  `en_US en_US en_US en_GB en_GB en_CA en_AU en_IN en_IE de de de_AT de_CH fr fr fr_BE es es es_MX it nl pt_BR
  pt_PT pl sv da fi nb_NO cs_CZ tr hu`.split(/\s+/) as Locale[];

export function address(locale: Locale, separator: string): string {
  const text = addressLines(chance(0.65) ? locale : pick(ABROAD)).join(separator);
  return chance(0.07) ? text.toUpperCase() : text;
}
