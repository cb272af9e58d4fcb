import { RE2JS } from 're2js';
import type { CustomPattern } from '../core/wiring/custom-patterns';
import { pack } from '../core/wiring/packed';
import { PropsError } from './props-error';
import type { Settings } from './settings';

/** The scanners' other variables can take the rest of Lambda's 4 KB. */
const MAX_PACKED_BYTES = 1600;
/** Time grows with the text times this, so it is bounded too. */
const MAX_INSTRUCTIONS = 500;

function whyUnusable(regex: string): string | undefined {
  try {
    const search = RE2JS.compile(regex);
    if (search.programSize() > MAX_INSTRUCTIONS) return 'is too large. Use fewer or smaller repeats';
    // Borders of words and lines match between characters only.
    const matchesNothing = (text: string) => {
      const matcher = search.matcher(text);
      while (matcher.find()) if (matcher.start() === matcher.end()) return true;
      return false;
    };
    return ['', 'a b\n0'].some(matchesNothing) ? 'matches the empty text' : undefined;
  } catch (error) {
    return `is not valid in RE2's syntax, which has no lookaround or backreferences: ${(error as Error).message}`;
  }
}

/** The prop `customPatterns`, checked. */
export function customPatterns({ customPatterns: written }: Settings): CustomPattern[] {
  const patterns = written.map(({ name, regex, near }) => {
    const fault = whyUnusable(regex);
    if (fault) throw new PropsError(`The regex of the custom pattern ${JSON.stringify(name)} ${fault}.`);
    return {
      type: `CUSTOM_${name.toUpperCase().replace(/^CUSTOM_/, '')}`,
      regex,
      near: near === undefined ? undefined : [near].flat(),
    };
  });
  const bytes = pack(patterns).length;
  if (bytes <= MAX_PACKED_BYTES) return patterns;
  throw new PropsError(
    `The custom patterns take ${bytes} bytes when compressed, and a Lambda function's environment has room for ${MAX_PACKED_BYTES}. Join those of one type with "|".`,
  );
}
