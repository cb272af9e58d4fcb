import { withoutReordering } from '../format';

/** More than a file's name has, so that only an address is ever cut. */
const MOST_CHARACTERS = 300;

/** A stranger's text. It wraps, because two long names may differ anywhere. */
export function Name({ text }: { text: string }) {
  const characters = [...withoutReordering(text)];
  const half = MOST_CHARACTERS / 2;
  const shown =
    characters.length > MOST_CHARACTERS
      ? [...characters.slice(0, half), '…', ...characters.slice(-half)]
      : characters;
  return <bdi class="name">{shown.join('')}</bdi>;
}
