import { mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { publishDefinitions } from '../../core/definitions/publish';
import { clamavRoot } from './archives';
import { startInspector } from './inspector';

/** `loads` lists the sets that it has loaded. */
function startCold(bucket = undefined) {
  const loads = [];
  const info = (message, facts) => message === 'Definitions loaded' && loads.push(facts.set);
  const telemetry = { logger: { info, warn() {}, error() {} }, recordMetric() {} };
  return { ...startInspector({ telemetry, bucket }), loads };
}

/** A cold inspector, with these signature files published as the updater does it. */
export async function startLightScanner(files) {
  const inspector = startCold();
  const { definitions, root } = inspector;

  function publish(contents) {
    const dir = mkdtempSync(join(root, 'set-'));
    for (const [name, content] of Object.entries(contents)) writeFileSync(join(dir, name), content);
    const workDir = join(root, 'updater');
    return publishDefinitions({ definitions, clamavRoot, workDir, clock: Date.now }, dir, {});
  }
  const first = await publish(files);
  const onSet = (scanner) => ({
    ...scanner,
    outcome: (content, manifest = first) => scanner.outcome(content, { manifest }),
  });
  return { ...onSet(inspector), manifest: first, publish, another: () => onSet(startCold({ definitions })) };
}
