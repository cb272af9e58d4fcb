import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { App } from 'aws-cdk-lib';
import { FUNCTION_NAME_KEY, HOST_TOOLS_CONTEXT_KEY } from '../../core/wiring/template-labels';
import { packageRoot } from '../../layers/locations';

const outRoot = mkdtempSync(join(tmpdir(), 'scangate-synth-'));
afterAll(() => rmSync(outRoot, { recursive: true, force: true }));

/** Assets stay where they lie, which saves copying the layers. ONNX Runtime's is left to the slow suites, as it is a download. */
export const newApp = (context = {}) =>
  new App({
    outdir: mkdtempSync(join(outRoot, 'app-')),
    stackTraces: false,
    treeMetadata: false,
    context: { 'aws:cdk:disable-asset-staging': true, [HOST_TOOLS_CONTEXT_KEY]: ['onnxruntime'], ...context },
  });

/** The template's resources of one type, each with its logical id as `id`. */
export const resourcesOf = (template, type) =>
  Object.entries<object>(template.Resources)
    .map(([id, resource]) => ({ id, ...resource }))
    .filter(({ Type }) => Type === type);

export const propertiesOf = (template, type) =>
  resourcesOf(template, type).map(({ Properties }) => Properties);

export const functionsOf = (template) =>
  Object.fromEntries(
    resourcesOf(template, 'AWS::Lambda::Function').map((resource) => [
      resource.Metadata?.[FUNCTION_NAME_KEY],
      { id: resource.id, ...resource.Properties },
    ]),
  );

export const readDoc = (name) => readFileSync(join(packageRoot, 'docs', name), 'utf8');
