import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { packageRoot } from '../../layers/locations';

const PAGES = [
  'README.md',
  'CHANGELOG.md',
  'CONTRIBUTING.md',
  'SECURITY.md',
  'inspect/engines/text/model/README.md',
  'test/chaos/README.md',
  'test/deploy/README.md',
  ...readdirSync(join(packageRoot, 'docs'), { recursive: true })
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];

const LINK = /\]\(([^)\s]+)[^)]*\)|^\[[^\]]+\]: (\S+)|\b(?:src|href)="([^"]+)"/gm;

const proseOf = (path) => readFileSync(path, 'utf8').replace(/^ *```[\s\S]*?^ *```/gm, '');

/** As GitHub makes them from the headings, with a number after each repeat. */
function anchorsOf(path) {
  const slugs = [...proseOf(path).matchAll(/^#+ (.+)/gm)].map(([, heading]) =>
    heading
      .replace(/\]\([^)]*\)/g, '')
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-'),
  );
  return slugs.map((slug, index) => {
    const repeats = slugs.slice(0, index).filter((earlier) => earlier === slug).length;
    return repeats > 0 ? `${slug}-${repeats}` : slug;
  });
}

function brokenLinks(path, prose = proseOf(path)) {
  return [...prose.replace(/`[^`\n]*`/g, 'code').matchAll(LINK)]
    .map(([, inline, reference, attribute]) => inline ?? reference ?? attribute)
    .filter((link) => !/^[a-z]+:/.test(link))
    .filter((link) => {
      const [file, anchor] = link.split('#').map(decodeURIComponent);
      const target = file ? join(dirname(path), file) : path;
      return !existsSync(target) || (anchor && target.endsWith('.md') && !anchorsOf(target).includes(anchor));
    });
}

test.each(PAGES)('every relative link and anchor in %s leads somewhere', (page) => {
  expect(brokenLinks(join(packageRoot, page))).toEqual([]);
});

test('a missing file and a missing heading are noticed', () => {
  const prose = '[a](LICENSE) [`b`](gone.md) [c](#contributing) [d](README.md#gone) `[e](code)`';
  expect(brokenLinks(join(packageRoot, 'CONTRIBUTING.md'), prose)).toEqual(['gone.md', 'README.md#gone']);
});
