// Stand-ins for the text model and its hub, so that the quick tests need neither.
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { ResidentModel } from '../../core/text-model/resident-model';
import { textHandler } from '../../lambdas/text/handle-event';

export const GERMAN_THREAT = 'Ich weiß, wo du wohnst, und ich werde dich und deine Familie umbringen.';
export const GERMAN_GREETING = 'Vielen Dank für Ihre Nachricht, wir sehen uns dann morgen früh im Büro.';

export const [NAME, ADDRESS] = ['Maren Okafor', '14 Linden Row, Leeds'];

const namesIn = (text) =>
  [...text.matchAll(new RegExp(`${NAME}|${ADDRESS}`, 'g'))].map(({ 0: found, index }) => ({
    type: found === NAME ? 'NAME' : 'ADDRESS',
    score: 0.9,
    start: index,
    end: index + found.length,
  }));

/** Finds a threat in one German word, that name and that address, and nothing else. */
export const stubTransformer = async ({ passages, namesIn: texts }) => ({
  names: texts?.map(namesIn),
  passages: passages.map(({ text }) =>
    text.includes('umbringen') ? { logOdds: 9, labels: ['VIOLENCE_OR_THREAT'] } : { logOdds: -9, labels: [] },
  ),
});

/** Has this process answer for a service's text function, with this transformer. Returns the undoing. */
export function standInForModel({ pool, resources }, transformer = stubTransformer, patterns = undefined) {
  const { invoke } = pool;
  const model = new ResidentModel(async () => transformer);
  const handler = textHandler({ settings: resources.CONTENT_SETTINGS.text, model, patterns });
  pool.invoke = (name, event) => (name === 'text' ? handler(event) : invoke.call(pool, name, event));
  return () => {
    pool.invoke = invoke;
  };
}

export const TINY_FILES = {
  'weights.bin': Buffer.alloc(300_000, 'weights'),
  'words.json': Buffer.from('[]'),
};

/** A model of those two files, whose packing keeps the first hundred bytes of the weights. */
export const tinyRecipe = (id = 'tiny') => ({
  source: {
    repository: 'makers/tiny',
    revision: 'abc123',
    files: Object.entries(TINY_FILES).map(([name, content]) => ({
      name,
      bytes: content.length,
      sha256: createHash('sha256').update(content).digest('hex'),
    })),
  },
  set: { id, files: ['packed.bin'] },
  async pack(sourceDir, setDir) {
    mkdirSync(setDir);
    writeFileSync(join(setDir, 'packed.bin'), readFileSync(join(sourceDir, 'weights.bin')).subarray(0, 100));
  },
});

/** Serves one file as the hub's storage does, ranges included. */
export function sendFile(content, request, response) {
  const start = Number(request.headers.range?.match(/^bytes=(\d+)-$/)?.[1] ?? 0);
  response.writeHead(start > 0 ? 206 : 200, { 'content-length': content.length - start });
  response.end(content.subarray(start));
}

/** A hub on loopback, which redirects to its storage as the real one does. Assign `send` to spoil the storage. */
export async function startHub(
  { repository, revision } = tinyRecipe().source,
  read = (name) => TINY_FILES[name],
) {
  const hub = { downloads: [], send: sendFile };
  const server = createServer((request, response) => {
    const name = request.url.split('/').at(-1);
    if (request.url === `/${repository}/resolve/${revision}/${name}`)
      return response.writeHead(302, { location: `/storage/${name}` }).end();
    if (request.url !== `/storage/${name}`) return response.writeHead(404).end();
    hub.downloads.push([name, request.headers.range]);
    hub.send(read(name), request, response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return Object.assign(hub, {
    url: `http://127.0.0.1:${server.address().port}`,
    stop() {
      server.close();
      server.closeAllConnections();
    },
  });
}
