// The readers of DOC, XLS and PPT meet damage in ../formats/office-fuzz.test.ts.
import fc from 'fast-check';
import { Links } from '../../../inspect/formats/archive/unsafe-paths';
import { hasLocation } from '../../../inspect/formats/pictures/location';
import { findRtfTraits } from '../../../inspect/formats/rtf/traits';
import { expandEntities } from '../../../inspect/formats/text/document-type';
import { FORMULA_MARK, hasFormulaBetween } from '../../../inspect/formats/text/formulas';
import { findWorkbookTraits } from '../../../inspect/formats/xls/traits';
import { biff, join } from '../../support/binary-office';
import { exif } from '../../support/trait-samples';

fc.configureGlobal({ seed: 20_261_227, numRuns: 2000 });

const textOf = (words: string[]) =>
  fc.array(fc.constantFrom(...words), { maxLength: 30, size: 'max' }).map((chosen) => chosen.join(''));
const cutAt = (text: string, at: number) => [
  text.slice(0, at % (text.length + 1)),
  text.slice(at % (text.length + 1)),
];

function traitsFrom(read): string[] {
  const traits = [];
  read({ add: (name) => traits.push(name) });
  return traits;
}

test('a CSV has a formula or not, wherever its chunks end', () =>
  fc.assert(
    fc.asyncProperty(
      textOf([',', ';', '\n', '"', '""', ' ', '=', '-', '+', '1', 'a', 'A1', '(', '|', '!']),
      fc.nat(),
      async (text, at) =>
        expect(await hasFormulaBetween(',', cutAt(text, at))).toBe(await hasFormulaBetween(',', [text])),
    ),
  ));

test('the quick look passes over no formula', () =>
  fc.assert(
    fc.asyncProperty(
      textOf([',', ';', '\n', '\t', '"', ' ', '=', '-', '+', '@', '1', '.', 'A1', 'a(']),
      async (text) => FORMULA_MARK.test(`\n${text}`) || !(await hasFormulaBetween(',', [text])),
    ),
  ));

test('entities expand alike, or are refused alike, wherever the chunks end', () => {
  const declarations = textOf([
    '<!ENTITY a "x&b;">',
    "<!ENTITY b '&#60;]>'>",
    '<!ENTITY c "&c;">',
    '<!ENTITY d SYSTEM "d">',
    '<!ENTITY % e "<!ENTITY f \'y\'>">',
    '%e;',
    '<!--]>"-->',
    '<?a >?>',
    '<!ATTLIST r s CDATA "t">',
    ' ',
    '"',
    '<!',
  ]);
  const read = async (chunks) => {
    const traits = new Set();
    let text = '';
    try {
      for await (const chunk of expandEntities(chunks, traits)) text += chunk;
      return { text, traits };
    } catch (error) {
      expect(error.reason).toBe('limit_exceeded');
      return 'refused';
    }
  };
  return fc.assert(
    fc.asyncProperty(
      declarations,
      textOf(['&a;', '&f;', '&c;', '&', ';', 'z']),
      fc.nat(),
      async (type, body, at) => {
        const xml = `<!DOCTYPE r [${type}]><r>${body}</r>`;
        expect(await read(cutAt(xml, at))).toEqual(await read([xml]));
      },
    ),
  );
});

test('damaged Exif is read to an end, and hides no location behind it', () => {
  const whole = fc.constantFrom(exif(0), exif(0, { isBigEndian: true }), exif(0, { wide: true }));
  const writes = fc.array(fc.tuple(fc.nat(120), fc.constantFrom(0, 1, 8, 26, 127, 255)), { maxLength: 8 });
  fc.assert(
    fc.property(whole, writes, fc.nat(130), (intact, changes, length) => {
      const bytes = Buffer.from(intact.subarray(0, length));
      for (const [at, byte] of changes) bytes[at] = byte;
      return typeof hasLocation(bytes) === 'boolean' && hasLocation(join(bytes, ' ', exif(48)));
    }),
  );
});

test('no RTF before a DDE field hides it', () => {
  const words =
    String.raw`{ { \field \fldinst \fldrslt \* \template \uc9 \uc-1 \u68 \' \'44 {\b} QUOTE 68`.split(' ');
  fc.assert(
    fc.property(textOf(words.map((word) => `${word} `)), (before) => {
      const rtf = join(`{\\rtf1 ${before}{\\field{\\*\\fldinst DDE a}}}`);
      expect(traitsFrom((traits) => findRtfTraits(rtf, traits))).toContain('auto_action');
    }),
  );
});

test("no record before a workbook's macro sheet hides it", () => {
  const records = fc.array(
    fc.tuple(fc.constantFrom(0x809, 0x85, 0x1ae, 0x17, 0x23, 0x3c), fc.uint8Array({ maxLength: 9 })),
  );
  fc.assert(
    fc.property(records, (before) => {
      const stream = join(
        before.map(([type, body]) => biff(type, body)),
        biff(0x809, '\0\x06\x40\0'),
      );
      expect(traitsFrom((traits) => findWorkbookTraits(stream, traits))).toContain('macro');
    }),
  );
});

test('links that pass as safe lead nowhere outside, followed as a file system would', () => {
  const path = (...names: string[]) =>
    fc.array(fc.constantFrom(...names), { minLength: 1, maxLength: 3 }).map((each) => each.join('/'));
  fc.assert(
    fc.property(
      fc.dictionary(fc.constantFrom('a', 'b', 'c/a', 'c/b'), path('a', 'b', 'c', '.', '..')),
      (targets) => {
        const links = new Links();
        for (const [name, target] of Object.entries(targets)) links.add(name, target);
        const leaves = (start: string) => {
          const [place, steps] = [[], start.split('/')];
          for (let left = 99; left > 0 && steps.length > 0; left--) {
            const step = steps.shift();
            const target = targets[[...place, step].join('/')];
            if (step === '..' && place.pop() === undefined) return true;
            if (target) steps.unshift(...target.split('/'));
            else if (!step.startsWith('.')) place.push(step);
          }
          return false;
        };
        return (
          traitsFrom(({ add }) => links.report({ trait: add })).length > 0 ||
          !Object.keys(targets).some(leaves)
        );
      },
    ),
  );
});
