import type { PiiMatch } from '../detector';
import { findAddresses } from './addresses';
import { findPeople } from './people';
import { within } from './runs';
import type { TaggedWord } from './tagger';

/** In order, and without overlaps: a street that is named after someone is an address. */
export function decode(text: string, words: TaggedWord[]): PiiMatch[] {
  const addresses = findAddresses(text, words);
  const inAddress = within(words, addresses);
  const people = findPeople(words.map((word, at) => (inAddress[at] ? { ...word, name: 0 } : word)));
  return [...addresses, ...people].sort((one, other) => one.start - other.start);
}
