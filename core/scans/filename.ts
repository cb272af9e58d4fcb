import { unescape as decodePercents } from 'node:querystring';
import { LIMITS } from '../contract/limits';
import { withoutPadding } from '../report/name-padding';

const LIMIT = LIMITS.filenameCharacters;

const firstCharacters = (name: string): string[] => [...name.slice(0, 2 * LIMIT + 1)];
const fits = (name: string): boolean => firstCharacters(name).length <= LIMIT;

function cutMiddle(name: string): string {
  if (fits(name)) return name;
  const ending = [...`…${/(\.[^.\s/\\]{1,16}){1,2}$/u.exec(name.slice(-LIMIT))?.[0] ?? ''}`];
  return [...firstCharacters(name).slice(0, LIMIT - ending.length), ...ending].join('');
}

/** A long name keeps its start and its extension, and so its traits. Null for a blank one. */
export function shortFilename(given: string | undefined): string | null {
  const name = given?.trim();
  if (!name) return null;
  // Strict JSON readers refuse a lone surrogate, which a JSON body can hold.
  return (fits(name) ? name : cutMiddle(withoutPadding(name))).toWellFormed();
}

export const lastSegment = (url: string): string =>
  decodePercents(new URL(url).pathname.split('/').at(-1) ?? '');
