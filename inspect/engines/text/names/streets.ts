// Patterns for the parts of an address. They back the head up, and find nothing by themselves.
import { r, re } from '../detector';

const NUMBER = r`\d{1,5}(?:[-/]\d{1,4}| ?(?:bis|ter)|[a-z])?`;
const WORD = r`[\p{L}\d][\p{L}\d'’.-]{0,30}`;
const NAME = `(?:${WORD} ){0,3}?${WORD}`;

/** "12 High Street" */
const ENGLISH = r`${NUMBER},? ${NAME} (?:street|st|road|rd|avenue|ave|drive|dr|lane|ln|way|court|ct|place|pl|boulevard|blvd|circle|terrace|parkway|pkwy|highway|hwy|close|crescent|gardens|square|trail|plaza)`;
/** "12 rue de la Paix" */
const FRENCH = r`${NUMBER},? (?:rue|avenue|av\.?|boulevard|bd|place|chemin|impasse|allée|route|quai|cours) ${WORD}`;
/** "Calle Mayor, 12", and the same in Italian, Portuguese and Polish. */
const SPANISH = r`(?:(?:calle|avenida|avda\.|av\.|plaza|paseo|carrer|camino|ronda|via|viale|piazza|corso|rua|praça|travessa|ul\.) |c/ ?)${NAME},? (?:nº ?)?(?:${NUMBER}|s/n)`;
/** "Hauptstraße 12", and the same in Dutch and the Nordic languages. */
const GERMAN = r`[\p{L}-]{0,40}(?:stra(?:ß|ss)e|str\.|weg|platz|allee|gasse|damm|straat|laan|gracht|gatan|vägen|vej|gade|katu) ?${NUMBER}`;
const POST_BOX = r`(?:p\.? ?o\.? box|postfach|postbus) \d{1,6}`;

const STREET = re(
  'iu',
  r`(?<![\p{L}\d])(?:${[ENGLISH, FRENCH, SPANISH, GERMAN, POST_BOX].join('|')})(?![\p{L}\d])`,
);

export const findStreets = (text: string): { start: number; end: number }[] =>
  Array.from(text.matchAll(STREET), ({ 0: street, index }) => ({ start: index, end: index + street.length }));
