// The operator's own types of personal data.

import { RE2JS } from 're2js';
import type { CustomPattern } from '../../../core/wiring/custom-patterns';
import { PII_REACH, type PiiMatch } from './detector';
import type { Label } from './national/labels';
import type { ValueKind } from './national/value-kinds';

const SCORE = 0.9;
/** How far from a match a word of `near` may stand. */
const NEAR_UNITS = 64;
/** One search is linear, but each match starts a new one. A window keeps that from adding up. */
const WINDOW_UNITS = 4096;

export class CustomPatterns {
  private readonly patterns;

  constructor(patterns: CustomPattern[]) {
    this.patterns = patterns.map(({ type, regex, near }) => ({
      type,
      search: RE2JS.compile(regex),
      words:
        near &&
        new RegExp(
          `(?<![\\p{L}])(?:${near.map((word) => word.replace(/[^\p{L}\p{N}]+/gu, '[^\\p{L}\\p{N}]{0,3}')).join('|')})`,
          'giu',
        ),
    }));
  }

  /** The words of `near` are headings too. */
  labelsIn(text: string): Label[] {
    return this.patterns.flatMap(({ type, search, words }) => {
      const kinds = [
        { type, read: (cell: string) => (search.matches(cell) ? 'right' : 'other') } satisfies ValueKind,
      ];
      return [...(words ? text.matchAll(words) : [])].map(({ index, 0: word }) => ({
        start: index,
        end: index + word.length,
        kinds,
      }));
    });
  }

  find(text: string): PiiMatch[] {
    return this.patterns.flatMap(({ type, search, words }) => {
      const matches: PiiMatch[] = [];
      for (let from = 0; from < text.length; from += WINDOW_UNITS) {
        const origin = Math.max(0, from - NEAR_UNITS);
        const window = text.slice(origin, from + WINDOW_UNITS + PII_REACH);
        if (words && window.search(words) < 0) continue;
        const matcher = search.matcher(window);
        const first = Math.max(from, matches.at(-1)?.end ?? 0) - origin;
        for (let isFound = first <= window.length && matcher.find(first); isFound; isFound = matcher.find()) {
          const [start, end] = [matcher.start(), matcher.end()];
          if (origin + start >= from + WINDOW_UNITS) break;
          const isNear =
            !words || window.slice(Math.max(0, start - NEAR_UNITS), end + NEAR_UNITS).search(words) >= 0;
          if (end > start && isNear)
            matches.push({ type, score: SCORE, start: origin + start, end: origin + end });
        }
      }
      return matches;
    });
  }
}

const compiled = new Map<string, CustomPatterns>();

/** A service has one list, and a file many texts. */
export function customPatternsOf(patterns: CustomPattern[] = []): CustomPatterns | undefined {
  if (patterns.length === 0) return undefined;
  const key = JSON.stringify(patterns);
  if (!compiled.has(key)) compiled.set(key, new CustomPatterns(patterns));
  return compiled.get(key);
}
