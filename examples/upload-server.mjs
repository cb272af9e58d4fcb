import { randomUUID } from 'node:crypto';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { isAllowed, Scangate } from 'scangate/client';

const scangate = new Scangate({ baseUrl: process.env.SCANGATE_URL, apiKey: process.env.SCANGATE_API_KEY });
const policy = JSON.parse(await readFile(new URL('policies/avatar.json', import.meta.url), 'utf8'));
// Your application would keep this with the user's session.
const started = new Set();

async function start() {
  const { scan_id, upload_url } = await scangate.createUpload({ policy, outputs: ['safe_copy'] });
  started.add(scan_id);
  return [200, JSON.stringify({ scan_id, upload_url })];
}

async function finish(scanId) {
  if (!started.delete(scanId)) return [404, 'There is no such upload'];
  const scan = await scangate.waitForDecision(scanId, { signal: AbortSignal.timeout(300_000) });
  const copy = scan.outputs.safe_copy;
  if (!isAllowed(copy)) {
    const [reason] = (copy.decision ?? scan.decision).reasons;
    return [422, reason?.message ?? scan.warning ?? 'The picture could not be read'];
  }
  await writeFile(`uploads/${randomUUID()}.${copy.type}`, await scangate.download(scanId, 'safe_copy'));
  return [201, 'Kept'];
}

const PAGE = `<!doctype html><title>Upload a picture</title><input type="file"><script>
  document.querySelector('input').onchange = async ({ target }) => {
    const { scan_id, upload_url } = await (await fetch('/', { method: 'POST' })).json();
    await fetch(upload_url, { method: 'PUT', body: target.files[0] });
    alert(await (await fetch('/' + scan_id, { method: 'POST' })).text());
  };
</script>`;

await mkdir('uploads', { recursive: true });
const server = createServer(async ({ method, url }, response) => {
  if (method !== 'POST') return response.writeHead(200, { 'content-type': 'text/html' }).end(PAGE);
  const [status, message] = await (url === '/' ? start() : finish(url.slice(1))).catch((error) => {
    console.error(error.message);
    return [503, 'Try again later'];
  });
  response.writeHead(status, { 'content-type': 'text/plain; charset=utf-8' }).end(message);
});
server.listen(process.env.PORT ?? 3000, '127.0.0.1', () => {
  console.log(`http://127.0.0.1:${server.address().port}`);
});
