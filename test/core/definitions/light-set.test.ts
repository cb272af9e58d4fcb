import { createHash } from 'node:crypto';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { writeLightSet } from '../../../core/definitions/light-set';
import { HOUR_MS } from '../../../core/time';
import { PROGRAM_ALERT } from '../../../inspect/engines/malware/clamd-protocol';
import { windowsProgram } from '../../../tools/bench/windows-program';
import { nested, numbered, zip } from '../../support/archives';
import { eml } from '../../support/carriers';
import { startLightScanner } from '../../support/light-scanner';
import { marker, markerSignature, unsignedDatabase } from '../../support/signatures';

const hash = (kind, bytes) => createHash(kind).update(bytes).digest('hex');
const hex = (name) => marker(name).toString('hex');
const lines = (...all) => `${all.join('\n')}\n`;
const logical = (name, attributes) => `${name};Engine:51-255,${attributes};0;${hex(name)}`;

const SECTION_AT = 512;
function programWith(name = 'nothing') {
  const program = windowsProgram(1024);
  marker(name).copy(program, SECTION_AT + 1);
  return program;
}
const sectionSignature = (name, program, kind = 'md5') =>
  `1024:${hash(kind, program.subarray(SECTION_AT))}:${name}`;

const CRYPTFF = 'b6b9acaefeffffff';
/** Only clamd opens this, so that nothing else can tell of a program inside. */
const scrambled = (bytes) =>
  Buffer.concat([Buffer.from(CRYPTFF.padEnd(32, '0'), 'hex'), bytes.map((byte) => byte ^ 0xff)]);

let scanner;
afterEach(() => scanner?.stop());

describe('a scanner that starts cold gives what the full set gives', () => {
  const programs = Object.fromEntries(
    ['Mdb', 'Msb', 'Packed.Mdb', 'Ignored.Mdb', 'Allowed'].map((name) => [name, programWith()]),
  );
  const [hdb, hsb, allowed] = ['by MD5', 'by SHA-256', `allowed ${marker('Ndb')}`].map((text) =>
    Buffer.from(`a file that is known ${text}`),
  );
  const files = {
    'own.hdb': lines(`${hash('md5', hdb)}:${hdb.length}:Hdb`),
    'own.hsb': lines(`${hash('sha256', hsb)}:${hsb.length}:Hsb`),
    'own.mdb': lines(
      ...['Mdb', 'Ignored.Mdb', 'Allowed'].map((name) => sectionSignature(name, programs[name])),
    ),
    'own.MSB': lines(sectionSignature('Msb', programs.Msb, 'sha256')),
    'own.db': lines(`Db=${hex('Db')}`),
    'own.ndb': lines(
      '# Name:1:a comment',
      `Ndb:0:*:${hex('Ndb')}`,
      `Ndb.Any:*:*:${hex('Ndb.Any')}`,
      `Ndb.Program:1:*:${hex('Ndb.Program')}`,
      `Ndb.Odd:01:*:${hex('Ndb.Odd')}`,
      `Ndb.Pdf:10:*:${hex('Ndb.Pdf')}`,
      `Ignored.Ndb:0:*:${hex('Ignored.Ndb')}`,
    ),
    'programs.ndb': lines(`Only.Programs:1:*:${hex('Only.Programs')}`),
    'own.ldb': lines(
      logical('Ldb', 'Target:0'),
      logical('Ldb.Program', 'Target:1'),
      logical('Ldb.Pdf', 'Target:10'),
      logical('Ldb.Zipped', 'Container:CL_TYPE_ZIP,Target:0'),
      `Retyped;Engine:81-255,Target:0,HandlerType:CL_TYPE_MSEXE;0;${hex('Retyped')}`,
    ),
    'own.ndu': lines(`PUA.Ndu:0:*:${hex('Pua')}`, `PUA.Program:1:*:${hex('Pua')}`),
    'own.cdb': lines('Cdb:CL_TYPE_ZIP:*:forbidden\\.name:*:*:*:*:*:*'),
    'own.ftm': lines(
      '0:0:4f574e50524f47:Own program:CL_TYPE_ANY:CL_TYPE_MSEXE',
      '0:0:504b0304:Zip:CL_TYPE_ANY:CL_TYPE_ZIP',
      '0:0:4d5a:Program:CL_TYPE_ANY:CL_TYPE_MSEXE',
      '0:0:255044462d:PDF:CL_TYPE_ANY:CL_TYPE_PDF',
      `0:0:${CRYPTFF}:CryptFF:CL_TYPE_ANY:CL_TYPE_CRYPTFF`,
    ),
    'own.yar': `rule Yara { strings: $a = "${marker('Yara')}" condition: $a }\n`,
    'own.ign2': lines('Ignored.Ndb', 'Ignored.Packed'),
    'own.ign': lines('own.mdb:2:Ignored.Mdb'),
    'own.fp': lines(`${hash('md5', allowed)}:${allowed.length}:Allowed`),
    'own.sfp': lines(`${hash('sha256', programs.Allowed)}:${programs.Allowed.length}:Allowed`),
    'main.cud': unsignedDatabase(
      'main',
      {
        mdb: lines(sectionSignature('Packed.Mdb', programs['Packed.Mdb'])),
        ndb: markerSignature('Packed.Ndb') + markerSignature('Ignored.Packed'),
        ldb: lines(logical('Packed.Ldb', 'Target:0'), logical('Packed.Program', 'Target:1')),
      },
      { gzip: true },
    ),
    'vendor.cud': unsignedDatabase('vendor', {
      ign2: lines('Withdrawn'),
      ndb: markerSignature('Vendor') + markerSignature('Withdrawn'),
    }),
  };
  const pdf = (name) => `%PDF-1.4\n${marker(name)}\n%%EOF\n`;
  const documents = [
    ...['Db', 'Ndb', 'Ndb.Any', 'Ldb', 'Packed.Ndb', 'Packed.Ldb', 'Vendor'].map((name) => [
      name,
      marker(name),
    ]),
    ...['Ndb.Program', 'Ldb.Zipped', 'Pua', 'Ignored.Ndb', 'Ignored.Packed', 'Withdrawn'].map((name) => [
      'clean',
      marker(name),
    ]),
    ['Hdb', hdb],
    ['Hsb', hsb],
    ['clean', allowed],
    ['YARA.Yara', marker('Yara')],
    ['Ndb.Pdf', pdf('Ndb.Pdf')],
    ['Ldb.Pdf', pdf('Ldb.Pdf')],
    ['Ldb.Zipped', zip({ a: marker('Ldb.Zipped') })],
    ['Cdb', zip({ 'forbidden.name': 'only its name matters' })],
  ];
  const withPrograms = [
    ...['Mdb', 'Msb', 'Packed.Mdb'].map((name) => [name, scrambled(programs[name])]),
    ...['Ndb.Program', 'Ndb.Odd', 'Ldb.Program', 'Packed.Program', 'Only.Programs', 'Ndb'].map((name) => [
      name,
      scrambled(programWith(name)),
    ]),
    ['clean', scrambled(programs['Ignored.Mdb'])],
    ['Mdb', zip({ a: programs.Mdb })],
    ['Mdb', nested(5, scrambled(programs.Mdb))],
    ['Mdb + Ndb', eml({ a: marker('Ndb'), b: zip({ c: scrambled(programs.Mdb) }) })],
    ['Mdb', zip({ ...numbered(40, (n) => `note number ${n}`), z: scrambled(programs.Mdb) })],
    // Neither has an "MZ".
    ['Ndb.Program', Buffer.concat([Buffer.from('OWNPROG'), marker('Ndb.Program')])],
    ['Ndb.Program + Retyped', Buffer.concat([marker('Retyped'), marker('Ndb.Program')])],
  ];

  test('with every kind of signature file', async () => {
    scanner = await startLightScanner(files);
    const { manifest } = scanner;
    const cases = [...documents, ...withPrograms, ['clean', scrambled(programs.Allowed)]];
    const onFull = [];
    await scanner.warm(manifest);
    for (const [, content] of cases) onFull.push(await scanner.outcome(content));
    expect(onFull).toEqual(cases.map(([expected]) => expected));
    expect(scanner.loads).toEqual(['full']);

    for (const batch of [[...documents, cases.at(-1)], ...withPrograms.map((one) => [one])]) {
      const cold = scanner.another();
      const outcomes = [];
      for (const [, content] of batch) outcomes.push(await cold.outcome(content));
      await cold.stop();
      expect(outcomes).toEqual(batch.map(([expected]) => expected));
      expect(cold.loads).toEqual(batch.length > 1 ? ['light'] : ['light', 'full']);
    }
  });
});

describe('which set a scanner has', () => {
  const program = programWith();
  const files = { 'own.mdb': lines(sectionSignature('Mdb', program)), 'own.ndb': markerSignature('Ndb') };
  const newer = { ...files, 'new.ndb': markerSignature('New') };

  test('after a program it stays on the full one, with new definitions too', async () => {
    scanner = await startLightScanner(files);
    expect(await scanner.outcome(scrambled(programWith()))).toBe('clean');
    expect(await scanner.outcome(marker('Ndb'))).toBe('Ndb');
    expect(await scanner.outcome(marker('New'), await scanner.publish(newer))).toBe('New');
    expect(scanner.loads).toEqual(['light', 'full', 'full']);
  });

  test('a file that starts as a program does not wait for the light one first', async () => {
    scanner = await startLightScanner(files);
    expect(await scanner.outcome(program)).toBe('Mdb');
    expect(scanner.loads).toEqual(['full']);
  });

  test('a long scan is not begun on the light one', async () => {
    scanner = await startLightScanner(files);
    expect(await scanner.outcome(zip(numbered(2500, () => 'The same again')))).toBe('clean');
    expect(scanner.loads.at(-1)).toBe('full');
  });

  test('definitions are published even if their light set cannot be stored, and it is made the next time', async () => {
    scanner = await startLightScanner(files);
    const upload = scanner.definitions.upload.bind(scanner.definitions);
    const failing = jest.spyOn(scanner.definitions, 'upload');
    failing.mockImplementationOnce(upload).mockRejectedValueOnce(new Error('S3 is down'));
    const { version, lightFiles } = await scanner.publish(newer);
    expect([version > scanner.manifest.version, lightFiles]).toEqual([true, undefined]);
    const again = await scanner.publish(newer);
    expect([again.version, again.lightFiles.length > 0]).toEqual([version, true]);
  });

  test('a ping takes it to the full one, but a caller does not wait for the next full one', async () => {
    scanner = await startLightScanner(files);
    await scanner.outcome('some words');
    await scanner.warm(scanner.manifest);
    expect(await scanner.outcome(marker('Ndb'))).toBe('Ndb');
    expect(await scanner.outcome(marker('New'), await scanner.publish(newer))).toBe('New');
    expect(scanner.loads).toEqual(['light', 'full', 'light']);
  });

  test('a program is not called clean when the full one cannot be had', async () => {
    scanner = await startLightScanner(files);
    scanner.objects.delete(scanner.manifest.files.find(({ name }) => name === 'own.mdb').key);
    expect(await scanner.outcome(scrambled(programWith()))).toBe('engine_unavailable');
  });

  test('the full one serves when the light one has gone', async () => {
    scanner = await startLightScanner(files);
    scanner.objects.delete(scanner.manifest.lightFiles.find(({ name }) => name.includes('alert')).key);
    expect(await scanner.outcome(marker('Ndb'))).toBe('Ndb');
    expect(scanner.loads).toEqual(['full']);
  });

  test.each([
    ['nothing would be spared', { 'own.ndb': markerSignature('Ndb') }],
    ['an ignore list silences its alert', { ...files, 'own.ign2': lines(PROGRAM_ALERT) }],
  ])('there is no light one if %s', async (_, contents) => {
    scanner = await startLightScanner(contents);
    expect(scanner.manifest.lightFiles).toEqual([]);
  });

  test('a set of release 0.1.0 gains one under the same version, and pruning spares it', async () => {
    scanner = await startLightScanner(files);
    const { lightFiles, ...old } = scanner.manifest;
    scanner.objects.get('manifest.json').body = Buffer.from(JSON.stringify(old));
    expect(await scanner.publish(files)).toEqual({ ...old, lightFiles });
    await scanner.definitions.prune(Date.now() + 2 * HOUR_MS);
    for (const { key } of lightFiles) expect(scanner.objects.has(key)).toBe(true);
  });
});

// clamd loads no .cvd or .cld that ClamAV's makers have not signed, so these look at the files alone.
describe('a database', () => {
  const signatures = { ndb: lines('All:0:*:aabbccdd', 'Program:1:*:aabbccdd'), mdb: lines('1:aa:Section') };
  async function lightSetOf(files) {
    const root = mkdtempSync(join(tmpdir(), 'light-'));
    const [dir, lightDir] = [join(root, 'full'), join(root, 'light')];
    mkdirSync(dir);
    for (const [name, content] of Object.entries(files)) writeFileSync(join(dir, name), content);
    await writeLightSet(dir, lightDir);
    const names = readdirSync(lightDir).filter((name) => !name.includes('alert'));
    const light = Object.fromEntries(
      names.map((name) => [name, readFileSync(join(lightDir, name), 'latin1')]),
    );
    rmSync(root, { recursive: true });
    return light;
  }
  const whole = (files) =>
    Object.fromEntries(Object.entries(files).map(([name, content]) => [name, content.toString('latin1')]));

  test.each(['daily.cvd', 'daily.cld'])(
    '%s is opened, with what acts on the other databases',
    async (name) => {
      const others = { cfg: 'PE:0x1\n', ign2: 'Withdrawn\n', ftm: '0:0:aa:A:CL_TYPE_ANY:CL_TYPE_ZIP\n' };
      const daily = unsignedDatabase('daily', { ...others, ...signatures }, { gzip: name.endsWith('cvd') });
      expect(await lightSetOf({ [name]: daily })).toEqual({
        'daily.cfg': others.cfg,
        'daily.ign2': others.ign2,
        'daily.ftm': others.ftm,
        'daily.ndb': 'All:0:*:aabbccdd\n',
      });
    },
  );

  test.each([
    ['it holds bytecode', { 'bytecode.cvd': unsignedDatabase('bytecode', { ...signatures, cbc: 'code' }) }],
    [
      'its ignore list acts only on later files',
      { 'other.cud': unsignedDatabase('other', { ...signatures, ign2: 'A\n' }) },
    ],
    [
      'a name is taken',
      { 'main.cvd': unsignedDatabase('main', signatures), 'main.ndb': 'Own:0:*:aabbccdd\n' },
    ],
    ['it is no tar', { 'main.cvd': Buffer.alloc(2048, 'x') }],
  ])('stays whole if %s', async (_, files) => {
    expect(await lightSetOf(files)).toEqual(whole(files));
  });

  test('a line stays unless its target is plainly 1', async () => {
    const files = {
      'own.ndb': lines('A:01:*:aa', 'B: 1:*:aa', 'C:11:*:aa', 'no fields', 'D\xff:0:1:aa'),
      'own.ldb': lines('A;Target:1,Target:0;0;aa', 'B;Target:12;0;aa', 'C;NoTarget:1;0;aa', 'Target:1'),
      'own.sdb': lines('A:1:*:aa'),
    };
    const latin1 = Object.entries(files).map(([name, text]) => [name, Buffer.from(text, 'latin1')]);
    expect(await lightSetOf(Object.fromEntries(latin1))).toEqual(files);
  });
});
